// Threads that race to the first use agree on the settings, and only one of them complains.
//@ skip: peer
//@ stderr: OMP_SCHEDULE="sometimes"
//@ stderr-lines: 1
#include "process.h"

enum { THREADS = 8 };
static int arrived;

static void *first_use(void *unused) {
    meet(&arrived, THREADS);
    CHECK_EQ(omp_get_max_threads(), 5);
    return unused;
}

int main(void) {
    setenv("OMP_NUM_THREADS", "5", 1);
    setenv("OMP_SCHEDULE", "sometimes", 1);
    on_threads(THREADS, first_use);
    setenv("OMP_NUM_THREADS", "6", 1);
    CHECK_EQ(omp_get_max_threads(), 5);
}
