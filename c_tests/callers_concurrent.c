// Application threads run regions at the same time, each with its own settings, workers and threadprivate data.
//@ env: OMP_NUM_THREADS=2
#include "process.h"
#include "work.h"

enum { CALLERS = 6 };
static int mark;
#pragma omp threadprivate(mark)
static int all_inside;

static void *caller(void *number) {
    int me = *(int *)number, size = 1 + me;
    // The main thread's omp_set_num_threads is its own.
    CHECK_EQ(omp_get_max_threads(), 2);
    omp_set_num_threads(size);
    omp_set_schedule(omp_sched_static, size);
#pragma omp parallel
    {
        mark = 100 * me + omp_get_thread_num();
        meet(&all_inside, CALLERS * (CALLERS + 1) / 2);
    }
    for (int round = 0; round < rounds(100); round++) {
        CHECK_EQ(exercise(1 + round % size), 1 + round % size);
#pragma omp parallel for schedule(runtime)
        for (int i = 0; i < 40; i++) CHECK_EQ(mark, 100 * me + i / size % size);
        if (round % 25 == me) sleep_us(5000);
    }
    return NULL;
}

// A thread that a worker starts is an application thread like any other: it is in no region.
static void *started_inside_a_region(void *unused) {
    CHECK(omp_get_level() == 0 && omp_get_thread_num() == 0 && !omp_in_parallel());
    CHECK_EQ(exercise(3), 3);
    return unused;
}

int main(void) {
    omp_set_num_threads(9);
    on_threads(CALLERS, caller);
    CHECK_EQ(default_size(), 9);
#pragma omp parallel num_threads(2)
    on_threads(2, started_inside_a_region);
}
