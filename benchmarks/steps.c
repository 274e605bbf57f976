/* steps SECONDS even|ramp PARALLEL SERIAL
 *
 * Repeats a step: a parallel loop that holds PARALLEL units of work, then SERIAL units on one thread. A ramp's
 * iterations grow longer, and it has schedule(runtime). Prints the nanoseconds that a step takes, then its CPU time.
 */
#include "timing.h"
#include <omp.h>
#include <string.h>

__attribute__((noinline)) static void even(long units, int iterations) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < iterations; i++) compute(units / iterations);
}

__attribute__((noinline)) static void ramp(long units, int iterations) {
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < iterations; i++) compute(units / iterations * 2 * i / iterations);
}

int main(int argc, char **argv) {
    require(argc == 5, "usage: steps SECONDS even|ramp PARALLEL SERIAL");
    int is_ramp = strcmp(argv[2], "ramp") == 0, iterations = omp_get_num_procs() * (is_ramp ? 32 : 4);
    long parallel = atol(argv[3]), serial = atol(argv[4]);
    void (*loop)(long, int) = is_ramp ? ramp : even;
    loop(parallel, iterations);

    double steps = 0, start = now(), cpu = nanoseconds(CLOCK_PROCESS_CPUTIME_ID), end = start + 1e9 * atof(argv[1]);
    do {
        for (int i = 0; i < 16; i++) {
            loop(parallel, iterations);
            compute(serial);
            steps++;
        }
    } while (now() < end);
    printf("%f %f\n", (now() - start) / steps, (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / steps);
    return 0;
}
