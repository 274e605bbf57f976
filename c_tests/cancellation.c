// Cancelling regions, loops, sections and taskgroups, which must leave the team fit for the next construct.
// With cancellation off, everything runs to its end.
// icx 2025.3 crashes on this file.
//@ skip: icx
//@ env: OMP_CANCELLATION=true
//@ env: OMP_CANCELLATION=true OMP_WAIT_POLICY=passive
//@ env: OMP_CANCELLATION=false
#include "work.h"

enum { TRIPS = 200 };
static bool on;

static void region_at_barriers(int size, int canceller, long delay) {
    int past = 0;
#pragma omp parallel num_threads(size)
    {
#pragma omp cancel parallel if (size < 0)
#pragma omp barrier
        if (omp_get_thread_num() == canceller) {
            sleep_us(delay);
#pragma omp cancel parallel
        }
#pragma omp for schedule(dynamic)
        for (int i = 0; i < TRIPS; i++) CHECK(i >= 0);
        ADD(past, 1);
#pragma omp barrier
    }
    CHECK_EQ(past, on ? 0 : size);
}

static void region_at_points(int size, int canceller) {
    int past = 0;
#pragma omp parallel num_threads(size)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == canceller)
        while (on) {
            sleep_us(20);
#pragma omp cancellation point parallel
        }
        ADD(past, 1);
    }
    CHECK_EQ(past, on ? 0 : size);
}

// Nobody gets past an iteration unless cancellation is off.
#define CANCELLED_LOOP(...)                                                                                            \
    PRAGMA(omp for __VA_ARGS__)                                                                                        \
    for (int i = 0; i < TRIPS; i++) {                                                                                  \
        PRAGMA(omp cancel for if (ADD(started, 1) == 0))                                                               \
        while (on) {                                                                                                   \
            sleep_us(20);                                                                                              \
            PRAGMA(omp cancellation point for)                                                                         \
        }                                                                                                              \
        ADD(finished, 1);                                                                                              \
    }                                                                                                                  \
    PRAGMA(omp single) started = 0;

static void worksharing(int size) {
    int started = 0, finished = 0, tallies[TRIPS] = {0};
#pragma omp parallel num_threads(size)
    {
        CANCELLED_LOOP(schedule(static))
        CANCELLED_LOOP(schedule(dynamic))
        CANCELLED_LOOP(schedule(guided))
#pragma omp sections
        {
#pragma omp section
            {
#pragma omp cancel sections
                ADD(finished, 1);
            }
#pragma omp section
            while (on) {
                sleep_us(20);
#pragma omp cancellation point sections
            }
        }
#pragma omp for schedule(dynamic)
        for (int i = 0; i < TRIPS; i++) {
#pragma omp cancel for if (size < 0)
            ADD(tallies[i], 1);
        }
    }
    CHECK_EQ(finished, on ? 0 : 3 * TRIPS + 1);
    CHECK_ONCE(tallies, TRIPS);
}

static void taskgroups(int size) {
    int chain = 0, outside = 0;
#pragma omp parallel num_threads(size)
#pragma omp single
#pragma omp taskgroup
    {
#pragma omp taskgroup
        for (int n = 0; n < TRIPS; n++) {
#pragma omp task depend(inout : chain)
            {
                chain++;
#pragma omp cancel taskgroup if (n == 4)
            }
        }
#pragma omp task
        {
#pragma omp cancellation point taskgroup
            outside++;
        }
    }
    CHECK_EQ(chain, on ? 5 : TRIPS);
    CHECK_EQ(outside, 1);
}

static void running_tasks_see_it(void) {
    int running = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup
    for (int n = 0; n < 2; n++) {
#pragma omp task
        {
            meet(&running, 2);
#pragma omp cancel taskgroup if (n == 0)
            while (on) {
                sleep_us(20);
#pragma omp cancellation point taskgroup
            }
        }
    }
}

static void only_the_inner_region(int size) {
    int past = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(size)
    {
        region_at_barriers(2, 1, 0);
#pragma omp cancel parallel if (size < 0)
#pragma omp barrier
        ADD(past, 1);
    }
    CHECK_EQ(past, size);
}

int main(void) {
    on = omp_get_cancellation();
    const char *setting = getenv("OMP_CANCELLATION");
    CHECK_EQ(on, setting && strcmp(setting, "true") == 0);
    for (int round = 0; round < rounds(36); round++) {
        int size = round % 6 == 5 ? 18 : 1 + round % 6, canceller = round / 6 % size;
        region_at_barriers(size, canceller, round % 5 ? 0 : 5000);
        CHECK_EQ(exercise(size), size);
        region_at_points(size, canceller);
        worksharing(size);
        taskgroups(size);
    }
    running_tasks_see_it();
    only_the_inner_region(3);
}
