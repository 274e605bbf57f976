// A rule that runs tasks at once must leave no team-mate idle. Each pair of tasks here ends only if both run together.
#include "check.h"
#include <omp.h>

static __attribute__((noinline)) void submit(int *pair) {
#pragma omp task
    if (pair) meet(pair, 2);
}

static void after_tiny_tasks(void) {
    int pair = 0;
    for (int i = 0; i < 20000; i++) submit(NULL);
#pragma omp taskwait
    submit(&pair);
    submit(&pair);
#pragma omp taskwait
}

// The team-mate is held up while the fan is made, so the queue is as long as the fan.
static void deep_fan(int depth, int *is_made) {
    int pair = 0;
    if (depth > 0) {
#pragma omp task if (0)
        deep_fan(depth - 1, is_made);
        return;
    }
    for (int i = 0; i < 100; i++) {
#pragma omp task shared(pair)
        if (i >= 98) meet(&pair, 2);
    }
    ADD(*is_made, 1);
#pragma omp taskwait
}

static void fine_taskloop(int first) {
    int pair = 0;
#pragma omp taskloop grainsize(1) shared(pair)
    for (int i = 0; i < 3000; i++)
        if (i == first || i == first + 1) meet(&pair, 2);
}

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int round = 0; round < 3; round++) {
        after_tiny_tasks();
        fine_taskloop(1499 * round);
    }
    int is_made = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
        deep_fan(6, &is_made);
    else
        WAIT_UNTIL(LOAD(is_made));
}
