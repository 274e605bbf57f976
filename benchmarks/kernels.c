/* kernels NAME SECONDS: prints the median nanoseconds that a small algorithm takes, and a checksum of its result.
   Without arguments it prints the names. */
#include "timing.h"
#include <omp.h>
#include <string.h>

enum { MOST_RUNS = 4096, FEWEST_RUNS = 3 };

static unsigned scramble(unsigned value) {
    value = (value ^ value >> 16) * 0x45d9f3bu + 1;
    value = (value ^ value >> 16) * 0x45d9f3bu;
    return value ^ value >> 16;
}

#include "kernels_loops.h"
#include "kernels_tasks.h"

struct kernel {
    const char *name;
    long (*run)(void);
    int opens_region;
};

#define TASK_KERNEL(name) {#name, name, 0}
#define LOOP_KERNEL(name) {#name, name, 1}

static const struct kernel kernels[] = {
    TASK_KERNEL(fibonacci),
    TASK_KERNEL(fibonacci_if),
    TASK_KERNEL(fibonacci_final),
    TASK_KERNEL(queens),
    TASK_KERNEL(merge_sort),
    TASK_KERNEL(quicksort),
    TASK_KERNEL(unbalanced_tree),
    TASK_KERNEL(list_walk),
    TASK_KERNEL(sparse_blocks),
    TASK_KERNEL(tile_dependences),
    TASK_KERNEL(tile_priorities),
    TASK_KERNEL(stencil_dependences),
    TASK_KERNEL(pipeline),
    TASK_KERNEL(task_reduction),
    TASK_KERNEL(taskloop_steps),
    LOOP_KERNEL(tasks_from_loop),
    LOOP_KERNEL(conjugate_gradient),
    LOOP_KERNEL(multigrid),
    LOOP_KERNEL(gauss_seidel),
    LOOP_KERNEL(shortest_paths),
    LOOP_KERNEL(breadth_first),
    LOOP_KERNEL(elimination),
    LOOP_KERNEL(row_updates),
    LOOP_KERNEL(mandelbrot),
    LOOP_KERNEL(histogram),
    LOOP_KERNEL(hash_table),
    LOOP_KERNEL(ordered_output),
    LOOP_KERNEL(nested_calls),
};

static long run_kernel(const struct kernel *kernel) {
    if (kernel->opens_region) return kernel->run();
    long checksum = 0;
#pragma omp parallel
#pragma omp single
    checksum = kernel->run();
    return checksum;
}

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

int main(int argc, char **argv) {
    const struct kernel *chosen = NULL;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (argc == 1) puts(kernels[i].name);
        else if (strcmp(argv[1], kernels[i].name) == 0) chosen = &kernels[i];
    }
    if (argc == 1) return 0;
    require(argc == 3 && chosen, "usage: kernels [NAME SECONDS]");

    static double times[MOST_RUNS];
    long checksum = run_kernel(chosen);
    size_t runs = 0;
    for (double end = now() + 1e9 * atof(argv[2]); runs < FEWEST_RUNS || (runs < MOST_RUNS && now() < end); runs++) {
        double start = now();
        require(run_kernel(chosen) == checksum, "every run has the same result");
        times[runs] = now() - start;
    }
    qsort(times, runs, sizeof *times, ascending);
    printf("%.0f %ld\n", times[runs / 2], checksum % 1000000007);
}
