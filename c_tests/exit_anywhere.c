// exit() on any thread ends the process with its status, after the handlers, wherever the other threads are.
//@ skip: windows
#include "process.h"
#include "work.h"

#include <sys/mman.h>

enum { STATUS = 23, SIZE = 4 };
static int *handled, leaver;

static void handler(void) {
    CHECK_EQ(exercise(1), 1);
    CHECK(exercise(2) >= 1);
    ADD(*handled, 1);
}

static void from_a_region(void) {
    int arrived = 0;
#pragma omp parallel num_threads(SIZE)
    {
        int role = (omp_get_thread_num() + leaver) % SIZE;
        if (role == 0) {
#pragma omp critical
            {
                meet(&arrived, SIZE);
                exit(STATUS);
            }
        }
        meet(&arrived, SIZE);
        if (role == 1) {
#pragma omp critical
            FAIL("the critical section was let go");
        }
        if (role == 2)
            for (;;) CHECK_EQ(exercise(1), 1);
    }
}

static void from_a_task(void) {
#pragma omp parallel num_threads(SIZE)
#pragma omp single
    for (int n = 0;; n++) {
#pragma omp task
        if (n == 100) exit(STATUS);
#pragma omp taskwait
    }
}

static int regions;

static void *run_for_ever(void *unused) {
    for (;; ADD(regions, 1)) CHECK_EQ(exercise(3), 3);
    return unused;
}

static void while_others_run_regions(void) {
    spawn(run_for_ever, NULL);
    WAIT_UNTIL(LOAD(regions) > leaver);
    exit(STATUS);
}

static void *outlive_main(void *unused) {
    sleep_us(5000);
    CHECK_EQ(exercise(3), 3);
    exit(STATUS);
    return unused;
}

static void after_the_main_thread_ended(void) {
    CHECK_EQ(exercise(3), 3);
    spawn(outlive_main, NULL);
    pthread_exit(NULL);
}

int main(void) {
    handled = mmap(NULL, sizeof *handled, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(handled != MAP_FAILED);
    atexit(handler);
    void (*const ways[])(void) = {from_a_region, from_a_task, while_others_run_regions, after_the_main_thread_ended};
    for (leaver = 0; leaver < SIZE; leaver++)
        for (int n = 0; n < LENGTH(ways); n++) {
            CHECK_EQ(status_of(ways[n]), STATUS);
            CHECK_ONCE(handled, 1);
        }
}
