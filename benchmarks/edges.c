/* edges SECONDS lock|ordered|gap|uneven_gap|idle
 *
 * Repeats one case, and prints the mean nanoseconds that it gives.
 */
#include "timing.h"
#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 10000, GAP_NS = 5000000, IDLE_US = 20000, UNITS_PER_THREAD = 10000 };

static void small_region(void) {
#pragma omp parallel
    compute(UNITS_PER_THREAD);
}

/* Taking and releasing a lock that no other thread wants. */
static double lock(void) {
    omp_lock_t unshared;
    omp_init_lock(&unshared);
    double start = now();
    for (int i = 0; i < BATCH; i++) {
        omp_set_lock(&unshared);
        omp_unset_lock(&unshared);
    }
    double took = now() - start;
    omp_destroy_lock(&unshared);
    return took / BATCH;
}

/* One iteration of a loop whose ordered section passes from thread to thread. */
static double ordered(void) {
    int next = 0;
    double start = now();
#pragma omp parallel for ordered schedule(static, 1)
    for (int i = 0; i < BATCH; i++) {
#pragma omp ordered
        next += next == i;
    }
    require(next == BATCH, "the order of the iterations");
    return (now() - start) / BATCH;
}

/* A region that follows a long stretch on one thread, without that stretch. */
static double region_after(double gap_ns) {
    for (double end = now() + gap_ns; now() < end;) compute(100);
    double start = now();
    small_region();
    return now() - start;
}

static double gap(void) { return region_after(GAP_NS); }

/* Four lengths in turn, from 0.7 to 1.3 times the regular one. */
static double uneven_gap(void) {
    static int count;
    return region_after(GAP_NS * (0.7 + 0.2 * (count++ % 4)));
}

/* The CPU time, on all threads, of a region and the sleep that follows it. */
static double idle(void) {
    double start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    small_region();
    usleep(IDLE_US);
    return nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start;
}

static const struct {
    const char *name;
    double (*measure)(void);
} cases[] = {{"lock", lock}, {"ordered", ordered}, {"gap", gap}, {"uneven_gap", uneven_gap}, {"idle", idle}};

int main(int argc, char **argv) {
    double (*measure)(void) = NULL;
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[2], cases[i].name) == 0) measure = cases[i].measure;
    }
    require(measure != NULL, "usage: edges SECONDS lock|ordered|gap|uneven_gap|idle");
    small_region();
    measure();

    double total = 0, count = 0, end = now() + 1e9 * atof(argv[1]);
    do {
        total += measure();
        count++;
    } while (now() < end);
    printf("%f\n", total / count);
    return 0;
}
