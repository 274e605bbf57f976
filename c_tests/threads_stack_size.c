// A worker has no less stack than on either vendor's runtime, and threadprivate data takes none of it.
//@ skip: valgrind qemu windows
//@ env:
//@ env: OMP_STACKSIZE=3M
#include "work.h"

#include "settings_stack.h"

static char table[20 << 20];
#pragma omp threadprivate(table)

// glibc counts threadprivate data as part of the stack. musl does not, and has no default above 8 MB.
#ifdef __GLIBC__
enum { IS_GLIBC = 1 };
#else
enum { IS_GLIBC = 0 };
#endif

static void expect_megabytes(size_t least) {
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() != 0) {
        table[0]++;
        CHECK(stack_megabytes() >= least + IS_GLIBC * (sizeof table >> 20));
    }
}

static void set_limit(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = bytes;
    REQUIRE(setrlimit(RLIMIT_STACK, &limit) == 0, "no hard limit on the stack");
}

static void set_libc_default(size_t bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    CHECK_EQ(pthread_setattr_default_np(&attributes), 0);
}

static void unlimited(void) {
    set_limit(RLIM_INFINITY);
    expect_megabytes(64);
}

static void larger_default(void) {
    set_libc_default(100 << 20);
    expect_megabytes(100);
}

static void too_large_to_map(void) {
    set_limit((rlim_t)1 << 60);
    set_libc_default((size_t)1 << 60);
    expect_megabytes(64);
}

int main(void) {
    if (getenv("OMP_STACKSIZE")) {
        expect_megabytes(3);
        return 0;
    }
    CHECK_EQ(status_of(unlimited), 0);
    if (IS_GLIBC) CHECK_EQ(status_of(larger_default), 0);
    CHECK_EQ(status_of(too_large_to_map), 0);
}
