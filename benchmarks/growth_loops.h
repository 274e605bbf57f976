/* The loop shapes of growth.c. Each opens its own region, and calls `work` `count` times. */

#define LOOP(name, clauses)                                                                                            \
    static void name(long count) {                                                                                     \
        PRAGMA(omp parallel for clauses)                                                                               \
        for (long i = 0; i < count; i++) work();                                                                       \
    }
LOOP(static_blocks, schedule(static))
LOOP(static_chunks, schedule(static, 1))
LOOP(dynamic_monotonic, schedule(monotonic : dynamic))
LOOP(dynamic_nonmonotonic, schedule(nonmonotonic : dynamic))
LOOP(guided, schedule(guided))
LOOP(automatic, schedule(auto))
LOOP(runtime, schedule(runtime))

/* Otherwise one thread may run a short dynamic loop alone, and never hand a turn over. */
static void let_team_arrive(long iteration) {
    if (iteration == 0) usleep(30000);
}

#define ORDERED(name, clauses)                                                                                         \
    static void name(long count) {                                                                                     \
        PRAGMA(omp parallel for ordered clauses)                                                                       \
        for (long i = 0; i < count; i++) {                                                                             \
            let_team_arrive(i);                                                                                        \
            PRAGMA(omp ordered)                                                                                        \
            work();                                                                                                    \
        }                                                                                                              \
    }
ORDERED(ordered_static, schedule(static, 1))
ORDERED(ordered_dynamic, schedule(dynamic))
/* The team grows with the count, so a turn that wakes every thread shows. */
ORDERED(ordered_growing_team, schedule(static, 1) num_threads(1 + count / 200))

#define DOACROSS(name, clauses)                                                                                        \
    static void name(long count) {                                                                                     \
        PRAGMA(omp parallel for ordered(1) clauses)                                                                    \
        for (long i = 0; i < count; i++) {                                                                             \
            let_team_arrive(i);                                                                                        \
            PRAGMA(omp ordered depend(sink : i - 1))                                                                   \
            work();                                                                                                    \
            PRAGMA(omp ordered depend(source))                                                                         \
        }                                                                                                              \
    }
DOACROSS(doacross_static, schedule(static, 1))
DOACROSS(doacross_dynamic, schedule(dynamic))
DOACROSS(doacross_growing_team, schedule(static, 1) num_threads(1 + count / 200))

static void doacross_wavefront(long count) {
#pragma omp parallel for ordered(2) schedule(static, 1)
    for (long i = 0; i < count / 10; i++)
        for (long j = 0; j < 10; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            work();
#pragma omp ordered depend(source)
        }
}

static void loops_with_barriers(long count) {
#pragma omp parallel
    for (long round = 0; round < count / 10; round++) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 10; i++) work();
    }
}

/* Holds the last thread, outside the runtime, until the others have done all the work. */
static void hold_last_thread(long count) {
    while (omp_get_thread_num() == omp_get_num_threads() - 1 && work_done() < count) usleep(1000);
}

static void nowait_loops(long count) {
    for (long round = 0; round < count / 2; round++) {
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 2; i++) work();
    }
}

static void loops_run_ahead(long count) {
#pragma omp parallel
    {
        hold_last_thread(count);
        nowait_loops(count);
    }
}

static void singles_run_ahead(long count) {
#pragma omp parallel
    {
        hold_last_thread(count);
        for (long round = 0; round < count; round++) {
#pragma omp single nowait
            work();
        }
    }
}

static void cancelled_after_run_ahead(long count) {
#pragma omp parallel
    {
        hold_last_thread(count);
#pragma omp cancel parallel if (omp_get_thread_num() == omp_get_num_threads() - 1)
        nowait_loops(count);
#pragma omp barrier
    }
}
