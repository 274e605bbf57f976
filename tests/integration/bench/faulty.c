/* A runtime that is libgomp but for one fault, which FAULT names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int has(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

static int nests;

/* Before GCC 11, libgomp nests only once this is called, whatever the number of levels allowed. */
void omp_set_nested(int on) {
    nests = on;
}

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags) {
    static int greeted;
    if (!greeted++) fputs("a banner with no end of line", stdout), fflush(stdout);
    int is_serial = has("wrong") || (has("old") && !nests && omp_in_parallel());
    REAL(GOMP_parallel)(body, data, is_serial ? 1 : threads, flags);
}

int omp_get_thread_num(void) {
    return REAL(omp_get_thread_num)();
}

void GOMP_barrier(void) {
    if (has("crash")) raise(SIGSEGV);
    while (has("hang")) pause();
    REAL(GOMP_barrier)();
}
