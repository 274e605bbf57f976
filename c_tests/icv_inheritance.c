// Each task has its own copy of the data-environment settings, taken from the task that made it.
//@ env: OMP_NUM_THREADS=3,2
#include "work.h"

static void set_all(int value) {
    omp_set_num_threads(value);
    omp_set_schedule(value % 2 ? omp_sched_guided : omp_sched_dynamic, value);
    omp_set_max_active_levels(value);
}

static void check_all(int value) {
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    CHECK_EQ(kind, value % 2 ? omp_sched_guided : omp_sched_dynamic);
    CHECK_EQ(chunk, value);
    CHECK_EQ(omp_get_max_threads(), value);
    CHECK_EQ(omp_get_max_active_levels(), value);
}

static void the_list_gives_each_level_its_size(void) {
    CHECK(omp_get_max_active_levels() > 1);
#pragma omp parallel
    {
        CHECK_EQ(omp_get_num_threads(), 3);
        CHECK_EQ(omp_get_max_threads(), 2);
#pragma omp parallel
        {
            CHECK_EQ(omp_get_num_threads(), 2);
            CHECK_EQ(omp_get_max_threads(), 2);
        }
    }
}

static void threads_and_tasks_have_their_own(int value) {
    set_all(value);
#pragma omp parallel num_threads(3)
    {
        check_all(value);
        int mine = 10 + omp_get_thread_num();
        set_all(mine);
        for (int n = 0; n < 4; n++) {
#pragma omp task if (n % 2)
            {
                check_all(mine);
                set_all(20 + n);
#pragma omp task
                check_all(20 + n);
                set_all(30);
            }
        }
        // The tasks took their copies when they were made.
        set_all(mine + 5);
#pragma omp barrier
        check_all(mine + 5);
    }
    check_all(value);
}

int main(void) {
    the_list_gives_each_level_its_size();
    // Past the end of the list, a level inherits from the one above.
#pragma omp parallel num_threads(1)
    for (int value = 2; value < 6; value++) threads_and_tasks_have_their_own(value);
    CHECK_EQ(omp_get_max_threads(), 3);
}
