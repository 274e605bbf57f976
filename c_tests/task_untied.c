// clang splits an untied task at each scheduling point, and each part queues the next while it is still running.
#include "work.h"

static void many_parts(int parts, int *finished) {
#pragma omp task untied
    {
        int done = 0;
        for (int part = 0; part < parts; part++) {
            CHECK_EQ(done++, part);
#pragma omp taskyield
        }
        ADD(*finished, 1);
    }
}

static void parts_with_children(int *finished) {
#pragma omp task untied depend(inout : *finished)
    {
        int children = 0;
        for (int n = 0; n < 10; n++) {
#pragma omp task shared(children) untied
            ADD(children, 1);
        }
#pragma omp taskwait
        CHECK_EQ(LOAD(children), 10);
        ADD(*finished, 1);
    }
}

static void run(void) {
    int finished = 0, chained = 0;
    // Enough parts to overflow the stack, if each ran inside the one before.
    many_parts(rounds(300000), &finished);
    for (int n = 0; n < 300; n++) many_parts(5, &finished);
    for (int n = 0; n < 20; n++) {
        parts_with_children(&chained);
        // A successor waits for the last part, not the first.
#pragma omp task depend(in : chained) shared(chained)
        CHECK_EQ(LOAD(chained), n + 1);
    }
#pragma omp taskwait
    CHECK_EQ(finished, 301);
}

int main(void) {
    run();
    for (int size = 1; size <= 3; size++) {
#pragma omp parallel num_threads(size)
#pragma omp single
        run();
    }
}
