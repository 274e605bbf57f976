// Integrates 4 / (1 + x^2) from 0 to 1, and says which OpenMP runtime did the work.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const int steps = 1000000;
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < steps; i++) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }

    Dl_info runtime;
    if (!dladdr(dlsym(RTLD_DEFAULT, "omp_get_max_threads"), &runtime))
        return 1;
    char *file = realpath(runtime.dli_fname, NULL);
    printf("pi = %.6f on %d threads of %s\n", sum / steps, omp_get_max_threads(), file ? file : runtime.dli_fname);
    free(file);
    return 0;
}
