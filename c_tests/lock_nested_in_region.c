// A thread that holds a nestable lock may set it again from another of its tasks, where waiting could never end.
#include "work.h"

static omp_nest_lock_t lock;

static void set_and_unset(void) {
    omp_set_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
}

int main(void) {
    omp_init_nest_lock(&lock);
    omp_set_nest_lock(&lock);
#pragma omp parallel num_threads(3)
    {
#pragma omp master
        set_and_unset();
#pragma omp barrier
        CHECK_EQ(omp_test_nest_lock(&lock), 0);
    }
    // More tasks than the lock's first word can tell apart.
    for (int n = 0; n < rounds(20000); n++) {
#pragma omp task if (0)
        {
            set_and_unset();
            CHECK_EQ(omp_test_nest_lock(&lock), 0);
        }
    }
    CHECK_EQ(omp_test_nest_lock(&lock), 2);
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) CHECK_EQ(omp_test_nest_lock(&lock), 1);
}
