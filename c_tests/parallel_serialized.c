// A region whose `if` is false is a whole region of one thread, and leaves nothing behind.
//@ env: OMP_NUM_THREADS=3
#include "process.h"
#include "work.h"

static volatile bool never = false;

static void constructs_work_alone(void) {
    int tallies[20] = {0}, tasks = 0;
#pragma omp parallel if (never) num_threads(4)
    {
        CHECK_EQ(omp_get_level(), 1);
        CHECK_EQ(omp_get_active_level(), 0);
        CHECK_EQ(omp_get_num_threads(), 1);
        CHECK(!omp_in_parallel());
#pragma omp for schedule(dynamic, 3) ordered
        for (int n = 0; n < LENGTH(tallies); n++) {
#pragma omp ordered
            tallies[n]++;
        }
#pragma omp task shared(tasks)
        tasks++;
    }
    CHECK_ONCE(tallies, LENGTH(tallies));
    CHECK_EQ(tasks, 1);
}

static void settings_are_undone(void) {
#pragma omp parallel if (never)
    {
        omp_set_num_threads(5);
#pragma omp parallel if (never)
        {
            CHECK_EQ(omp_get_max_threads(), 5);
            omp_set_num_threads(2);
            CHECK_EQ(default_size(), 2);
        }
        CHECK_EQ(default_size(), 5);
    }
    CHECK_EQ(omp_get_max_threads(), 3);
}

static void each_level_has_its_own_loop(int depth, int *leaves) {
    if (depth == 0) {
        ++*leaves;
        return;
    }
#pragma omp parallel for schedule(dynamic) if (never)
    for (int n = 0; n < 3; n++) each_level_has_its_own_loop(depth - 1, leaves);
}

int main(void) {
    constructs_work_alone();
    CHECK_EQ(exercise(1), 1);
    if (!is_slow()) CHECK_EQ(live_threads(), 1);
    // The clause of the serialized region above must not reach this one.
    constructs_work_alone();
    CHECK_EQ(default_size(), 3);
    settings_are_undone();
    int leaves = 0;
    each_level_has_its_own_loop(5, &leaves);
    CHECK_EQ(leaves, 243);
}
