// `ordered` is no cancellation point, so a loop whose region is cancelled from outside it still keeps its order.
//@ env: OMP_CANCELLATION=true
#include "check.h"

enum { TRIPS = 2, CANCELLER = TRIPS };
static int begun, is_cancelling, turns;

// Both iterations go on after the cancellation, and the second is the first to ask for its turn.
static void begin_iteration(int i) {
    ADD(begun, 1);
    WAIT_UNTIL(LOAD(is_cancelling));
    sleep_us(i == 0 ? 150000 : 30000);
}

static void ordered_loop(void) {
#pragma omp for schedule(dynamic) ordered nowait
    for (int i = 0; i < TRIPS; i++) {
        begin_iteration(i);
#pragma omp ordered
        CHECK_EQ(ADD(turns, 1), i);
    }
}

static void doacross_loop(void) {
#pragma omp for schedule(dynamic) ordered(1) nowait
    for (int i = 0; i < TRIPS; i++) {
        begin_iteration(i);
#pragma omp ordered depend(sink : i - 1)
        CHECK_EQ(ADD(turns, 1), i);
#pragma omp ordered depend(source)
    }
}

static void cancel_during(void (*loop)(void)) {
    begun = is_cancelling = turns = 0;
#pragma omp parallel num_threads(TRIPS + 1)
    {
        if (omp_get_thread_num() == CANCELLER) {
            WAIT_UNTIL(LOAD(begun) == TRIPS);
            STORE(is_cancelling, 1);
#pragma omp cancel parallel
        }
        loop();
    }
    CHECK_EQ(turns, TRIPS);
}

int main(void) {
    cancel_during(ordered_loop);
    cancel_during(doacross_loop);
}
