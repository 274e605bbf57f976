// The routines that set and get one value each.
//@ flags: -Wno-deprecated-declarations
#include "work.h"

#include <limits.h>

static void check_schedule(unsigned kind, int chunk, int chunk_seen) {
    omp_sched_t got_kind;
    int got_chunk;
    omp_set_schedule((omp_sched_t)kind, chunk);
    omp_get_schedule(&got_kind, &got_chunk);
    CHECK_EQ((unsigned)got_kind, kind);
    CHECK_EQ(got_chunk, chunk_seen);
}

static void schedules(void) {
    check_schedule(omp_sched_static, 5, 5);
    check_schedule(omp_sched_static, 0, 0);
    check_schedule(omp_sched_static, -3, 0);
    check_schedule(omp_sched_dynamic, 0, 1);
    check_schedule(omp_sched_guided, -1, 1);
    check_schedule(omp_sched_guided, INT_MAX, INT_MAX);
    check_schedule(omp_sched_dynamic | 0x80000000U, 4, 4);
}

static void nesting(void) {
    CHECK(!omp_get_nested());
    omp_set_nested(1);
    CHECK(omp_get_nested());
    CHECK_EQ(omp_get_max_active_levels(), omp_get_supported_active_levels());
    omp_set_nested(0);
    CHECK_EQ(omp_get_max_active_levels(), 1);
    omp_set_max_active_levels(INT_MAX);
    CHECK_EQ(omp_get_max_active_levels(), omp_get_supported_active_levels());
}

static void time_passes(void) {
    double outer_start = now(), start = omp_get_wtime();
    sleep_us(20000);
    double passed = omp_get_wtime() - start;
    CHECK(passed > 0.019 && passed < now() - outer_start + 0.001);
    CHECK(omp_get_wtick() > 0 && omp_get_wtick() <= 0.01);
}

int main(void) {
    CHECK(omp_get_num_procs() >= 1);
    CHECK(omp_get_max_threads() <= omp_get_num_procs());
    CHECK_EQ(default_size(), omp_get_max_threads());
    CHECK(omp_get_thread_limit() >= 1024);
    CHECK(!omp_get_dynamic() && !omp_get_cancellation() && !omp_in_final());
    CHECK_EQ(omp_get_max_task_priority(), 0);
    CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_false);
    omp_set_dynamic(7);
    CHECK_EQ(omp_get_dynamic(), 1);
    schedules();
    nesting();
    time_passes();
}
