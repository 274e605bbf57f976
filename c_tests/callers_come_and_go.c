// Application threads that end give back their workers and all their memory, however they end.
#include "process.h"
#include "work.h"

#include <malloc.h>

enum { SIZE = 3, AT_ONCE = 4 };

static void *live_briefly(void *number) {
    switch (*(int *)number) {
    case 0:
        CHECK(omp_get_max_threads() >= 1);
        break;
    case 1:
        omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
        CHECK_EQ(exercise(2), 2);
        break;
    case 2:
        CHECK_EQ(exercise(SIZE), SIZE);
        pthread_exit(NULL);
        break;
    default:
        CHECK_EQ(exercise(1), 1);
#pragma omp taskgroup
        {
#pragma omp task depend(out : number)
            CHECK_EQ(exercise(SIZE), SIZE);
        }
    }
    return NULL;
}

static void *ends_by_cancellation(void *ready) {
    CHECK_EQ(exercise(SIZE), SIZE);
    STORE(*(int *)ready, 1);
    for (;; pthread_testcancel()) sleep_us(1000);
    return NULL;
}

static void generations(int count) {
    for (int n = 0; n < count; n++) {
        on_threads(AT_ONCE, live_briefly);
        int ready = 0;
        pthread_t doomed = spawn(ends_by_cancellation, &ready);
        WAIT_UNTIL(LOAD(ready));
        pthread_cancel(doomed);
        join(doomed);
    }
}

static long heap_in_use(void) {
#ifdef _WIN32
    long used = 0;
    PROCESS_HEAP_ENTRY entry = {0};
    HeapLock(GetProcessHeap());
    while (HeapWalk(GetProcessHeap(), &entry)) used += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? (long)entry.cbData : 0;
    HeapUnlock(GetProcessHeap());
    return used;
#elif !defined __GLIBC__
    // musl does not say.
    return 0;
#else
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return (long)(heap.uordblks + heap.hblkhd);
#endif
}

int main(void) {
    const int alone = live_threads(), count = rounds(500);
    generations(rounds(100));
    long before = heap_in_use();
    generations(count);
    // No more workers than were ever needed at once: 3 for the nest, and 2 for each of two teams.
    WAIT_UNTIL(live_threads() - alone <= 7);
    // Caches may still be filling, but 100 bytes a thread would be more than this.
    long growth = heap_in_use() - before;
    if (growth > 200000) FAIL("%d threads left %ld bytes behind", count * (AT_ONCE + 1), growth);
}
