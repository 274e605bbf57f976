// OpenMP 5.1's dependences: inoutset, omp_all_memory, and taskwait with nowait.
//@ only: gcc>=13 llvm
//@ flags(clang<17): -fopenmp-version=51
#include "work.h"

static void sets(bool side_by_side) {
    int value = 0, arrived = 0, read = 0;
#pragma omp task depend(out : value) shared(value)
    add_slowly(&value);
    for (int n = 0; n < 2; n++) {
#pragma omp task depend(inoutset : value) shared(value, arrived)
        {
            CHECK(LOAD(value) >= 1);
            if (side_by_side) meet(&arrived, 2);
            ADD(value, 1);
        }
    }
    for (int n = 0; n < 3; n++) {
#pragma omp task depend(in : value) shared(value, read)
        {
            sleep_us(100);
            CHECK_EQ(LOAD(value), 3);
            ADD(read, 1);
        }
    }
#pragma omp task depend(inoutset : value) shared(read)
    CHECK_EQ(LOAD(read), 3);
#pragma omp taskwait
}

static void all_memory(void) {
    int cells[10] = {0}, unnamed = 0;
    for (int round = 0; round < 5; round++) {
        for (int n = 0; n < LENGTH(cells); n++) {
#pragma omp task depend(in : cells[n]) shared(cells, unnamed)
            {
                CHECK_EQ(LOAD(unnamed), 2 * round);
                add_slowly(&cells[n]);
            }
        }
#pragma omp task depend(inout : omp_all_memory) shared(cells, unnamed)
        {
            CHECK_ONCE(cells, LENGTH(cells));
            add_slowly(&unnamed);
        }
#pragma omp task depend(out : omp_all_memory) depend(in : cells[0]) shared(unnamed) if (round % 2)
        CHECK_EQ(ADD(unnamed, 1), 2 * round + 1);
    }
#pragma omp taskwait
}

static void taskwait_as_a_link(void) {
    int first = 0, second = 0;
#pragma omp task depend(out : first) shared(first)
    add_slowly(&first);
#pragma omp taskwait depend(in : first) depend(out : second) nowait
#pragma omp task depend(in : second) shared(first, second)
    CHECK_EQ(LOAD(first), 1 + second);
#pragma omp taskwait
}

int main(void) {
    for (int size = 1; size <= 4; size++) {
#pragma omp parallel num_threads(size)
#pragma omp single
        for (int round = 0; round < 10; round++) {
            sets(size > 1);
            all_memory();
            taskwait_as_a_link();
        }
    }
}
