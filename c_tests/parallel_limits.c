// thread-limit-var bounds the threads of a whole nest, and dyn-var lets a team be smaller but never larger.
//@ env: OMP_THREAD_LIMIT=5 OMP_MAX_ACTIVE_LEVELS=2
#include "work.h"

static void nest_stays_within_the_limit(void) {
    int inside = 0, formed = 0;
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(4)
#pragma omp master
    {
        ADD(inside, omp_get_num_threads());
        meet(&formed, 2);
    }
    CHECK_EQ(inside, 5);
}

int main(void) {
    CHECK_EQ(omp_get_thread_limit(), 5);
    for (int round = 0; round < 10; round++) {
        CHECK_EQ(exercise(9), 5);
        nest_stays_within_the_limit();
    }
    omp_set_dynamic(1);
    omp_set_num_threads(4);
    int size = exercise(3);
    CHECK(size >= 1 && size <= 3);
    CHECK(default_size() <= omp_get_max_threads());
    omp_set_dynamic(0);
    CHECK_EQ(default_size(), 4);
}
