// A task that cancellation discards still has its firstprivate objects destroyed.
//@ env: OMP_CANCELLATION=true
#include "work.h"

#include <memory>

int main() {
    auto shared = std::make_shared<int>(0);
    for (int size = 1; size <= 4; size++) {
#pragma omp parallel num_threads(size)
        {
#pragma omp single
#pragma omp taskgroup
            for (int n = 0; n < 100; n++) {
#pragma omp task firstprivate(shared)
                {
                    ADD(*shared, 1);
#pragma omp cancel taskgroup
                }
            }
            for (int n = 0; n < 20; n++) {
#pragma omp task firstprivate(shared)
                ADD(*shared, 1);
            }
#pragma omp cancel parallel
        }
        CHECK_EQ(shared.use_count(), 1);
    }
    CHECK(*shared >= 4);
}
