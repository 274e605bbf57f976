// A nestable lock belongs to a task, not to a thread. Hints change nothing.
//@ link: monomp
#include "work.h"

int main(void) {
    omp_nest_lock_t lock;
    omp_init_nest_lock_with_hint(&lock, omp_sync_hint_speculative);
    omp_set_nest_lock(&lock);
#pragma omp task if (0) shared(lock)
    CHECK_EQ(omp_test_nest_lock(&lock), 0);
#pragma omp parallel num_threads(2)
    CHECK_EQ(omp_test_nest_lock(&lock), 0);
    CHECK_EQ(omp_test_nest_lock(&lock), 2);
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);

    omp_lock_t simple;
    int count = 0;
    omp_init_lock_with_hint(&simple, omp_sync_hint_contended);
#pragma omp parallel num_threads(3)
    for (int n = 0; n < 50; n++) {
#pragma omp task
        {
            omp_set_nest_lock(&lock);
            CHECK_EQ(omp_test_nest_lock(&lock), 2);
            CHECK(omp_test_lock(&simple));
            add_slowly(&count);
            omp_unset_lock(&simple);
            omp_unset_nest_lock(&lock);
            omp_unset_nest_lock(&lock);
        }
    }
    CHECK_EQ(count, 150);
    omp_destroy_lock(&simple);
    omp_destroy_nest_lock(&lock);
}
