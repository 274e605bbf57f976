// flang passes an empty loop as the unsigned bounds 0 and -1, and runs `upper - lower + 1` iterations of what it gets.
//@ only: clang
#include "work.h"

enum { STATIC_CHUNKED = 33, STATIC = 34, DYNAMIC = 35, DISTRIBUTE = 92 };
static struct {
    int32_t fields[4];
    const char *source;
} at = {{0, 2}, ";;;0;0;;"};

#define TEST_WIDTH(suffix, type, step)                                                                                 \
    void __kmpc_for_static_init_##suffix(void *, int, int, int *, type *, type *, step *, step, step);                 \
    void __kmpc_dispatch_init_##suffix(void *, int, int, type, type, step, step);                                      \
    int __kmpc_dispatch_next_##suffix(void *, int, int *, type *, type *, step *);                                     \
    static void test_##suffix(void) {                                                                                  \
        const int kinds[] = {STATIC, STATIC_CHUNKED, DISTRIBUTE};                                                      \
        type lower, upper;                                                                                             \
        step stride;                                                                                                   \
        int last = 0;                                                                                                  \
        for (int n = 0; n < LENGTH(kinds); n++) {                                                                      \
            lower = 0, upper = (type)-1;                                                                               \
            __kmpc_for_static_init_##suffix(&at, 0, kinds[n], &last, &lower, &upper, &stride, 1, 4);                   \
            CHECK_EQ((type)(upper - lower + 1), 0);                                                                    \
            CHECK(!last);                                                                                              \
        }                                                                                                              \
        __kmpc_dispatch_init_##suffix(&at, 0, DYNAMIC, 0, (type)-1, 1, 1);                                             \
        CHECK(!__kmpc_dispatch_next_##suffix(&at, 0, &last, &lower, &upper, &stride));                                 \
    }
TEST_WIDTH(4u, uint32_t, int32_t)
TEST_WIDTH(8u, uint64_t, int64_t)

int main(void) {
    for (int size = 1; size <= 3; size++) {
#pragma omp parallel num_threads(size)
        {
            test_4u();
            test_8u();
        }
    }
}
