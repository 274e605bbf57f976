/* scaling task|dependent|chunk COUNT: prints the nanoseconds for each of COUNT operations in one region. */
#include "timing.h"
#include <string.h>

static void tasks(long count, char *done) {
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < count; i++) {
#pragma omp task
        done[i] = 1;
    }
}

/* Eight chains, and a new address for every task: the runtime's table of dependences must not slow as it fills. */
static void dependent_tasks(long count, char *done) {
    memset(done, 1, 8);
#pragma omp parallel
#pragma omp single
    for (long i = 8; i < count; i++) {
#pragma omp task depend(in : done[i - 8]) depend(out : done[i])
        done[i] = done[i - 8];
    }
}

static void chunks(long count, char *done) {
    long seen = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : seen)
    for (long i = 0; i < count; i++) seen++;
    memset(done, seen == count, count);
}

int main(int argc, char **argv) {
    require(argc == 3 && atol(argv[2]) >= 1000, "usage: scaling task|dependent|chunk COUNT, at least 1000");
    void (*run)(long, char *) = !strcmp(argv[1], "task") ? tasks : !strcmp(argv[1], "chunk") ? chunks : dependent_tasks;
    long count = atol(argv[2]);
    char *done = malloc(count);
    require(done != NULL, "malloc");
    run(1000, done);
    memset(done, 0, count);

    double start = now();
    run(count, done);
    printf("%f\n", (now() - start) / (double)count);
    require(!memchr(done, 0, count), "every operation ran");
    return 0;
}
