// Workers compute in the caller's floating-point mode, in nested teams and on other callers' workers too.
//@ skip: valgrind
//@ flags: -frounding-math
#include "process.h"
#include "work.h"

#include <fenv.h>
#include <float.h>

static void set_flushing(bool on) {
#if defined __x86_64__
    const unsigned bits = 0x8040;
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~bits) | (on ? bits : 0));
#else
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"((control & ~(1UL << 24)) | (uint64_t)on << 24));
#endif
}

struct Results {
    double up, down;
    long double wide;
    bool flushed;
};

static struct Results compute(void) {
    static volatile double one = 1, ten = 10, least = DBL_MIN;
    volatile double subnormal = least / ten;
    return (struct Results){one / ten, -one / ten, (long double)one / ten, subnormal == 0};
}

static void check_same(struct Results expected) {
    struct Results got = compute();
    CHECK(got.up == expected.up && got.down == expected.down && got.wide == expected.wide);
    CHECK_EQ(got.flushed, expected.flushed);
}

static void *in_each_mode(void *unused) {
    const int modes[] = {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD, FE_TOWARDZERO};
    omp_set_max_active_levels(2);
    for (int round = 0; round < 12; round++) {
        fesetround(modes[round % 4]);
        set_flushing(round % 3 == 0);
        struct Results expected = compute();
        CHECK_EQ(expected.flushed, round % 3 == 0);
#pragma omp parallel num_threads(2 + round % 3)
        {
            check_same(expected);
#pragma omp parallel num_threads(2)
            check_same(expected);
        }
    }
    return unused;
}

// What a worker did to its own mode in one region does not reach the next, although the caller's has not changed.
static void changes_inside_a_region(void) {
    fesetround(FE_TONEAREST);
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() > 0) fesetround(FE_UPWARD);
#pragma omp parallel num_threads(3)
    {
        CHECK_EQ(fegetround(), FE_TONEAREST);
        fesetround(FE_DOWNWARD);
    }
    // Each compiler's programs get what its own runtime does.
    CHECK_EQ(fegetround(), IS_LLVM ? FE_TONEAREST : FE_DOWNWARD);
}

int main(void) {
    on_threads(1, in_each_mode);
    in_each_mode(NULL);
    changes_inside_a_region();
}
