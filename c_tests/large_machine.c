// On a machine with many CPUs a team starts down a tree, and its constructs go through the combining tree.
//@ flags: -rdynamic
//@ skip: valgrind peer windows
//@ env: OMP_WAIT_POLICY=passive
//@ env:
#include "check.h"
#include <omp.h>
#include <sched.h>

enum { CPUS = 128, TRIPS = 1000, CONSTRUCTS = 20 };

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cpus) {
    (void)thread;
    CPU_ZERO_S(size, cpus);
    for (int cpu = 0; cpu < CPUS; cpu++) CPU_SET_S(cpu, size, cpus);
    return 0;
}

static void reductions_and_singles(int size) {
    long sums[CONSTRUCTS] = {0};
    int singles[CONSTRUCTS] = {0};
#pragma omp parallel num_threads(size)
    for (int round = 0; round < CONSTRUCTS; round++) {
#pragma omp for reduction(+ : sums[round : 1]) nowait
        for (int i = 0; i < TRIPS; i++) sums[round] += i + round;
#pragma omp single nowait
        ADD(singles[round], 1);
    }
    for (int round = 0; round < CONSTRUCTS; round++) {
        CHECK_EQ(sums[round], TRIPS * (TRIPS - 1) / 2 + TRIPS * round);
        CHECK_EQ(singles[round], 1);
    }
}

static void loops(int size, omp_sched_t kind) {
    int runs[TRIPS] = {0}, last = 0, next = 0;
    omp_set_schedule(kind, 1);
#pragma omp parallel num_threads(size)
    {
        for (int round = 0; round < CONSTRUCTS; round++) {
#pragma omp for schedule(runtime) nowait
            for (int i = 0; i < TRIPS; i++) ADD(runs[i], 1);
        }
#pragma omp for schedule(runtime) lastprivate(last)
        for (int i = 0; i < TRIPS; i++) last = i;
#pragma omp for schedule(runtime) ordered
        for (int i = 0; i < 200; i++) {
#pragma omp ordered
            CHECK_EQ(next++, i);
        }
    }
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(runs[i], CONSTRUCTS);
    CHECK_EQ(last, TRIPS - 1);
}

// Whichever thread is held up, the others finish the loop.
static void one_chunk_outlasts_the_rest(int size, int held) {
    int done = 0, arrived = 0, has_held = 0;
#pragma omp parallel num_threads(size)
    {
        bool is_first = true;
#pragma omp for schedule(dynamic)
        for (int i = 0; i < TRIPS; i++) {
            if (is_first) meet(&arrived, size);
            is_first = false;
            if (omp_get_thread_num() == held && !has_held++) WAIT_UNTIL(LOAD(done) == TRIPS - 1);
            ADD(done, 1);
        }
    }
}

static void one_producer(int size) {
    int done = 0;
#pragma omp parallel num_threads(size)
#pragma omp single
    for (int round = 1; round <= 4; round++) {
#pragma omp taskgroup
        {
            for (int i = 0; i < 250; i++) {
#pragma omp task shared(done)
                sleep_us(i % 8 == 0), ADD(done, 1);
            }
            if (round % 2) {
#pragma omp taskwait
                CHECK_EQ(LOAD(done), 250 * round);
            }
        }
        CHECK_EQ(LOAD(done), 250 * round);
    }
}

int main(void) {
    CHECK_EQ(omp_get_max_threads() <= CPUS && omp_get_num_procs() == CPUS, true);
    const int sizes[] = {70, 9, 33, 128, 20};
    for (int index = 0; index < (is_slow() ? 2 : 5); index++) {
        int size = sizes[index];
        reductions_and_singles(size);
        loops(size, omp_sched_dynamic);
        loops(size, (omp_sched_t)(omp_sched_dynamic | omp_sched_monotonic));
        loops(size, omp_sched_guided);
        one_chunk_outlasts_the_rest(size, 0);
        one_chunk_outlasts_the_rest(size, size - 1);
        one_producer(size);
    }
}
