// Under a real limit on address space, workers' stacks run out. The team shrinks, and grows when the limit goes.
//@ skip: peer valgrind qemu windows
//@ env: OMP_STACKSIZE=256M
//@ stderr-lines: 1
#include "process.h"
#include "work.h"

int main(void) {
    struct rlimit original, tight;
    getrlimit(RLIMIT_AS, &original);
    tight = original;
    tight.rlim_cur = (status_number(getpid(), "VmSize") + 900L * 1024) * 1024;
    REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0, "a limit on address space");
    for (int round = 0; round < 5; round++) {
        int size = exercise(8);
        CHECK(size >= 2 && size <= 4);
    }
    setrlimit(RLIMIT_AS, &original);
    WAIT_UNTIL(exercise(8) == 8);
}
