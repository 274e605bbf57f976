// One compiler's constructs inside the other's region, and both compilers' calls meeting in one construct.
//@ plugin: other -DPLUGIN
#include "process.h"
#include "work.h"

enum { TRIPS = 60 };

struct Calls {
    void (*barrier)(void), (*loops)(int *tallies), (*ordered)(int *next, int turn), (*link)(int *chain, int place);
    void (*defer)(int *count), (*wait)(void), (*group)(const struct Calls *inside), (*copy)(void);
    void (*locked)(void *simple, void *nestable, int *count);
};

static void barrier(void) {
#pragma omp barrier
}

static void loops(int *tallies) {
#pragma omp for schedule(static, 2) nowait
    for (int i = 0; i < 20; i++) ADD(tallies[i], 1);
#pragma omp for schedule(dynamic) nowait
    for (int i = 20; i < TRIPS - 2; i++) ADD(tallies[i], 1);
#pragma omp single nowait
    ADD(tallies[TRIPS - 2], 1);
#pragma omp sections nowait
    { ADD(tallies[TRIPS - 1], 1); }
}

static void ordered(int *next, int turn) {
#pragma omp ordered
    CHECK_EQ((*next)++, turn);
}

static void add_link(int *chain, int place) {
#pragma omp task depend(inout : *chain)
    {
        CHECK_EQ(LOAD(*chain), place);
        add_slowly(chain);
    }
}

static void defer(int *count) {
#pragma omp task
    {
        sleep_us(100);
        ADD(*count, 1);
    }
}

static void wait_for_children(void) {
#pragma omp taskwait
}

static void group(const struct Calls *inside) {
    int count = 0;
#pragma omp taskgroup
    {
#pragma omp task shared(count)
        inside->defer(&count);
    }
    CHECK_EQ(LOAD(count), 1);
}

static void copy(void) {
    int value = 0;
#pragma omp single copyprivate(value)
    value = 17;
    CHECK_EQ(value, 17);
}

static void locked(void *simple, void *nestable, int *count) {
    omp_set_lock(simple);
    add_slowly(count);
    omp_unset_lock(simple);
    // The caller holds this one.
    CHECK_EQ(omp_test_nest_lock(nestable), 2);
    omp_unset_nest_lock(nestable);
}

const struct Calls calls = {barrier, loops, ordered, add_link, defer, wait_for_children, group, copy, locked};

#ifndef PLUGIN
static const struct Calls *theirs;

static const struct Calls *either(int n) { return n % 2 ? theirs : &calls; }

static void worksharing(int size) {
    int tallies[4][TRIPS] = {{0}}, next = 0, arrived = 0;
#pragma omp parallel num_threads(size)
    {
        for (int n = 0; n < LENGTH(tallies); n++) either(n)->loops(tallies[n]);
        ADD(arrived, 1);
        either(omp_get_thread_num())->barrier();
        CHECK_EQ(LOAD(arrived), size);
        theirs->copy();
#pragma omp for ordered schedule(dynamic, 2)
        for (int i = 0; i < TRIPS; i++) either(i / 3)->ordered(&next, i);
    }
    for (int n = 0; n < LENGTH(tallies); n++) CHECK_ONCE(tallies[n], TRIPS);
    CHECK_EQ(next, TRIPS);
}

static void tasks(int size) {
    int at_end = 0;
#pragma omp parallel num_threads(size)
    {
        int chain = 0;
        for (int n = 0; n < TRIPS; n++) either(n)->link(&chain, n);
        either(omp_get_thread_num())->wait();
        CHECK_EQ(chain, TRIPS);
        theirs->group(&calls);
        calls.group(theirs);
        theirs->defer(&at_end);
    }
    CHECK_EQ(at_end, size);
}

// The two omp.h files give the locks different sizes, so the bytes that follow each must stay as they are.
static void locks(int size) {
    omp_lock_t simple[4];
    omp_nest_lock_t nestable[4];
    int count = 0;
    memset(simple, 0xa5, sizeof simple);
    memset(nestable, 0xa5, sizeof nestable);
    omp_init_lock(simple);
    omp_init_nest_lock(nestable);
#pragma omp parallel for num_threads(size)
    for (int i = 0; i < TRIPS; i++) {
        omp_set_nest_lock(nestable);
        either(i)->locked(simple, nestable, &count);
        omp_unset_nest_lock(nestable);
    }
    CHECK_EQ(count, TRIPS);
    CHECK(memcmp(&simple[1], &simple[3], sizeof *simple) == 0);
    CHECK(memcmp(&nestable[1], &nestable[3], sizeof *nestable) == 0);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    theirs = &IN(open_plugin(argv[1]), calls);
    CHECK(theirs->barrier != calls.barrier);
    for (int size = 1; size <= 5; size++) {
        worksharing(size);
        tasks(size);
        locks(size);
    }
}
#endif
