// taskloop: each iteration once, in tasks of the sizes that the clauses ask for.
#include "work.h"

#include <limits.h>

enum { MOST = 100 };
static int tallies[MOST], starts[MOST];
static volatile int zero = 0;

// `fresh` is firstprivate, so it is true at the first iteration of each task.
#define SPLIT(...)                                                                                                     \
    {                                                                                                                  \
        bool fresh = true;                                                                                             \
        PRAGMA(omp taskloop firstprivate(fresh) __VA_ARGS__)                                                           \
        for (int i = 0; i < trips; i++) {                                                                              \
            starts[i] = fresh;                                                                                         \
            fresh = false;                                                                                             \
            ADD(tallies[i], 1);                                                                                        \
        }                                                                                                              \
        CHECK_ONCE(tallies, trips);                                                                                    \
    }

// Checks the tasks' sizes, and returns their number.
static int tasks_between(int trips, int least, int most) {
    int tasks = 0;
    for (int i = 1, start = 0; i <= trips; i++)
        if (i == trips || starts[i]) {
            CHECK(i - start >= least && i - start <= most);
            start = i;
            tasks++;
        }
    return tasks;
}

static int smaller(int a, int b) { return a < b ? a : b; }

static void sizes(int trips, int amount) {
    SPLIT(grainsize(amount))
    tasks_between(trips, smaller(amount, trips), 2 * amount - 1);
    SPLIT(num_tasks(amount))
    CHECK_EQ(tasks_between(trips, 1, trips), smaller(amount, trips));
    SPLIT(num_tasks(amount) if (0) final(1) mergeable priority(1))
    CHECK_EQ(tasks_between(trips, 1, trips), smaller(amount, trips));
    SPLIT(untied)
#if !defined(__clang__) || __clang_major__ >= 20
    SPLIT(grainsize(strict : amount))
    for (int i = 0; i < trips; i++) CHECK_EQ(starts[i], i % amount == 0);
    SPLIT(num_tasks(strict : amount))
    CHECK_EQ(tasks_between(trips, trips / amount, trips / amount + 1), smaller(amount, trips));
#endif
}

static void bounds(void) {
    const unsigned long top = ULONG_MAX - zero;
    const long bottom = LONG_MIN + zero;
    long last = 0;
#pragma omp taskloop grainsize(7)
    for (unsigned long i = top - MOST; i < top; i++) ADD(tallies[top - 1 - i], 1);
    CHECK_ONCE(tallies, MOST);
#pragma omp taskloop num_tasks(9)
    for (unsigned long long i = 3ULL * MOST + zero; i > 0; i -= 3) ADD(tallies[i / 3 - 1], 1);
    CHECK_ONCE(tallies, MOST);
#pragma omp taskloop num_tasks(6) lastprivate(last)
    for (long i = bottom + 2L * MOST; i > bottom; i -= 2) {
        ADD(tallies[(i - bottom) / 2 - 1], 1);
        last = i;
    }
    CHECK_ONCE(tallies, MOST);
    CHECK_EQ(last, LONG_MIN + 2);
#pragma omp taskloop collapse(2) grainsize(3)
    for (int row = 0; row < 10; row++)
        for (int column = 9; column >= 0; column--) tallies[row * 10 + column]++;
    CHECK_ONCE(tallies, MOST);
}

static void groups(void) {
#pragma omp taskloop
    for (int i = 0; i < MOST; i++) {
#pragma omp task
        add_slowly(&tallies[i]);
    }
    CHECK_ONCE(tallies, MOST);
#pragma omp taskloop nogroup
    for (int i = 0; i < MOST; i++) ADD(tallies[i], 1);
#pragma omp taskwait
    CHECK_ONCE(tallies, MOST);
}

static __attribute__((noinline)) void start_loop(int first, int count) {
#pragma omp taskloop nogroup grainsize(1)
    for (int i = 0; i < count; i++) add_slowly(&tallies[first + i]);
}

// The second call reuses the stack on which the first passed its values.
static void outlasts_its_caller(void) {
    start_loop(0, MOST / 2);
    start_loop(MOST / 2, MOST / 2);
#pragma omp taskwait
    CHECK_ONCE(tallies, MOST);
}

static void all_forms(void) {
    const int trip_counts[] = {0, 1, 22, MOST}, amounts[] = {1, 4, 7, 60, 1000};
    for (int t = 0; t < LENGTH(trip_counts); t++)
        for (int a = 0; a < LENGTH(amounts); a++) sizes(trip_counts[t], amounts[a]);
    bounds();
    groups();
    outlasts_its_caller();
}

int main(void) {
    all_forms();
    for (int size = 1; size <= 4; size++) {
#pragma omp parallel num_threads(size)
#pragma omp single
        all_forms();
#pragma omp parallel master taskloop num_threads(size)
        for (int i = 0; i < MOST; i++) ADD(tallies[i], 1);
        CHECK_ONCE(tallies, MOST);
    }
}
