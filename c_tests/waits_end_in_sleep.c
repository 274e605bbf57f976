// Every wait ends up asleep in the kernel, and stays so: none spins or polls for ever.
//@ skip: valgrind windows
//@ env:
//@ env: OMP_WAIT_POLICY=passive
#include "process.h"
#include "work.h"

static int ids[2];

static bool stays_asleep(int id) {
    char stat[512];
    long switches = status_number(id, "voluntary_ctxt_switches") + status_number(id, "nonvoluntary_ctxt_switches");
    sleep_us(30000);
    read_thread_file(id, "stat", stat, sizeof stat);
    return strstr(stat, ") S ") &&
           switches == status_number(id, "voluntary_ctxt_switches") + status_number(id, "nonvoluntary_ctxt_switches");
}

static void until_the_other_sleeps(void) { WAIT_UNTIL(stays_asleep(ids[thread_id() == ids[0]])); }

static void for_locks(bool holder) {
    static omp_lock_t lock;
    static int held;
    if (holder) {
        omp_init_lock(&lock);
        omp_set_lock(&lock);
#pragma omp critical
        {
            STORE(held, 1);
            until_the_other_sleeps();
        }
        WAIT_UNTIL(LOAD(held) == 2);
        until_the_other_sleeps();
    } else {
        WAIT_UNTIL(LOAD(held));
#pragma omp critical
        STORE(held, 2);
        omp_set_lock(&lock);
    }
    omp_unset_lock(&lock);
}

static void in_loops(void) {
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
        if (i == 0) until_the_other_sleeps();
    }
#pragma omp for ordered(1) schedule(static, 1)
    for (int i = 0; i < 2; i++) {
#pragma omp ordered depend(sink : i - 1)
        if (i == 0) until_the_other_sleeps();
#pragma omp ordered depend(source)
    }
    int copied = 0;
#pragma omp single copyprivate(copied)
    {
        until_the_other_sleeps();
        copied = 1;
    }
    CHECK(copied);
}

static void watch_from_a_task(int *started) {
#pragma omp task depend(out : *started)
    {
        STORE(*started, 1);
        until_the_other_sleeps();
    }
    WAIT_UNTIL(LOAD(*started));
}

static void for_tasks(void) {
    int started[3] = {0};
    watch_from_a_task(&started[0]);
#pragma omp taskwait
    watch_from_a_task(&started[1]);
#pragma omp taskwait depend(in : started[1])
#pragma omp taskgroup
    watch_from_a_task(&started[2]);
}

int main(void) {
#pragma omp parallel num_threads(2)
    {
        int me = omp_get_thread_num();
        ids[me] = thread_id();
#pragma omp barrier
        for_locks(me == 0);
#pragma omp barrier
        in_loops();
#pragma omp single
        for_tasks();
        for (int watcher = 0; watcher < 2; watcher++) {
            if (me == watcher) until_the_other_sleeps();
#pragma omp barrier
        }
        if (me == 1) until_the_other_sleeps();
    }
    // Between regions, also after a run of short gaps has taught the worker to spin for longer.
    for (int round = 0; round < rounds(300); round++) {
        CHECK_EQ(exercise(2), 2);
        sleep_us(100);
    }
    until_the_other_sleeps();
    // Regular serial stretches teach it to wake by itself. A region that is early, late or never comes must do no harm.
    for (int round = 0; round < 40; round++) {
        double end = omp_get_wtime() + (round % 8 == 7 ? round * 2e-4 : 4e-3);
        while (omp_get_wtime() < end) {}
        CHECK_EQ(exercise(2), 2);
    }
    until_the_other_sleeps();
}
