// A region runs once on each thread of its team, all at the same time.
//@ env: OMP_NUM_THREADS=3
//@ env: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
#include "check.h"

static void check_outside(void) {
    CHECK_EQ(omp_get_thread_num(), 0);
    CHECK_EQ(omp_get_num_threads(), 1);
    CHECK_EQ(omp_get_level(), 0);
    CHECK(!omp_in_parallel());
}

static void check_region(int size) {
    int visits[70] = {0}, arrived = 0;
#pragma omp parallel num_threads(size)
    {
        CHECK_EQ(omp_get_num_threads(), size);
        CHECK_EQ(omp_get_level(), 1);
        CHECK_EQ(omp_in_parallel(), size > 1);
        visits[omp_get_thread_num()]++;
        meet(&arrived, size);
    }
    for (int thread = 0; thread < LENGTH(visits); thread++) CHECK_EQ(visits[thread], thread < size);
    check_outside();
}

int main(void) {
    check_outside();
    CHECK_EQ(omp_get_max_threads(), 3);
    int threads = 0;
#pragma omp parallel
    ADD(threads, 1);
    CHECK_EQ(threads, 3);

    // Sizes on both sides of each step in a barrier's tree.
    const int sizes[] = {1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 33, 64, 65, 2, 17, 1};
    for (int n = 0; n < LENGTH(sizes); n++) check_region(sizes[n]);
    CHECK_EQ(omp_get_max_threads(), 3);
}
