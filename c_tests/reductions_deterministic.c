// Under KMP_DETERMINISTIC_REDUCTION a sum does not depend on which thread finishes first.
//@ only: llvm
//@ env: KMP_DETERMINISTIC_REDUCTION=true
//@ env: KMP_DETERMINISTIC_REDUCTION=" Yes " OMP_CANCELLATION=true OMP_WAIT_POLICY=passive
#include "work.h"

static double part(int number) { return number % 3 == 1 ? 1 : number % 3 == 0 ? 1e17 : -1e17; }

static void check_sums(int size, int shift) {
    double expected = 0, blocking = 0, first = 0, second = 0;
    for (int n = 0; n < size; n++) expected += part(n);
#pragma omp parallel num_threads(size) reduction(+ : second)
    {
        int number = omp_get_thread_num();
        sleep_us((number + shift) % size * 200);
#pragma omp for schedule(static) reduction(+ : first) nowait
        for (int n = 0; n < size; n++) first += part(n);
#pragma omp for schedule(static) reduction(+ : blocking)
        for (int n = 0; n < size; n++) blocking += part(n);
        CHECK(blocking == expected);
        sleep_us((size - number + shift) % size * 200);
        second += part(number);
    }
    CHECK(first == expected && second == expected);
}

// Those that go on to the reduction must not wait for one that has left.
static void cancelled(void) {
    int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 0)
        sum++;
    }
    CHECK(sum <= 3);
}

int main(void) {
    for (int shift = 0; shift < 5; shift++) {
        check_sums(5, shift);
        check_sums(11, shift);
        cancelled();
    }
}
