// When there is no memory for a task, it runs at once, after its dependences.
//@ skip: peer valgrind windows
//@ flags: -rdynamic
//@ stderr: memory for tasks has run out
#include "work.h"

#include <errno.h>

// These stand in for the C library's.
#ifdef __GLIBC__
void *libc_malloc(size_t) __asm__("__libc_malloc");
void *libc_calloc(size_t, size_t) __asm__("__libc_calloc");
void *libc_realloc(void *, size_t) __asm__("__libc_realloc");
void *libc_memalign(size_t, size_t) __asm__("__libc_memalign");
#else
#include <dlfcn.h>
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define libc_malloc NEXT(malloc)
#define libc_calloc NEXT(calloc)
#define libc_realloc NEXT(realloc)
#define libc_memalign NEXT(aligned_alloc)
#endif

// Of every `period` requests, the first `failures` fail.
static int failures, period = 1, requests, refused;

static bool refuses(void) {
    bool refuse = ADD(requests, 1) % LOAD(period) < LOAD(failures);
    ADD(refused, refuse);
    return refuse;
}

void *malloc(size_t size) { return refuses() ? NULL : libc_malloc(size); }
void *calloc(size_t count, size_t size) { return refuses() ? NULL : libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return refuses() ? NULL : libc_realloc(block, size); }
void *aligned_alloc(size_t alignment, size_t size) { return refuses() ? NULL : libc_memalign(alignment, size); }
void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

enum { TASKS = 2000 };
static int tallies[TASKS];

static void produce(void) {
    struct {
        int values[700];
    } payload;
    int chain = 0;
    for (int n = 0; n < TASKS; n++) {
        payload.values[n % 700] = n;
#pragma omp task firstprivate(payload)
        ADD(tallies[payload.values[n % 700]], 1);
#pragma omp task depend(inout : chain) depend(out : tallies[n]) shared(chain)
        CHECK_EQ(chain++, n);
    }
#pragma omp taskwait
    CHECK_ONCE(tallies, TASKS);
    CHECK_EQ(chain, TASKS);
#pragma omp taskloop grainsize(1)
    for (int n = 0; n < TASKS; n++) ADD(tallies[n], 1);
    CHECK_ONCE(tallies, TASKS);
}

int main(void) {
    const int periods[] = {1, 2, 3, 7};
    for (int n = 0; n < LENGTH(periods); n++) {
        int arrived = 0;
#pragma omp parallel num_threads(3)
        {
            meet(&arrived, 3);
#pragma omp masked filter(n % 3)
            {
                STORE(period, periods[n]);
                STORE(failures, 1);
                produce();
                STORE(failures, 0);
            }
        }
    }
    CHECK(refused > 0);
}
