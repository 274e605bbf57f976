// A dynamic loop finishes whatever a late thread does, even if its iterations wait for each other.
//@ env:
//@ env: OMP_WAIT_POLICY=passive
#include "work.h"

enum { TRIPS = 300 };
static int done[TRIPS], left;

static void stay_away_if(bool is_late, int size) {
    if (is_late) WAIT_UNTIL(LOAD(left) == size - 1);
}

static void chain_by_hand(int size, int late) {
    left = 0;
#pragma omp parallel num_threads(size)
    {
        stay_away_if(omp_get_thread_num() == late, size);
#pragma omp for schedule(nonmonotonic : dynamic) nowait
        for (int i = 0; i < TRIPS; i++) {
            if (i > 0) WAIT_UNTIL(LOAD(done[i - 1]));
            ADD(done[i], 1);
        }
        ADD(left, 1);
    }
    CHECK_ONCE(done, TRIPS);
}

static void chain_by_doacross(int size, int late) {
    left = 0;
#pragma omp parallel num_threads(size)
    {
        stay_away_if(omp_get_thread_num() == late, size);
#pragma omp for ordered(1) schedule(dynamic, 2) nowait
        for (int i = 0; i < TRIPS; i++) {
#pragma omp ordered depend(sink : i - 1)
            if (i > 0) CHECK(LOAD(done[i - 1]));
            ADD(done[i], 1);
#pragma omp ordered depend(source)
        }
        ADD(left, 1);
    }
    CHECK_ONCE(done, TRIPS);
}

// No thread may sit on the final chunk while it is held up in another.
static void one_waits_for_all(int size, int waiter) {
    int count = 0, last = -1;
#pragma omp parallel for num_threads(size) schedule(nonmonotonic : dynamic) lastprivate(last)
    for (int i = 0; i < TRIPS; i++) {
        if (i == waiter) WAIT_UNTIL(LOAD(count) == TRIPS - 1);
        if (i < 20 || i % size == waiter % size) sleep_us(20);
        ADD(count, 1);
        last = i;
    }
    CHECK_EQ(last, TRIPS - 1);
}

int main(void) {
    const int sizes[] = {2, 3, 11};
    for (int n = 0; n < LENGTH(sizes); n++) {
        for (int late = 0; late < 2; late++) {
            chain_by_hand(sizes[n], late);
            chain_by_doacross(sizes[n], late);
        }
        for (int waiter = TRIPS - 5; waiter < TRIPS - 1; waiter++) one_waits_for_all(sizes[n], waiter);
    }
}
