/* What the benchmark programs share. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double nanoseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

static inline double now(void) {
    return nanoseconds(CLOCK_MONOTONIC);
}

/* Arithmetic that touches no memory and cannot be optimised away. */
__attribute__((noinline, unused)) static void compute(long steps) {
    for (unsigned long value = 3; steps > 0; steps--) {
        value *= value | 1;
        __asm__ volatile("" : "+r"(value));
    }
}

static inline void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}
