// One thread runs thousands of nowait constructs before the rest of its team reaches the first.
#include "work.h"

enum { CONSTRUCTS = 3000, ITEMS = 8 };
static int tallies[CONSTRUCTS * ITEMS];

static void run_constructs(int count) {
    for (int n = 0; n < count; n++) {
        int *items = &tallies[n * ITEMS];
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 3; i++) ADD(items[i], 1);
#pragma omp for schedule(guided) nowait
        for (int i = 3; i < 5; i++) ADD(items[i], 1);
#pragma omp single nowait
        ADD(items[5], 1);
#pragma omp sections nowait
        {
#pragma omp section
            ADD(items[6], 1);
#pragma omp section
            ADD(items[7], 1);
        }
    }
}

int main(void) {
    const int counts[] = {1, 9, rounds(CONSTRUCTS), 40, rounds(CONSTRUCTS)};
    for (int round = 0; round < LENGTH(counts); round++) {
        int finished = 0, size = 2 + round % 3;
#pragma omp parallel num_threads(size)
        {
            // One at a time, starting with a different thread in each round.
            WAIT_UNTIL(LOAD(finished) == (omp_get_thread_num() + round) % size);
            run_constructs(counts[round]);
            ADD(finished, 1);
        }
        CHECK_ONCE(tallies, counts[round] * ITEMS);
#pragma omp parallel num_threads(size)
        run_constructs(counts[round]);
        CHECK_ONCE(tallies, counts[round] * ITEMS);
    }
}
