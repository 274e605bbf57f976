// Nested regions: their sizes, the routines that describe the nest, and the limits on it.
#include "process.h"
#include "work.h"

static void inner_regions_are_serial_by_default(void) {
    CHECK_EQ(omp_get_max_active_levels(), 1);
#pragma omp parallel num_threads(3)
    {
        int outer = omp_get_thread_num(), id = thread_id();
#pragma omp parallel num_threads(4)
        {
            CHECK_EQ(omp_get_num_threads(), 1);
            CHECK_EQ(omp_get_thread_num(), 0);
            CHECK_EQ(omp_get_level(), 2);
            CHECK_EQ(omp_get_active_level(), 1);
            CHECK_EQ(omp_get_ancestor_thread_num(1), outer);
            CHECK_EQ(thread_id(), id);
            CHECK(omp_in_parallel());
        }
        CHECK_EQ(omp_get_thread_num(), outer);
    }
}

static void a_team_of_one_uses_no_active_level(void) {
#pragma omp parallel num_threads(1)
    CHECK_EQ(exercise(3), 3);
}

enum { DEPTH = 4 };
static const int sizes[DEPTH + 1] = {1, 2, 1, 3, 2};

struct Path {
    int thread[DEPTH + 1];
};

static void descend(int level, struct Path path, int *arrived) {
    int active = 0;
    for (int above = 0; above <= level; above++) {
        CHECK_EQ(omp_get_ancestor_thread_num(above), path.thread[above]);
        CHECK_EQ(omp_get_team_size(above), sizes[above]);
        active += sizes[above] > 1;
    }
    CHECK_EQ(omp_get_level(), level);
    CHECK_EQ(omp_get_active_level(), active);
    CHECK_EQ(omp_get_ancestor_thread_num(level + 1), -1);
    CHECK_EQ(omp_get_ancestor_thread_num(-1), -1);
    CHECK_EQ(omp_get_team_size(level + 1), -1);
    CHECK_EQ(omp_get_team_size(-1), -1);
    if (level == DEPTH) {
        meet(arrived, 2 * 3 * 2);
        return;
    }
#pragma omp parallel num_threads(sizes[level + 1]) firstprivate(path)
    {
        path.thread[level + 1] = omp_get_thread_num();
        descend(level + 1, path, arrived);
    }
    CHECK_EQ(omp_get_thread_num(), path.thread[level]);
}

static void nests_reuse_their_threads(void) {
    omp_set_max_active_levels(3);
    for (int round = 0; round < rounds(40); round++) {
        int arrived = 0;
        descend(0, (struct Path){{0}}, &arrived);
    }
    CHECK(live_threads() <= 2 * 12);
}

static void a_task_can_hold_a_region(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int n = 0; n < 12; n++) {
#pragma omp task
        CHECK_EQ(exercise(1 + n % 3), 1 + n % 3);
    }
}

static void an_outer_loop_survives_inner_ones(void) {
    int tallies[30] = {0};
#pragma omp parallel for schedule(dynamic) num_threads(3)
    for (int n = 0; n < LENGTH(tallies); n++) {
        CHECK_EQ(exercise(1 + n % 2), 1 + n % 2);
        tallies[n]++;
    }
    CHECK_ONCE(tallies, LENGTH(tallies));
}

static void recurse(int level, int deepest) {
    CHECK_EQ(omp_get_level(), level);
    if (level == deepest) return;
#pragma omp parallel num_threads(2)
    recurse(level + 1, deepest);
    CHECK_EQ(omp_get_level(), level);
}

int main(void) {
    inner_regions_are_serial_by_default();
    a_team_of_one_uses_no_active_level();
    recurse(0, 1000);
    nests_reuse_their_threads();
    a_task_can_hold_a_region();
    an_outer_loop_survives_inner_ones();
    omp_set_max_active_levels(0);
    CHECK_EQ(exercise(4), 1);
}
