// Which thread gets which iterations: what the schedules promise beyond "each once".
#include "work.h"

enum { TRIPS = 103, SIZE = 4 };
static int owner[TRIPS];

#define RECORD_OWNERS(...)                                                                                             \
    PRAGMA(omp parallel num_threads(SIZE)) {                                                                           \
        int previous = -1;                                                                                             \
        PRAGMA(omp for __VA_ARGS__)                                                                                    \
        for (int i = 0; i < TRIPS; i++) {                                                                              \
            CHECK(i > previous);                                                                                       \
            previous = i;                                                                                              \
            owner[i] = omp_get_thread_num();                                                                           \
            if (i % 3 == 0) sleep_us(1);                                                                               \
        }                                                                                                              \
    }

// The first threads take the remainder, as in the code that gcc inlines.
static void check_blocks(void) {
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(owner[i], i / 26);
}

static void check_round_robin(int chunk) {
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(owner[i], i / chunk % SIZE);
}

static void static_schedules_agree(void) {
    RECORD_OWNERS(schedule(static))
    check_blocks();
    RECORD_OWNERS(schedule(static) ordered)
    check_blocks();
    omp_set_schedule(omp_sched_static, 0);
    RECORD_OWNERS(schedule(runtime))
    check_blocks();

    RECORD_OWNERS(schedule(static, 5))
    check_round_robin(5);
    omp_set_schedule(omp_sched_static, 7);
    RECORD_OWNERS(schedule(runtime))
    check_round_robin(7);
}

static void chunks_are_whole(void) {
    RECORD_OWNERS(schedule(monotonic : dynamic, 6))
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(owner[i], owner[i - i % 6]);
    omp_set_schedule((omp_sched_t)(omp_sched_dynamic | 0x80000000U), 4);
    RECORD_OWNERS(schedule(runtime))
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(owner[i], owner[i - i % 4]);

    RECORD_OWNERS(schedule(monotonic : guided, 5))
    for (int i = 1, start = 0; i < TRIPS; i++)
        if (owner[i] != owner[i - 1]) {
            CHECK(i - start >= 5);
            start = i;
        }
}

// The thread with the first iteration stands still until the others have done all the rest.
static void idle_threads_take_the_rest(void) {
    int done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(SIZE)
    for (int i = 0; i < TRIPS; i++)
        if (ADD(done, 1) == 0) WAIT_UNTIL(LOAD(done) == TRIPS);
    CHECK_EQ(done, TRIPS);
}

int main(void) {
    static_schedules_agree();
    chunks_are_whole();
    idle_threads_take_the_rest();
}
