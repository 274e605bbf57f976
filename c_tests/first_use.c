// Loading the runtime does nothing: settings count if they are made before the first real use.
#include "process.h"
#include "work.h"

static void check_no_handlers(void) {
#ifndef _WIN32
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK_EQ(sigaction(number, NULL, &action), 0);
        CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
#endif
}

static void child_with_its_own_setting(void) {
    setenv("OMP_NUM_THREADS", "4", 1);
    CHECK_EQ(default_size(), 4);
}

int main(void) {
    if (!is_slow()) CHECK_EQ(live_threads(), 1);
    if (HAS_FORK) CHECK_EQ(status_of(child_with_its_own_setting), 0);

    // clang has already called __kmpc_global_thread_num, on entry to this function.
    setenv("OMP_NUM_THREADS", "7", 1);
    int members = 0;
#pragma omp parallel num_threads(omp_get_max_threads())
    ADD(members, 1);
    CHECK_EQ(members, 7);

    setenv("OMP_NUM_THREADS", "2", 1);
    CHECK_EQ(default_size(), 7);
    check_no_handlers();
}
