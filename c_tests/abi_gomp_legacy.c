// The GNU entry points that today's gcc no longer emits, called as binaries from older ones call them.
//@ only: gcc
#include "work.h"

typedef void Body(void *);
void GOMP_parallel_start(Body *, void *, unsigned);
void GOMP_parallel_end(void);
void GOMP_parallel_sections_start(Body *, void *, unsigned, unsigned);
void GOMP_parallel_loop_static_start(Body *, void *, unsigned, long, long, long, long);
void GOMP_parallel_loop_dynamic_start(Body *, void *, unsigned, long, long, long, long);
void GOMP_parallel_loop_guided_start(Body *, void *, unsigned, long, long, long, long);
void GOMP_parallel_loop_runtime_start(Body *, void *, unsigned, long, long, long);
void GOMP_parallel_loop_static(Body *, void *, unsigned, long, long, long, long, unsigned);
bool GOMP_loop_static_start(long, long, long, long, long *, long *);
typedef bool Next(long *, long *);
Next GOMP_loop_static_next, GOMP_loop_dynamic_next, GOMP_loop_guided_next, GOMP_loop_runtime_next;
unsigned GOMP_sections_next(void);
void GOMP_loop_end_nowait(void);
void GOMP_sections_end_nowait(void);

enum { TRIPS = 50 };
static int tallies[TRIPS];

static void start_and_end(Body *body, void *data, unsigned size) {
    GOMP_parallel_start(body, data, size);
    body(data);
    GOMP_parallel_end();
}

static void count_and_defer(void *count) {
#pragma omp barrier
#pragma omp task
    ADD(*(int *)count, 1);
}

static void nest(void *count) {
    int outer = omp_get_thread_num();
    start_and_end(count_and_defer, count, 2);
    CHECK(omp_get_level() == 1 && omp_get_thread_num() == outer);
}

// The loops count down from 2 * TRIPS in steps of 2.
static void tally_chunk(long from, long to) {
    for (long i = from; i > to; i -= 2) ADD(tallies[i / 2 - 1], 1);
}

static void take_chunks(void *next) {
    for (long from, to; ((Next *)next)(&from, &to);) tally_chunk(from, to);
    GOMP_loop_end_nowait();
}

static void finish_loop(Next *next) {
    take_chunks(next);
    GOMP_parallel_end();
    CHECK_ONCE(tallies, TRIPS);
}

static void start_static_loop(void *unused) {
    (void)unused;
    long from, to;
    if (!GOMP_loop_static_start(2L * TRIPS, 0, -2, 0, &from, &to)) {
        GOMP_loop_end_nowait();
        return;
    }
    tally_chunk(from, to);
    take_chunks(GOMP_loop_static_next);
}

static void take_sections(void *unused) {
    (void)unused;
    for (unsigned section = GOMP_sections_next(); section; section = GOMP_sections_next()) ADD(tallies[section - 1], 1);
    GOMP_sections_end_nowait();
}

static void loops_and_sections(unsigned size) {
    GOMP_parallel_loop_static_start(take_chunks, GOMP_loop_static_next, size, 2L * TRIPS, 0, -2, 3);
    finish_loop(GOMP_loop_static_next);
    GOMP_parallel_loop_dynamic_start(take_chunks, GOMP_loop_dynamic_next, size, 2L * TRIPS, 0, -2, 3);
    finish_loop(GOMP_loop_dynamic_next);
    GOMP_parallel_loop_guided_start(take_chunks, GOMP_loop_guided_next, size, 2L * TRIPS, 0, -2, 1);
    finish_loop(GOMP_loop_guided_next);
    GOMP_parallel_loop_runtime_start(take_chunks, GOMP_loop_runtime_next, size, 2L * TRIPS, 0, -2);
    finish_loop(GOMP_loop_runtime_next);

    GOMP_parallel_loop_static(take_chunks, GOMP_loop_static_next, size, 2L * TRIPS, 0, -2, 0, 0);
    CHECK_ONCE(tallies, TRIPS);
    start_and_end(start_static_loop, NULL, size);
    CHECK_ONCE(tallies, TRIPS);

    GOMP_parallel_sections_start(take_sections, NULL, size, 7);
    take_sections(NULL);
    GOMP_parallel_end();
    CHECK_ONCE(tallies, 7);
}

int main(void) {
    omp_set_num_threads(3);
    for (unsigned size = 0; size <= 5; size++) {
        int members = size ? (int)size : 3, count = 0;
        omp_set_max_active_levels(2);
        start_and_end(count_and_defer, &count, size);
        CHECK_EQ(count, members);
        start_and_end(nest, &count, size);
        CHECK_EQ(count, 3 * members);
        loops_and_sections(size);
        CHECK_EQ(omp_get_level(), 0);
    }
}
