// The scope construct, with a reduction and with a task reduction.
//@ only: gcc clang>=20
//@ flags(clang): -fopenmp-version=52
#include "work.h"

static int sum;

static void scopes(void) {
    int size = omp_get_num_threads();
#pragma omp scope reduction(+ : sum)
    sum += 1;
    CHECK_EQ(sum, size);
#pragma omp barrier
#ifndef __clang__
#pragma omp scope reduction(task, + : sum)
    for (int n = 0; n < 5; n++) {
#pragma omp task in_reduction(+ : sum)
        sum += 10;
    }
    CHECK_EQ(sum, 51 * size);
#endif
}

int main(void) {
    scopes();
    for (int size = 1; size <= 5; size++) {
        sum = 0;
#pragma omp parallel num_threads(size)
        scopes();
    }
}
