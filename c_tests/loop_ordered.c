// Ordered blocks run in the loop's order under every schedule, also when some iterations skip theirs.
#include "work.h"

enum { TRIPS = 90 };
static volatile int trips = TRIPS;

static void take_turn(int *next, int index, int period) {
    if (index % period != 0) return;
#pragma omp ordered
    {
        CHECK_EQ(*next, index);
        *next += period;
    }
}

#define ORDERED(type, ...)                                                                                             \
    PRAGMA(omp for ordered nowait __VA_ARGS__)                                                                         \
    for (type i = 0; i < (type)end; i++) take_turn(turns, (int)i, period);                                             \
    turns++;

enum { LOOPS = 10 };

static void run_loops(int *turns, int period) {
    const int end = trips;
    ORDERED(int, schedule(static))
    ORDERED(int, schedule(static, 1))
    ORDERED(unsigned, schedule(dynamic))
    ORDERED(long, schedule(dynamic, 7))
    ORDERED(int, schedule(guided, 2))
    ORDERED(int, schedule(runtime))
    ORDERED(unsigned long, schedule(static, 4))
    ORDERED(unsigned long, schedule(dynamic, 2))
    ORDERED(unsigned long, schedule(guided))
    ORDERED(unsigned long, schedule(runtime))
}

// Only the ordered block is serial: the next iteration may start before this one reaches its own.
static void the_rest_overlaps(void) {
    int started = 0, next = 0;
#pragma omp parallel for ordered schedule(static, 1) num_threads(3)
    for (int i = 0; i < 3; i++) {
        meet(&started, 3);
        take_turn(&next, i, 1);
    }
}

int main(void) {
    const int periods[] = {1, 3, 45};
    for (int size = 0; size <= 5; size++)
        for (int p = 0; p < LENGTH(periods); p++) {
            int turns[LOOPS] = {0};
            omp_set_schedule((omp_sched_t)(omp_sched_static + (size + p) % 4), p);
            if (size == 0) {
                run_loops(turns, periods[p]);
            } else {
#pragma omp parallel num_threads(size)
                run_loops(turns, periods[p]);
            }
            for (int loop = 0; loop < LOOPS; loop++) CHECK_EQ(turns[loop], TRIPS);
        }
    the_rest_overlaps();
}
