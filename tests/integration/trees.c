// A user of OpenMP, built as a library and as a program. It reports the file that serves its calls.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

const char *probe(void) {
    int members = 0;
#pragma omp parallel num_threads(3) reduction(+ : members)
    members += 1 << omp_get_thread_num();
    Dl_info runtime;
    if (members != 7 || !dladdr((void *)omp_get_thread_num, &runtime))
        abort();
    return realpath(runtime.dli_fname, NULL);
}

int main(void) { return puts(probe()) < 0; }
