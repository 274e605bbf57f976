// A step's temporaries of a few hundred KB stay in the heap, as they do on libomp.
//@ skip: valgrind windows musl
#include "check.h"
#include <malloc.h>
#include <omp.h>

int main(void) {
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    CHECK_EQ(threads, 2);
    void *volatile blocks[8];
    for (int i = 0; i < 8; i++) blocks[i] = malloc(64 << 10);
    size_t peak = mallinfo2().arena;
    for (int i = 7; i >= 0; i--) free(blocks[i]);
    CHECK_EQ(mallinfo2().arena, peak);
}
