// Stands for any library that uses OpenMP. It is built twice: by gcc for libgomp, and by clang for libomp.
#include "library.h"

static long sum(long count) {
    long total = 0;
#pragma omp parallel for num_threads(4) reduction(+ : total)
    for (long n = 1; n <= count; n++) total += n;
    return total;
}

static int on_each_thread(int (*callback)(void)) {
    int total = 0;
#pragma omp parallel num_threads(4) reduction(+ : total)
    total += callback();
    return total;
}

static int one(void) { return 1; }

static int team_size(void) { return on_each_thread(one); }

const struct Library library = {sum, on_each_thread, team_size};
