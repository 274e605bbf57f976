// A thread with a suspended tied task starts only that task's descendants. Otherwise a lock held across a
// scheduling point would deadlock.
#include "process.h"
#include "work.h"

// The task that this thread has started and not ended, as a path from the root with a digit for each level.
static _Thread_local long running;

static void tree(long path, int depth, int *count) {
    long suspended = running, ancestor = path;
    while (ancestor > suspended) ancestor /= 10;
    if (ancestor != suspended) FAIL("task %ld started inside task %ld", path, suspended);
    running = path;
    int id = thread_id();
    for (int child = 1; child <= 3 && depth > 0; child++) {
#pragma omp task
        tree(path * 10 + child, depth - 1, count);
    }
    if (path % 2) {
#pragma omp taskyield
    }
    if (depth == 0 && path % 7 == 0) sleep_us(1);
    if (path % 3) {
#pragma omp taskwait
    }
    CHECK_EQ(thread_id(), id);
    ADD(*count, 1);
    running = suspended;
}

static void lock_held_across_taskwait(void) {
    int count = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(4)
    for (int n = 0; n < 40; n++) {
#pragma omp task
        {
            omp_set_lock(&lock);
#pragma omp task
            add_slowly(&count);
#pragma omp taskyield
#pragma omp taskwait
            omp_unset_lock(&lock);
        }
    }
    omp_destroy_lock(&lock);
    CHECK_EQ(count, 160);
}

int main(void) {
    for (int round = 0; round < rounds(20); round++) {
        int count = 0, size = 2 + round % 4;
#pragma omp parallel num_threads(size)
        {
            long root = 1 + omp_get_thread_num();
#pragma omp task
            tree(root, 5, &count);
        }
        CHECK_EQ(count, 364 * size);
    }
    lock_held_across_taskwait();
}
