// Loops that touch the ends of their type, or span nearly all of it, under chunks that overflow when added up.
#include "work.h"

#include <limits.h>

enum { MOST = 64 };
static int tallies[MOST];
static volatile int zero = 0;

static void tally(unsigned long long distance, unsigned long long step) {
    CHECK(distance % step == 0 && distance / step < MOST);
    ADD(tallies[distance / step], 1);
}

#define DISTANCE(from, to) ((unsigned long long)(to) - (unsigned long long)(from))

// MOST iterations that end at `edge`, in a plain loop and in an ordered one.
#define LOOPS(type, edge, stride, test, sign, distance)                                                                \
    {                                                                                                                  \
        const type end = (type)((edge) + zero), step = (type)((stride) + zero), first = end - (sign step * MOST);      \
        PRAGMA(omp parallel for schedule(runtime) num_threads(3))                                                      \
        for (type i = first; i test end; i sign## = step) tally(distance, step);                                       \
        CHECK_ONCE(tallies, MOST);                                                                                     \
        int turn = 0;                                                                                                  \
        PRAGMA(omp parallel for schedule(runtime) num_threads(3) ordered)                                              \
        for (type i = first; i test end; i sign## = step) {                                                            \
            PRAGMA(omp ordered) CHECK_EQ((distance) / step, turn++);                                                   \
        }                                                                                                              \
        CHECK_EQ(turn, MOST);                                                                                          \
    }
#define RISING(type, edge, stride) LOOPS(type, edge, stride, <, +, DISTANCE(first, i))
#define FALLING(type, edge, stride) LOOPS(type, edge, stride, >, -, DISTANCE(i, first))

static void at_the_edges(void) {
    RISING(int, INT_MAX, 1)
    RISING(int, INT_MAX, 1 << 24)
    RISING(unsigned, UINT_MAX, 1)
    RISING(unsigned, UINT_MAX, 3U << 24)
    RISING(long long, LLONG_MAX, 5)
    RISING(long long, LLONG_MAX, 1LL << 56)
    RISING(unsigned long long, ULLONG_MAX, 1)
    RISING(unsigned long long, ULLONG_MAX, 3ULL << 56)
    RISING(unsigned long long, (1ULL << 63) + 9, 1)
    FALLING(int, INT_MIN, 7)
    // gcc passes this loop's step as a large positive number, so no runtime can tell that it falls.
    if (IS_LLVM) FALLING(unsigned, 0, 1)
    FALLING(long long, LLONG_MIN, 1)
    FALLING(long long, LLONG_MIN, 1LL << 56)
    FALLING(unsigned long long, 0, 1)
    FALLING(unsigned long long, 0, 3ULL << 56)
}

static void empty_loops(void) {
    const long top = LONG_MAX + zero, bottom = LONG_MIN + zero;
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(runtime) nowait
        for (long i = top; i < bottom; i++) FAIL("an empty loop ran");
#pragma omp for schedule(runtime) nowait
        for (long i = bottom; i > top; i--) FAIL("an empty loop ran");
#pragma omp for schedule(runtime)
        for (unsigned long i = zero; i > (unsigned long)top; i--) FAIL("an empty loop ran");
    }
}

static void huge_chunks(void) {
    const long chunk = LONG_MAX / 2 + zero, end = MOST + zero;
#pragma omp parallel for schedule(dynamic, chunk) num_threads(9)
    for (long i = 0; i < end; i++) tally(i, 1);
    CHECK_ONCE(tallies, MOST);
#pragma omp parallel for schedule(guided, chunk) num_threads(9)
    for (unsigned long i = 0; i < (unsigned long)end; i++) tally(i, 1);
    CHECK_ONCE(tallies, MOST);
}

// The optimiser turns each chunk into one addition, so more than 2^32 iterations take no time.
static void more_trips_than_32_bits_hold(omp_sched_t kind, int chunk) {
    const unsigned long long trips = (1ULL << 33) + 5 + zero;
    unsigned long long count = 0;
    omp_set_schedule(kind, chunk);
#pragma omp parallel for schedule(runtime) num_threads(3) reduction(+ : count)
    for (unsigned long long i = 0; i < trips; i++) count++;
    CHECK_EQ(count, trips);
}

int main(void) {
    const int chunks[] = {0, 1, 5, MOST - 1, INT_MAX / 2 + 1, INT_MAX};
    for (int kind = omp_sched_static; kind <= omp_sched_auto; kind++)
        for (int n = 0; n < LENGTH(chunks); n++) {
            omp_set_schedule((omp_sched_t)kind, chunks[n]);
            at_the_edges();
            empty_loops();
        }
    huge_chunks();
    more_trips_than_32_bits_hold(omp_sched_static, 0);
    more_trips_than_32_bits_hold(omp_sched_dynamic, 1 << 28);
    more_trips_than_32_bits_hold(omp_sched_guided, 1);
}
