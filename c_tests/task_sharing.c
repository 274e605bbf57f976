// Idle threads really take tasks, wherever they are waiting and however long they have slept there.
//@ env:
//@ env: OMP_WAIT_POLICY=passive
#include "work.h"

enum { SIZE = 4 };

// These tasks can end only if each has a thread of its own.
static void need_whole_team(int *arrived, long delay) {
    sleep_us(delay);
    for (int n = 0; n < SIZE; n++) {
#pragma omp task
        meet(arrived, SIZE);
    }
}

static void from_each_kind_of_wait(int producer, long delay) {
    int at_barrier = 0, at_taskwait = 0, after_gate = 0, in_loop = 0, at_end = 0, gate = 0;
#pragma omp parallel num_threads(SIZE)
    {
        bool produces = omp_get_thread_num() == producer;
        if (produces) need_whole_team(&at_barrier, delay);
#pragma omp barrier
        if (produces) {
            need_whole_team(&at_taskwait, delay);
#pragma omp taskwait
#pragma omp task depend(out : gate)
            sleep_us(delay + gate);
            for (int n = 0; n < SIZE; n++) {
#pragma omp task depend(in : gate)
                meet(&after_gate, SIZE);
            }
#pragma omp taskwait
#pragma omp taskloop num_tasks(SIZE)
            for (int n = 0; n < SIZE; n++) meet(&in_loop, SIZE);
        }
#pragma omp barrier
        if (produces) need_whole_team(&at_end, delay);
    }
    CHECK(at_barrier == SIZE && at_taskwait == SIZE && after_gate == SIZE && in_loop == SIZE && at_end == SIZE);
}

// The producer never reaches a scheduling point, so someone else must run its only task.
static void while_the_producer_is_busy(int producer) {
    int ran = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == producer) {
        sleep_us(5000);
#pragma omp task
        STORE(ran, 1);
        WAIT_UNTIL(LOAD(ran));
    }
}

// taskwait waits for children, but not for their children.
static void taskwait_leaves_grandchildren(void) {
    int started = 0, passed = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
#pragma omp task
        {
#pragma omp task
            {
                STORE(started, 1);
                WAIT_UNTIL(LOAD(passed));
            }
            WAIT_UNTIL(LOAD(started));
        }
        WAIT_UNTIL(LOAD(started));
#pragma omp taskwait
        STORE(passed, 1);
    }
}

int main(void) {
    for (int round = 0; round < 2 * SIZE; round++) from_each_kind_of_wait(round % SIZE, round < SIZE ? 0 : 10000);
    while_the_producer_is_busy(0);
    while_the_producer_is_busy(1);
    taskwait_leaves_grandchildren();
}
