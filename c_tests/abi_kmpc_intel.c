// The __kmpc_* entry points that Intel's compilers emit and clang does not. MKL is built on several of them.
//@ only: clang
#include "work.h"

typedef struct {
    int reserved, flags, more[2];
    const char *where;
} Site;
static Site site = {0, 2, {0, 0}, ";abi_kmpc_intel.c;main;1;1;;"};

// Declared under other names, so that they cannot clash with the compiler's own declarations.
#define ENTRY(result, name, ...) result name(Site *, ##__VA_ARGS__) __asm__("__kmpc_" #name)
ENTRY(void, begin, int);
ENTRY(void, end);
ENTRY(int, ok_to_fork);
ENTRY(int, in_parallel);
ENTRY(int, global_thread_num);
ENTRY(int, bound_thread_num);
ENTRY(int, bound_num_threads);
ENTRY(int, barrier_master, int);
ENTRY(void, end_barrier_master, int);
ENTRY(int, barrier_master_nowait, int);
ENTRY(void, init_lock, int, void **);
ENTRY(void, set_lock, int, void **);
ENTRY(int, test_lock, int, void **);
ENTRY(void, unset_lock, int, void **);
ENTRY(void, destroy_lock, int, void **);
ENTRY(void, init_nest_lock, int, void **);
ENTRY(void, set_nest_lock, int, void **);
ENTRY(int, test_nest_lock, int, void **);
ENTRY(void, unset_nest_lock, int, void **);
ENTRY(void, destroy_nest_lock, int, void **);
ENTRY(void *, copyprivate_light, int, void *);
ENTRY(void, dist_for_static_init_4, int, int, int *, int *, int *, int *, int *, int, int);
ENTRY(void, dist_dispatch_init_4, int, int, int *, int, int, int, int);
ENTRY(void, team_static_init_4, int, int *, int *, int *, int *, int, int);
ENTRY(int, dispatch_next_4, int, int *, int *, int *, int *);
ENTRY(void, dispatch_init_4, int, int, int, int, int, int);
ENTRY(void, for_static_init_4, int, int, int *, int *, int *, int *, int, int);
ENTRY(void, for_static_fini, int);

enum { SIZE = 4, TRIPS = 61, STATIC_CHUNKED = 33, STATIC = 34, DYNAMIC = 35 };
static int tallies[TRIPS];

static void barriers_with_a_master(int gtid) {
    static int arrived, stage;
    ADD(arrived, 1);
    if (barrier_master(&site, gtid)) {
        CHECK_EQ(LOAD(arrived), SIZE);
        sleep_us(2000);
        ADD(stage, 1);
        end_barrier_master(&site, gtid);
    }
    CHECK_EQ(LOAD(stage), 1);
    CHECK_EQ(barrier_master_nowait(&site, gtid), omp_get_thread_num() == 0);
}

static void locks(int gtid) {
    static void *simple, *nestable;
    static int count;
#pragma omp single
    {
        init_lock(&site, gtid, &simple);
        init_nest_lock(&site, gtid, &nestable);
    }
    for (int n = 0; n < 100; n++) {
        if (!test_lock(&site, gtid, &simple)) set_lock(&site, gtid, &simple);
        add_slowly(&count);
        unset_lock(&site, gtid, &simple);
        set_nest_lock(&site, gtid, &nestable);
        CHECK_EQ(test_nest_lock(&site, gtid, &nestable), 2);
        unset_nest_lock(&site, gtid, &nestable);
        unset_nest_lock(&site, gtid, &nestable);
    }
#pragma omp barrier
#pragma omp single
    {
        CHECK_EQ(count, 100 * SIZE);
        destroy_lock(&site, gtid, &simple);
        destroy_nest_lock(&site, gtid, &nestable);
    }
}

static void tally_between(int first, int last) {
    for (int i = first; i <= last; i++) ADD(tallies[i], 1);
}

static void distributed_static(void) {
    int gtid = global_thread_num(&site), is_last = 0, first = 0, last = TRIPS - 1, team_last = 0, stride = 1;
    dist_for_static_init_4(&site, gtid, STATIC, &is_last, &first, &last, &team_last, &stride, 1, 0);
    tally_between(first, last);
    CHECK_EQ(is_last != 0, first <= last && last == TRIPS - 1);
    for_static_fini(&site, gtid);
}

static void distributed_dynamic(void) {
    int gtid = global_thread_num(&site), is_last = 0;
    dist_dispatch_init_4(&site, gtid, DYNAMIC, &is_last, 0, TRIPS - 1, 1, 4);
    for (int first, last, stride; dispatch_next_4(&site, gtid, &is_last, &first, &last, &stride);)
        tally_between(first, last);
}

static void chunks_for_each_team(void) {
    int is_last = 0, first = 0, last = TRIPS - 1, stride = 1;
    team_static_init_4(&site, global_thread_num(&site), &is_last, &first, &last, &stride, 1, 5);
    CHECK_EQ(last - first + 1, 5);
    for (; first < TRIPS; first += stride, last += stride) tally_between(first, last < TRIPS ? last : TRIPS - 1);
}

// icx unrolls a chunk of constant size, so it would skip the rest of a longer one, even in a team of one.
static void chunks_are_never_longer(void) {
    int gtid = global_thread_num(&site), is_last = 0, first = 0, last = TRIPS - 1, stride = 1;
    for_static_init_4(&site, gtid, STATIC_CHUNKED, &is_last, &first, &last, &stride, 1, 2);
    CHECK_EQ(last - first + 1, 2);
    for_static_fini(&site, gtid);
    dispatch_init_4(&site, gtid, DYNAMIC, 0, TRIPS - 1, 1, 3);
    while (dispatch_next_4(&site, gtid, &is_last, &first, &last, &stride)) CHECK(last - first < 3);
}

static void check_league(void (*loop)(void), int size) {
#pragma omp teams num_teams(3)
#pragma omp parallel num_threads(size)
    loop();
    CHECK_ONCE(tallies, TRIPS);
}

int main(void) {
    begin(&site, 0);
    CHECK(ok_to_fork(&site) && !in_parallel(&site));
    int gtids[SIZE], own = global_thread_num(&site);
#pragma omp parallel num_threads(SIZE)
    {
        int gtid = global_thread_num(&site), me = omp_get_thread_num();
        gtids[me] = gtid;
        CHECK(in_parallel(&site) && bound_thread_num(&site) == me && bound_num_threads(&site) == SIZE);
        barriers_with_a_master(gtid);
        for (int other = 0; other < SIZE; other++) CHECK_EQ(gtids[other] == gtid, other == me);
        locks(gtid);
        CHECK(copyprivate_light(&site, gtid, me == 2 ? gtids : NULL) == gtids);
    }
    CHECK_EQ(gtids[0], own);
    check_league(distributed_static, 2);
    check_league(distributed_dynamic, 2);
    check_league(chunks_for_each_team, 1);
    chunks_are_never_longer();
#pragma omp parallel num_threads(1)
    chunks_are_never_longer();
    end(&site);
    CHECK_EQ(exercise(SIZE), SIZE);
}
