// Full teams run before main, and after it from every kind of destructor and handler.
// windows_exit.c has what happens there.
//@ skip: windows
//@ library: same -DLIBRARY
//@ stdout: the library's destructor ran last, after 9 regions
#include "process.h"
#include "work.h"

void run_region();

#ifdef LIBRARY
static int regions = 0;

void run_region() {
    CHECK_EQ(exercise(3), 3);
    ADD(regions, 1);
}

__attribute__((constructor)) static void at_load() { run_region(); }

__attribute__((destructor)) static void at_unload() {
    run_region();
    printf("the library's destructor ran last, after %d regions\n", regions);
}
#else
struct RunsRegions {
    RunsRegions() { run_region(); }
    ~RunsRegions() { run_region(); }
};

static RunsRegions global;

__attribute__((destructor)) static void at_end() { run_region(); }

static void *with_a_thread_local(void *unused) {
    thread_local RunsRegions local;
    return unused;
}

static bool main_has_returned = false;

// A worker that was ended at exit would destroy this after the objects that it might refer to.
struct LivesOnAWorker {
    ~LivesOnAWorker() { CHECK(!LOAD(main_has_returned)); }
};

int main() {
    atexit(run_region);
    on_threads(1, with_a_thread_local);
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() > 0) thread_local LivesOnAWorker local;
    run_region();
    STORE(main_has_returned, true);
}
#endif
