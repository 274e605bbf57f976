// num_threads(strict: n) must get n threads or give the clause's message.
//@ only: clang>=22
//@ flags: -fopenmp-version=60
//@ env: OMP_THREAD_LIMIT=6
//@ env: OMP_THREAD_LIMIT=6
//@ args: warning
//@ stderr: too few to go round
//@ env: OMP_THREAD_LIMIT=6
//@ args: fatal
//@ status: 1
//@ stderr: too few to go on
#include "work.h"

int main(int argc, char **argv) {
    int members = 0;
    if (argc == 1) {
#pragma omp parallel num_threads(strict : 6)
        ADD(members, 1);
    } else if (strcmp(argv[1], "warning") == 0) {
#pragma omp parallel num_threads(strict : 7) severity(warning) message("too few to go round")
        ADD(members, 1);
    } else {
#pragma omp parallel num_threads(strict : 7) severity(fatal) message("too few to go on")
        FAIL("the region ran");
    }
    CHECK_EQ(members, 6);
    CHECK_EQ(exercise(7), 6);
}
