// When the system refuses a thread, the runtime tries again briefly, then runs a smaller team and says so once.
//@ skip: peer windows
//@ flags: -rdynamic
//@ env:
//@ args: briefly
//@ env:
//@ args: for-a-while
//@ stderr: MONOMP_STRICT_THREADS
//@ stderr-lines: 1
//@ env: MONOMP_STRICT_THREADS=true
//@ args: for-a-while
//@ status: 1
//@ stderr: thread
//@ stderr-lines: 1
#include "process.h"
#include "work.h"

static int allowed, refusals_left;

// Stands in for the C library's.
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    if (ADD(allowed, -1) <= 0 && ADD(refusals_left, -1) > 0) return EAGAIN;
    return IN(RTLD_NEXT, pthread_create)(thread, attributes, body, argument);
}

static void refuse(int after, int times) {
    STORE(allowed, after);
    STORE(refusals_left, times);
}

// With constant bounds, gcc has the loop set up before the team's size is known.
static void loops_cover_everything(void) {
    int tallies[100] = {0};
    omp_set_schedule(omp_sched_static, 0);
#pragma omp parallel for schedule(runtime) num_threads(9)
    for (int i = 0; i < LENGTH(tallies); i++) ADD(tallies[i], 1);
    CHECK_ONCE(tallies, LENGTH(tallies));
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    if (strcmp(argv[1], "briefly") == 0) {
        refuse(1, 1);
        CHECK_EQ(exercise(4), 4);
        return 0;
    }
    refuse(0, INT32_MAX);
    CHECK_EQ(exercise(6), 1);
    loops_cover_everything();

    refuse(2, INT32_MAX);
    WAIT_UNTIL(exercise(6) == 3);
    loops_cover_everything();
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
    CHECK_EQ(exercise(4), 1);

    refuse(0, 0);
    WAIT_UNTIL(exercise(6) == 6);
    CHECK_EQ(exercise(9), 9);
}
