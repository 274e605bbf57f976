// Forks land while other threads start, end, resize their teams and hold the runtime's own locks.
//@ skip: qemu windows
//@ flags: -latomic
//@ env:
//@ env: MONOMP_SHARE_WORKERS=true
#include "process.h"
#include "work.h"

static int stop, progress;
long double wide;

// gcc takes one of the runtime's locks for a reduction of two variables, and for a wide atomic.
static void use_internal_locks(int size, int count) {
#pragma omp parallel num_threads(size)
    for (int n = 0; n < count; n++) {
#ifndef __clang__
#pragma omp atomic
        wide += 1;
#endif
    }
    long double sum = 0, other = 0;
#pragma omp parallel num_threads(size) reduction(+ : sum, other)
    sum += 1;
    CHECK(sum == size && other == 0);
}

static void *short_life(void *number) {
    int size = 2 + (ADD(progress, 1) + *(int *)number) % 4;
    CHECK_EQ(exercise(size), size);
    use_internal_locks(size, 300);
    return NULL;
}

static void *churn(void *unused) {
    while (!LOAD(stop)) on_threads(2, short_life);
    return unused;
}

static void child(void) {
    CHECK_EQ(exercise(3), 3);
    use_internal_locks(2, 1);
    on_threads(1, short_life);
}

// Libraries such as OpenBLAS call the runtime from their own fork handlers.
static void ask_the_runtime(void) { CHECK(omp_get_max_threads() >= 1); }

int main(void) {
    pthread_atfork(ask_the_runtime, ask_the_runtime, ask_the_runtime);
    pthread_t churner = spawn(churn, NULL);
    for (int round = 0; round < rounds(120); round++) {
        int seen = LOAD(progress);
        WAIT_UNTIL(LOAD(progress) != seen);
        if (round == 40) CHECK_EQ(exercise(2), 2);
        CHECK_EQ(status_of(child), 0);
    }
    STORE(stop, 1);
    join(churner);
}
