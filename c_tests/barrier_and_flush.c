// No thread passes a barrier early, and plain writes before it are seen after it.
//@ env:
//@ env: OMP_WAIT_POLICY=passive
#include "work.h"

static void barriers(int size, int count) {
    int phase[2][70] = {{0}};
#pragma omp parallel num_threads(size)
    for (int round = 1; round <= count; round++) {
        // Now and then, late enough for the others to fall asleep.
        if (round % 50 == 1 && round / 50 % size == omp_get_thread_num()) sleep_us(3000);
        phase[round % 2][omp_get_thread_num()] = round;
#pragma omp barrier
        for (int thread = 0; thread < size; thread++) CHECK_EQ(phase[round % 2][thread], round);
    }
}

// Dekker's pattern: with a flush between each thread's write and its read, at least one sees the other's.
static void flush_orders_a_write_before_a_read(void) {
    volatile int wrote[2] = {0, 0};
    int saw[2] = {0, 0};
#pragma omp parallel num_threads(2)
    for (int round = 1; round <= rounds(2000); round++) {
        int me = omp_get_thread_num();
        wrote[me] = round;
#pragma omp flush
        saw[me] = wrote[1 - me];
#pragma omp barrier
        CHECK(saw[0] == round || saw[1] == round);
#pragma omp barrier
    }
}

int main(void) {
#pragma omp barrier
    const int sizes[] = {1, 2, 3, 5, 16, 17, 66};
    for (int n = 0; n < LENGTH(sizes); n++) barriers(sizes[n], rounds(sizes[n] < 6 ? 600 : 60));
    flush_orders_a_write_before_a_read();
}
