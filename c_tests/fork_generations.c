// A child gets a full team, and keeps the forking thread's settings, through several generations.
//@ skip: windows
//@ env:
//@ env: KMP_INIT_AT_FORK=FALSE KMP_DUPLICATE_LIB_OK=TRUE
#include "process.h"
#include "work.h"

static int generation, kept;
#pragma omp threadprivate(kept)
static omp_nest_lock_t held;

static void live(void) {
    CHECK_EQ(default_size(), 2 + generation);
    CHECK_EQ(kept, generation);
    // The forking thread still owns what it held, and no new thread is taken for the owner.
    CHECK_EQ(omp_test_nest_lock(&held), 2 + generation);
#pragma omp parallel num_threads(3)
    {
        if (omp_get_thread_num() > 0) CHECK_EQ(omp_test_nest_lock(&held), 0);
        CHECK_EQ(exercise(2), 2);
    }
    if (generation == 3) return;
    kept = ++generation;
    omp_set_num_threads(2 + generation);
    CHECK_EQ(status_of(live), 0);
    CHECK_EQ(exercise(4), 4);
}

static void full_team(void) {
    CHECK_EQ(exercise(5), 5);
    if (!is_slow()) CHECK_EQ(live_threads(), 5);
}

static void full_team_then_exit(void) {
    full_team();
    exit(0);
}

static void *fork_here(void *uses_openmp) {
    if (*(int *)uses_openmp) CHECK_EQ(exercise(2), 2);
    CHECK_EQ(status_of(full_team), 0);
    return NULL;
}

static void on_new_threads(void) {
    on_threads(1, fork_here);
    CHECK_EQ(exercise(3), 3);
}

int main(void) {
    omp_set_num_threads(2);
    omp_set_max_active_levels(2);
    omp_init_nest_lock(&held);
    omp_set_nest_lock(&held);
    live();

    // While the workers still spin, and after they have fallen asleep.
    CHECK_EQ(status_of(full_team), 0);
    sleep_us(50000);
    CHECK_EQ(status_of(full_team_then_exit), 0);
    int uses_openmp[] = {0, 1};
    for (int n = 0; n < LENGTH(uses_openmp); n++) join(spawn(fork_here, &uses_openmp[n]));
    CHECK_EQ(status_of(on_new_threads), 0);
}
