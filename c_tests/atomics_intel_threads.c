// Intel's atomics lose no update beside each other, inline atomics and GCC's lock; and the ones that know only a size.
//@ link: monomp
#include "check.h"
#include <complex.h>
#include <math.h>

typedef void combine(void *result, void *left, void *right);
void __kmpc_atomic_fixed4_add(void *, int, int32_t *, int32_t);
void __kmpc_atomic_fixed8_add(void *, int, void *, int64_t);
int64_t __kmpc_atomic_fixed8_add_cpt(void *, int, int64_t *, int64_t, int);
void __kmpc_atomic_float4_add(void *, int, float *, float);
void __kmpc_atomic_float8_add(void *, int, double *, double);
void __kmpc_atomic_float8_max(void *, int, double *, double);
double __kmpc_atomic_float8_rd(void *, int, const double *);
void __kmpc_atomic_float10_add(void *, int, long double *, long double);
void __kmpc_atomic_cmplx8_add(void *, int, double complex *, double complex);
void __kmpc_atomic_cmplx8_div(void *, int, double complex *, double complex);
void __kmpc_atomic_2(void *, int, void *, void *, combine *);
void __kmpc_atomic_16(void *, int, void *, void *, combine *);
void __kmpc_atomic_start(void), __kmpc_atomic_end(void), GOMP_atomic_start(void), GOMP_atomic_end(void);
void __kmpc___atomic_load_n(size_t, void *, void *, int);
void __kmpc___atomic_store_n(size_t, void *, void *, int);
bool __kmpc___atomic_compare_exchange_n(size_t, void *, void *, void *, bool, int, int);

static void add_shorts(void *result, void *left, void *right) {
    *(uint16_t *)result = *(uint16_t *)left + *(int *)right;
}

static void add_complex(void *result, void *left, void *right) {
    *(double complex *)result = *(double complex *)left + *(double complex *)right;
}

static void no_update_is_lost(void) {
    enum { THREADS = 4 };
    const int steps = rounds(20000), total = THREADS * steps;
    int32_t word = 0;
    int64_t ticket = 0, tickets = 0, unaligned_sum, triple[3] = {0};
    _Alignas(8) char bytes[16] = {0};
    uint16_t small = 0;
    float single = 0;
    double real = 0, highest = 0;
    long double wide = 0;
    double complex pair = 0, unit = I;
#pragma omp parallel num_threads(THREADS) reduction(+ : tickets)
    for (int step = 0, one = 1; step < steps; step++) {
        __kmpc_atomic_fixed4_add(NULL, 0, &word, 1);
        ADD(word, 1);
        tickets += __kmpc_atomic_fixed8_add_cpt(NULL, 0, &ticket, 1, 1);
        __kmpc_atomic_fixed8_add(NULL, 0, bytes + 3, 1);
        __kmpc_atomic_float4_add(NULL, 0, &single, 1);
        __kmpc_atomic_float8_add(NULL, 0, &real, 0.5);
#pragma omp atomic
        real += 0.5;
        __kmpc_atomic_float8_max(NULL, 0, &highest, step * THREADS + omp_get_thread_num());
        __kmpc_atomic_2(NULL, 0, &small, &one, add_shorts);
        __kmpc_atomic_cmplx8_add(NULL, 0, &pair, 1);
        __kmpc_atomic_16(NULL, 0, &pair, &unit, add_complex);
        __kmpc_atomic_float10_add(NULL, 0, &wide, 1);
        GOMP_atomic_start(), wide++, GOMP_atomic_end();
        __kmpc_atomic_start(), wide++, __kmpc_atomic_end();
        int64_t seen[3], next[3];
        __kmpc___atomic_load_n(sizeof triple, triple, seen, __ATOMIC_RELAXED);
        do {
            CHECK(seen[0] == seen[2]);
            next[0] = next[1] = next[2] = seen[0] + 1;
        } while (!__kmpc___atomic_compare_exchange_n(sizeof triple, triple, seen, next, false, 0, 0));
    }
    memcpy(&unaligned_sum, bytes + 3, sizeof unaligned_sum);
    CHECK_EQ(word, 2 * total);
    CHECK_EQ(tickets, (int64_t)total * (total + 1) / 2);
    CHECK_EQ(unaligned_sum, total);
    CHECK_EQ(small, (uint16_t)total);
    CHECK_EQ(triple[1], total);
    CHECK(single == total && real == total && highest == total - 1 && wide == 3 * total && pair == total + total * I);
}

#define COMPARE_AND_SWAP(size, T)                                                                                      \
    {                                                                                                                  \
        extern bool __kmpc_atomic_bool_##size##_cas(void *, int, T *, T, T);                                           \
        extern bool __kmpc_atomic_bool_##size##_cas_cpt(void *, int, T *, T, T, T *);                                  \
        extern T __kmpc_atomic_val_##size##_cas(void *, int, T *, T, T);                                               \
        extern T __kmpc_atomic_val_##size##_cas_cpt(void *, int, T *, T, T, T *);                                      \
        T x = -1, captured = 0, other = 9;                                                                             \
        CHECK(!__kmpc_atomic_bool_##size##_cas(NULL, 0, &x, 1, 2) && x == -1);                                         \
        CHECK(__kmpc_atomic_bool_##size##_cas(NULL, 0, &x, -1, 2) && x == 2);                                          \
        CHECK(__kmpc_atomic_val_##size##_cas(NULL, 0, &x, 1, 3) == 2 && x == 2);                                       \
        CHECK(__kmpc_atomic_val_##size##_cas(NULL, 0, &x, 2, 3) == 2 && x == 3);                                       \
        CHECK(__kmpc_atomic_bool_##size##_cas_cpt(NULL, 0, &x, 3, 4, &captured) && x == 4 && captured == 0);           \
        CHECK(!__kmpc_atomic_bool_##size##_cas_cpt(NULL, 0, &x, 3, 5, &captured) && x == 4 && captured == 4);          \
        CHECK(__kmpc_atomic_val_##size##_cas_cpt(NULL, 0, &x, 4, 6, &captured) == 4 && x == 6 && captured == 6);       \
        CHECK(__kmpc_atomic_val_##size##_cas_cpt(NULL, 0, &x, 4, 7, &captured) == 6 && x == 6 && captured == 6);       \
        CHECK(!__kmpc___atomic_compare_exchange_n(size, &x, &other, &captured, false, 0, 0) && other == 6);            \
        captured = -8;                                                                                                 \
        CHECK(__kmpc___atomic_compare_exchange_n(size, &x, &other, &captured, false, 0, 0) && x == -8);                \
        __kmpc___atomic_store_n(size, &x, &other, 0), __kmpc___atomic_load_n(size, &x, &captured, 0);                  \
        CHECK(x == 6 && captured == 6);                                                                                \
    }

static void unusual_values(void) {
    static const double constant = 2.5;
    CHECK(__kmpc_atomic_float8_rd(NULL, 0, &constant) == 2.5);
    double x = 1;
    __kmpc_atomic_float8_max(NULL, 0, &x, NAN);
    CHECK(x == 1);
    double complex z = 1e300 + 1e300 * I;
    __kmpc_atomic_cmplx8_div(NULL, 0, &z, z);
    CHECK(z == 1);
    __kmpc_atomic_cmplx8_div(NULL, 0, &z, 0);
    CHECK(creal(z) == INFINITY);
}

int main(void) {
    no_update_is_lost();
    COMPARE_AND_SWAP(1, int8_t) COMPARE_AND_SWAP(2, int16_t) COMPARE_AND_SWAP(4, int32_t) COMPARE_AND_SWAP(8, int64_t)
    unusual_values();
}
