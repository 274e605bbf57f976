// A hard pause gives the workers back to the system; a soft one keeps the settings and threadprivate data.
#include "process.h"
#include "work.h"

static int kept;
#pragma omp threadprivate(kept)

int main(void) {
    const int alone = live_threads();
    omp_set_num_threads(4);
#pragma omp parallel
    kept = 1 + omp_get_thread_num();
    CHECK_EQ(omp_pause_resource(omp_pause_soft, omp_get_initial_device()), 0);
#pragma omp parallel
    {
        CHECK_EQ(kept, 1 + omp_get_thread_num());
        CHECK_EQ(omp_get_num_threads(), 4);
    }

    omp_set_max_active_levels(2);
    for (int round = 0; round < 10; round++) {
#pragma omp parallel num_threads(2)
        CHECK_EQ(exercise(3), 3);
        CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
        WAIT_UNTIL(live_threads() == alone);
        omp_set_max_active_levels(2);
    }

#pragma omp parallel num_threads(2)
    CHECK(omp_pause_resource_all(omp_pause_hard) != 0);
    CHECK(omp_pause_resource(omp_pause_soft, 1234) != 0);
    CHECK_EQ(exercise(5), 5);
}
