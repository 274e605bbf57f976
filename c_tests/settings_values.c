// Variables reach the routines that report them, in either compiler's code. WANT is what `report` should give.
//@ skip: peer
//@ env: WANT="threads=3 inner=2 levels=255 dynamic=0" OMP_NUM_THREADS="'3, 2,'\r"
//@ env: WANT="threads=5 inner=1 levels=1" OMP_NUM_THREADS=5.0,2 OMP_NESTED=No
//@ env: WANT="levels=4 dynamic=1 limit=7" OMP_MAX_ACTIVE_LEVELS=4 OMP_DYNAMIC=" True " OMP_THREAD_LIMIT=7
//@ env: WANT="schedule=3,9 cancel=1" OMP_SCHEDULE="Guided , 9" OMP_CANCELLATION=on
//@ env: WANT="priority=6 device=2" OMP_MAX_TASK_PRIORITY=6 OMP_DEFAULT_DEVICE=2
//@ env: WANT="threads=3" OMP_NUM_THREADS=8 KMP_ALL_THREADS=3
//@ env: WANT="threads=1 inner=1 levels=0" OMP_NUM_THREADS=4 KMP_LIBRARY=serial
//@ env: WANT="stack=24" OMP_NUM_THREADS=2 OMP_STACKSIZE=24MB
//@ env: WANT="stack=24" OMP_NUM_THREADS=2 GOMP_STACKSIZE=24576
//@ env: WANT="stack=24" OMP_NUM_THREADS=2 KMP_STACKSIZE=24m OMP_STACKSIZE=12M
//@ env: WANT="threads=3" OMP_NUM_THREADS=3 OMP_PLACES= KMP_DUPLICATE_LIB_OK=TRUE KMP_INIT_AT_FORK=FALSE
//@ env: WANT="dynamic=0" OMP_DYNAMIC=maybe
//@ stderr: monomp: OMP_DYNAMIC="maybe" is not valid: expected true or false; using FALSE
//@ stderr-lines: 1
//@ env: WANT="dynamic=0" OMP_DYNAMIC=maybe KMP_WARNINGS=0
//@ env: WANT="threads=3" OMP_NUM_THREADS=3 OMP_DISPLAY_ENV=true
//@ stderr: [host] OMP_NUM_THREADS = '3'
//@ env: WANT="dynamic=0" KMP_BLOCKTIME=5 OMP_DISPLAY_ENV=verbose
//@ stderr: [host] KMP_BLOCKTIME = '5ms'
//@ env: WANT="dynamic=1" OMP_DYNAMIC=1 KMP_SETTINGS=true
//@ stderr: OMP_DYNAMIC='TRUE'
//@ env: WANT="dynamic=0" OMP_TOOL_VERBOSE_INIT=stdout OMP_TOOL_LIBRARIES=tool.so
//@ stdout: no tool was loaded
//@ stderr: OMP_TOOL_LIBRARIES names tool.so
#include "settings_stack.h"

__attribute__((noinline)) static void report(char *text, size_t room) {
    int threads = 0, inner = 0, chunk;
    size_t stack = 0;
#pragma omp parallel
    if (omp_get_thread_num() == 0) {
        threads = omp_get_num_threads();
#pragma omp parallel
        STORE(inner, omp_get_num_threads());
    } else if (omp_get_thread_num() == 1) {
        stack = stack_megabytes();
    }
    omp_sched_t kind;
    omp_get_schedule(&kind, &chunk);
    snprintf(text, room,
             "threads=%d inner=%d levels=%d dynamic=%d limit=%d schedule=%d,%d cancel=%d priority=%d device=%d stack=%zu ",
             threads, inner, omp_get_max_active_levels(), omp_get_dynamic(), omp_get_thread_limit(), (int)kind, chunk,
             omp_get_cancellation(), omp_get_max_task_priority(), omp_get_default_device(), stack);
}

int main(void) {
    errno = EDOM;
    CHECK(omp_get_max_threads() > 0);
    CHECK_EQ(errno, EDOM);
    char text[256], wanted[256];
    report(text, sizeof text);
    snprintf(wanted, sizeof wanted, "%s ", getenv("WANT"));
    if (!strstr(text, wanted)) FAIL("\"%s\" lacks \"%s\"", text, wanted);
}
