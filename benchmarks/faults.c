/* faults SECONDS SHAPE
 *
 * Repeats a step that has a fault which the profile should find, or the same step changed as the advice says. Prints
 * the nanoseconds that a step takes. As a library, it gives Python a region to call.
 */
#include "timing.h"
#include <omp.h>
#include <string.h>

enum { ITERATIONS = 100000, BLOCKS = 8, BLOCK = 1 << 21, PAGE = 4096 };

static volatile long sink;
static double fields[4][ITERATIONS];

void even(long units) {
#pragma omp parallel
    compute(units / omp_get_num_threads());
}

/* Its iterations are so short that schedule(dynamic) without a chunk would be slower than no change. */
static void fine_ramp(void) {
#pragma omp parallel for
    for (int i = 0; i < ITERATIONS; i++) compute(20L * i / ITERATIONS);
}

static void fine_ramp_followed(void) {
#pragma omp parallel for schedule(dynamic, 1 + ITERATIONS / (16 * omp_get_max_threads()))
    for (int i = 0; i < ITERATIONS; i++) compute(20L * i / ITERATIONS);
}

/* Healthy: short, even loops over the same arrays, as in a code on a mesh. */
static void mesh(void) {
    for (int field = 0; field < 4; field++) {
#pragma omp parallel for
        for (int i = 0; i < ITERATIONS; i++) fields[field][i] = 0.5 * fields[(field + 1) % 4][i] + 1;
    }
}

static long fibonacci(int n, int cutoff) {
    if (n < 2) return n;
    if (n < cutoff) return fibonacci(n - 1, cutoff) + fibonacci(n - 2, cutoff);
    long one, other;
#pragma omp task shared(one)
    one = fibonacci(n - 1, cutoff);
#pragma omp task shared(other)
    other = fibonacci(n - 2, cutoff);
#pragma omp taskwait
    return one + other;
}

static void grow_tree(int cutoff) {
#pragma omp parallel
#pragma omp single
    sink = fibonacci(24, cutoff);
}

static void tree(void) {
    grow_tree(0);
}

static void tree_followed(void) {
    grow_tree(16);
}

static void temporaries(void) {
    char *blocks[BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        require((blocks[block] = malloc(BLOCK)) != NULL, "malloc");
#pragma omp parallel for
        for (int at = 0; at < BLOCK; at += PAGE) memset(blocks[block] + at, at, PAGE);
    }
    for (int block = 0; block < BLOCKS; block++) free(blocks[block]);
}

#define ENTRY(name) {#name, name}
static const struct {
    const char *name;
    void (*step)(void);
} shapes[] = {ENTRY(fine_ramp), ENTRY(fine_ramp_followed), ENTRY(mesh),
              ENTRY(tree),      ENTRY(tree_followed),      ENTRY(temporaries)};

int main(int argc, char **argv) {
    void (*step)(void) = NULL;
    for (size_t i = 0; argc == 3 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[2], shapes[i].name) == 0) step = shapes[i].step;
    require(step != NULL, "usage: faults SECONDS SHAPE");
    step();
    double steps = 0, start = now(), end = start + 1e9 * atof(argv[1]);
    do {
        step();
        steps++;
    } while (now() < end);
    printf("%f\n", (now() - start) / steps);
    return 0;
}
