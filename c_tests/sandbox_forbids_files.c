// A program that forbids itself to open files, and only then uses OpenMP, is not killed for the runtime's sake.
//@ skip: valgrind qemu windows
//@ env:
//@ env: OMP_DYNAMIC=true
//@ env: OMP_PLACES=cores
#include "sandbox.h"
#include "work.h"

static void *work(void *unused) {
    CHECK(default_size() >= 1 && omp_get_num_procs() >= 1);
    CHECK_EQ(exercise(3), 3);
    return unused;
}

static void in_child(void) { work(NULL); }

int main(void) {
    REQUIRE(!prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) || !prctl(PR_GET_SECCOMP), "a process that is not yet confined");
    forbid(SYS_openat);
    work(NULL);
    on_threads(1, work);
    CHECK_EQ(status_of(in_child), 0);
}
