// lastprivate gives the last iteration's value, whichever thread ran it and whatever it ran before.
#include "work.h"

static void last_iteration_wins(int size, int trips, int slow) {
    int last = -1, index = -1, linear = 0;
#pragma omp parallel for schedule(runtime) num_threads(size) lastprivate(last, index) linear(linear : 2)
    for (index = 0; index < trips; index++) {
        // The threads that finish early are the ones that could steal after their last chunk.
        if (index == slow) sleep_us(200);
        CHECK_EQ(linear, 2 * index);
        linear += 2;
        last = index * 10;
    }
    CHECK_EQ(last, (trips - 1) * 10);
    CHECK_EQ(index, trips);
    CHECK_EQ(linear, 2 * trips);
}

static int orphaned;

static void assign_sometimes(int trips, int period) {
#pragma omp for schedule(monotonic : dynamic, 2) lastprivate(conditional : orphaned)
    for (int i = 0; i < trips; i++)
        if (i % period == 0) orphaned = i;
}

static void last_assignment_wins(int size, int trips, int period) {
    const int expected = (trips - 1) / period * period;
    int found = -1;
#pragma omp parallel for schedule(static, 3) num_threads(size) lastprivate(conditional : found)
    for (int i = 0; i < trips; i++)
        if (i % period == 0) found = i;
    CHECK_EQ(found, expected);

    // icx never writes the value back from an orphaned loop.
    if (IS_INTEL) return;
    orphaned = -1;
#pragma omp parallel num_threads(size)
    assign_sometimes(trips, period);
    CHECK_EQ(orphaned, expected);
    orphaned = -1;
    assign_sometimes(trips, period);
    CHECK_EQ(orphaned, expected);
}

int main(void) {
    // clang never resets its record of a conditional variable's last iteration, so it gets one round of those.
    for (int round = 0; round < rounds(240); round++) {
        int size = 1 + round % 5, trips = 1 + round * 37 % 1500;
        omp_set_schedule((omp_sched_t)(omp_sched_static + round % 4), round % 3);
        last_iteration_wins(size, trips, round % 7);
        if (round == 23 || !IS_LLVM) last_assignment_wins(size, trips, 1 + round % 23);
    }
}
