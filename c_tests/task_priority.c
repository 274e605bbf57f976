// Of the tasks that are ready, one with a higher priority starts first.
//@ env: OMP_MAX_TASK_PRIORITY=9
#include "work.h"

enum { TASKS = 10 };

// Each thread queues a part of the priorities, and only `taker` runs any.
static void among_threads(int threads, int taker) {
    int order[TASKS], started = 0, queued = 0;
#pragma omp parallel num_threads(threads)
    {
        for (int priority = 1 + omp_get_thread_num(); priority < TASKS; priority += threads) {
#pragma omp task priority(priority)
            order[ADD(started, 1)] = priority;
        }
        ADD(queued, 1);
        WAIT_UNTIL(omp_get_thread_num() == taker ? LOAD(queued) == threads : LOAD(started) == TASKS - 1);
    }
    for (int n = 0; n < TASKS - 1; n++) CHECK_EQ(order[n], TASKS - 1 - n);
}

int main(void) {
    for (int threads = 2; threads <= 8; threads++) among_threads(threads, 0), among_threads(threads, threads - 1);
    CHECK_EQ(omp_get_max_task_priority(), 9);
    int order[TASKS], started = 0, beyond = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        for (int n = 0; n < TASKS; n++) {
            int priority = n * 7 % TASKS;
#pragma omp task priority(priority)
            order[ADD(started, 1)] = priority;
        }
#pragma omp taskwait
#pragma omp task priority(1000)
        beyond++;
    } else {
        // Stays away, so that the order is one thread's choice.
        WAIT_UNTIL(LOAD(started) == TASKS);
    }
    for (int n = 0; n < TASKS; n++) CHECK_EQ(order[n], TASKS - 1 - n);
    CHECK_EQ(beyond, 1);
}
