// omp_in_explicit_task tells explicit tasks from implicit ones.
//@ link: monomp
#include "check.h"

int omp_in_explicit_task(void);

int main(void) {
    CHECK(!omp_in_explicit_task());
#pragma omp parallel num_threads(2)
    for (int deferred = 0; deferred < 2; deferred++) {
        CHECK(!omp_in_explicit_task());
#pragma omp task if (deferred)
        {
            CHECK(omp_in_explicit_task());
#pragma omp parallel
            CHECK(!omp_in_explicit_task());
            CHECK(omp_in_explicit_task());
        }
    }
}
