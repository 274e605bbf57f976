// Work with a known result, for tests of the conditions under which regions run.
#pragma once
#include "check.h"

#define PRAGMA(text) _Pragma(#text)

#ifdef __clang__
#define IS_LLVM true
#else
#define IS_LLVM false
#endif

#ifdef __INTEL_LLVM_COMPILER
#define IS_INTEL true
#else
#define IS_INTEL false
#endif

// Fails unless the first `count` tallies are each 1. Clears them.
#define CHECK_ONCE(tallies, count) check_once(__FILE__, __LINE__, tallies, count)

static inline void check_once(const char *file, int line, int *tallies, int count) {
    for (int n = 0; n < count; n++) {
        int times = __atomic_exchange_n(&tallies[n], 0, __ATOMIC_SEQ_CST);
        if (times != 1) check_fail(file, line, "item %d of %d was done %d times", n, count, times);
    }
}

// Adds one in steps far enough apart that two threads doing it at once lose an update.
static inline void add_slowly(int *count) {
    int before = LOAD(*count);
    if (before % 16 == 0) sleep_us(1);
    STORE(*count, before + 1);
}

#ifdef _OPENMP
// Runs a region that uses each kind of synchronisation once, checks it, and returns the size of its team.
static inline int exercise(int wanted) {
    int size = 0, members = 0, in_tasks = 0, chain = 0, tallies[40] = {0};
    long numbers = 0;
#pragma omp parallel num_threads(wanted) reduction(+ : numbers)
    {
        ADD(members, 1);
        numbers += omp_get_thread_num();
#pragma omp for schedule(guided)
        for (int n = 0; n < LENGTH(tallies); n++) ADD(tallies[n], 1);
        CHECK_EQ(LOAD(members), omp_get_num_threads());
#pragma omp single nowait
        {
            size = omp_get_num_threads();
            for (int n = 0; n < 3; n++) {
#pragma omp task depend(inout : chain) shared(chain)
                CHECK_EQ(chain++, n);
            }
        }
#pragma omp task shared(in_tasks)
        ADD(in_tasks, 1);
    }
    CHECK_ONCE(tallies, LENGTH(tallies));
    CHECK_EQ(numbers, (long)size * (size - 1) / 2);
    CHECK_EQ(in_tasks, size);
    CHECK_EQ(chain, 3);
    return size;
}

// The size of a team that has no num_threads clause.
static inline int default_size(void) {
    int members = 0;
#pragma omp parallel
    ADD(members, 1);
    return members;
}
#endif
