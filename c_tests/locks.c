// Simple and nestable locks.
#include "process.h"
#include "work.h"

static omp_lock_t simple;
static omp_nest_lock_t nestable;
static int under_simple, under_nestable;

static void *contend(void *unused) {
    for (int n = 0; n < rounds(500); n++) {
        if (n % 4 || !omp_test_lock(&simple)) omp_set_lock(&simple);
        add_slowly(&under_simple);
        omp_unset_lock(&simple);

        omp_set_nest_lock(&nestable);
        omp_set_nest_lock(&nestable);
        omp_unset_nest_lock(&nestable);
        add_slowly(&under_nestable);
        omp_unset_nest_lock(&nestable);
    }
    return unused;
}

static void *find_both_taken(void *unused) {
    CHECK(!omp_test_lock(&simple));
    CHECK_EQ(omp_test_nest_lock(&nestable), 0);
    return unused;
}

static void held_locks_refuse_others(void) {
    CHECK(omp_test_lock(&simple));
    for (int depth = 1; depth <= 70000; depth++) CHECK_EQ(omp_test_nest_lock(&nestable), depth);
    // Thread 0 of another application thread is not the owner either.
    on_threads(1, find_both_taken);
    for (int depth = 70000; depth > 1; depth--) omp_unset_nest_lock(&nestable);
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() > 0) find_both_taken(NULL);
    omp_unset_nest_lock(&nestable);
    omp_unset_lock(&simple);
}

static void sleepers_are_all_woken(void) {
    int waiting = 0, served = 0;
#pragma omp parallel num_threads(6)
    {
        if (omp_get_thread_num() == 0) omp_set_lock(&simple);
        meet(&waiting, 6);
        if (omp_get_thread_num() == 0) sleep_us(50000);
        else omp_set_lock(&simple);
        add_slowly(&served);
        omp_unset_lock(&simple);
    }
    CHECK_EQ(served, 6);
}

static void neighbours_are_independent(void) {
    static omp_lock_t simples[1000];
    static omp_nest_lock_t nestables[LENGTH(simples)];
    memset(simples, 0xff, sizeof simples);
    memset(nestables, 0xff, sizeof nestables);
    for (int n = 0; n < LENGTH(simples); n++) {
        omp_init_lock(&simples[n]);
        omp_init_nest_lock(&nestables[n]);
        CHECK(omp_test_lock(&simples[n]) && omp_test_nest_lock(&nestables[n]) == 1);
    }
    for (int n = 0; n < LENGTH(simples); n++) {
        CHECK_EQ(omp_test_nest_lock(&nestables[n]), 2);
        omp_unset_lock(&simples[n]);
        omp_unset_nest_lock(&nestables[n]);
        omp_unset_nest_lock(&nestables[n]);
        omp_destroy_lock(&simples[n]);
        omp_destroy_nest_lock(&nestables[n]);
    }
}

int main(void) {
    omp_init_lock(&simple);
    omp_init_nest_lock(&nestable);
    held_locks_refuse_others();
    pthread_t outsider = spawn(contend, NULL);
#pragma omp parallel num_threads(4)
    contend(NULL);
    join(outsider);
    CHECK_EQ(under_simple, 5 * rounds(500));
    CHECK_EQ(under_nestable, 5 * rounds(500));
    sleepers_are_all_woken();
    neighbours_are_independent();
    omp_destroy_lock(&simple);
    omp_destroy_nest_lock(&nestable);
}
