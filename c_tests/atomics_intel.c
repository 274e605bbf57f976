// Every typed __kmpc_atomic_* entry point gives what the same expression gives in C.
//@ link: monomp
//@ flags: -O0
// Clang's own convention for __float128 on Windows is not that of GCC or Intel.
//@ skip(windows): clang
// NOLINTBEGIN(bugprone-narrowing-conversions): each type gets the nearest value that it has.
#include "check.h"
#include <complex.h>
#include <float.h>

#ifdef __x86_64__
typedef __float128 quad;
typedef _Complex float __attribute__((mode(TC))) complex_quad;
#else
typedef long double quad;
typedef _Complex long double complex_quad;
#endif

#define EXPECT(name, condition) ((condition) ? (void)0 : FAIL("%s: %s is false", #name, #condition))
#define CALL(name, ...) __kmpc_atomic_##name(NULL, 0, &x, ##__VA_ARGS__)
#define DECLARE(result, name, T, ...) extern result __kmpc_atomic_##name(void *, int, T *, ##__VA_ARGS__)

// These run where x is the variable, and `first` and `operand` are its starting value and the other value.
#define UPDATE(name, T, R, expression)                                                                                 \
    {                                                                                                                  \
        DECLARE(void, name, T, R);                                                                                     \
        T x = first, expected = (T)(expression);                                                                       \
        CALL(name, operand);                                                                                           \
        EXPECT(name, x == expected);                                                                                   \
    }
#define RETURNED(name, T, R, expression)                                                                               \
    for (int wants_new = 0; wants_new < 2; wants_new++) {                                                              \
        DECLARE(T, name, T, R, int);                                                                                   \
        T x = first, expected = (T)(expression), captured = CALL(name, operand, wants_new);                            \
        EXPECT(name, x == expected && captured == (wants_new ? expected : first));                                     \
    }
#define BY_POINTER(name, T, R, expression)                                                                             \
    for (int wants_new = 0; wants_new < 2; wants_new++) {                                                              \
        DECLARE(void, name, T, R, T *, int);                                                                           \
        T x = first, expected = (T)(expression), captured = 0;                                                         \
        CALL(name, operand, &captured, wants_new);                                                                     \
        EXPECT(name, x == expected && captured == (wants_new ? expected : first));                                     \
    }
#define FORWARD(HOW, name, suffix, T, R, expression)                                                                   \
    UPDATE(name##suffix, T, R, expression) HOW(name##_cpt##suffix, T, R, expression)
#define BOTH_WAYS(HOW, name, suffix, T, R, op)                                                                         \
    FORWARD(HOW, name, suffix, T, R, x op operand)                                                                     \
    UPDATE(name##_rev##suffix, T, R, operand op x) HOW(name##_cpt_rev##suffix, T, R, operand op x)
#define ARITHMETIC(HOW, type, suffix, T, R)                                                                            \
    FORWARD(HOW, type##_add, suffix, T, R, x + operand)                                                                \
    FORWARD(HOW, type##_mul, suffix, T, R, x * operand)                                                                \
    BOTH_WAYS(HOW, type##_sub, suffix, T, R, -) BOTH_WAYS(HOW, type##_div, suffix, T, R, /)
#define SAME_TYPE(name, T, expression) FORWARD(RETURNED, name, , T, T, expression)
#define EXTREMES(type, T)                                                                                              \
    SAME_TYPE(type##_min, T, operand < x ? operand : x) SAME_TYPE(type##_max, T, operand > x ? operand : x)
#define READ_AND_WRITE(type, T)                                                                                        \
    UPDATE(type##_wr, T, T, operand) {                                                                                 \
        DECLARE(T, type##_rd, T);                                                                                      \
        T x = first;                                                                                                   \
        EXPECT(type##_rd, CALL(type##_rd) == first);                                                                   \
    }
#define SWAP(type, T)                                                                                                  \
    {                                                                                                                  \
        DECLARE(T, type##_swp, T, T);                                                                                  \
        T x = first;                                                                                                   \
        EXPECT(type##_swp, CALL(type##_swp, operand) == first && x == operand);                                        \
    }

#define INTEGER(type, T, U)                                                                                            \
    static void type##_arithmetic(T first, T operand) {                                                                \
        ARITHMETIC(RETURNED, type, , T, T) EXTREMES(type, T) READ_AND_WRITE(type, T) SWAP(type, T)                     \
    }                                                                                                                  \
    static void type##_logic(T first, T operand) {                                                                     \
        SAME_TYPE(type##_andb, T, x & operand) SAME_TYPE(type##_orb, T, x | operand)                                   \
        SAME_TYPE(type##_xor, T, x ^ operand) SAME_TYPE(type##_neqv, T, x ^ operand)                                   \
        SAME_TYPE(type##_eqv, T, ~(x ^ operand))                                                                       \
        SAME_TYPE(type##_andl, T, x && operand) SAME_TYPE(type##_orl, T, x || operand)                                 \
    }                                                                                                                  \
    static void type##_shifts(T first, T operand) {                                                                    \
        BOTH_WAYS(RETURNED, type##_shl, , T, T, <<) BOTH_WAYS(RETURNED, type##_shr, , T, T, >>)                        \
    }                                                                                                                  \
    static void type##_unsigned(U first, U operand) {                                                                  \
        BOTH_WAYS(RETURNED, type##u_div, , U, U, /)                                                                    \
    }                                                                                                                  \
    static void type##_with_double(T first, double operand) {                                                          \
        UPDATE(type##_mul_float8, T, double, x * operand) UPDATE(type##_div_float8, T, double, x / operand)            \
    }                                                                                                                  \
    static void type##_with_quad(T first, quad operand) { ARITHMETIC(RETURNED, type, _fp, T, quad) }                   \
    static void type##_unsigned_with_quad(U first, quad operand) { ARITHMETIC(RETURNED, type##u, _fp, U, quad) }       \
    static void type##_right_shift(U first, U operand) { FORWARD(RETURNED, type##u_shr, , U, U, x >> operand) }        \
    static void type##_reverse_shift(U first, U operand) {                                                             \
        UPDATE(type##u_shr_rev, U, U, operand >> x) RETURNED(type##u_shr_cpt_rev, U, U, operand >> x)                  \
    }                                                                                                                  \
    static void type(void) {                                                                                           \
        type##_arithmetic(-11, 3), type##_arithmetic(7, -17);                                                          \
        type##_logic(12, 10), type##_logic(0, -2), type##_logic(2, 0), type##_logic(0, 0);                             \
        type##_shifts(9, 2), type##_shifts(3, 12);                                                                     \
        type##_unsigned((U)-5, 3), type##_unsigned(3, (U)-5);                                                          \
        type##_right_shift((U)-5, 3), type##_reverse_shift(3, (U)-5);                                                  \
        type##_with_double(-21, 2.5), type##_with_quad(-21, 2.5), type##_unsigned_with_quad(7, 7.75);                  \
    }

INTEGER(fixed1, int8_t, uint8_t)
INTEGER(fixed2, int16_t, uint16_t)
INTEGER(fixed4, int32_t, uint32_t)
INTEGER(fixed8, int64_t, uint64_t)

#define REAL(type, T)                                                                                                  \
    static void type(T first, T operand) {                                                                             \
        ARITHMETIC(RETURNED, type, , T, T) EXTREMES(type, T) READ_AND_WRITE(type, T) SWAP(type, T)                     \
    }
#define REAL_WITH_QUAD(type, T)                                                                                        \
    REAL(type, T) static void type##_with_quad(T first, quad operand) { ARITHMETIC(RETURNED, type, _fp, T, quad) }
#define COMPLEX(type, T)                                                                                               \
    static void type(T first, T operand) { ARITHMETIC(RETURNED, type, , T, T) READ_AND_WRITE(type, T) SWAP(type, T) }
#define WIDER(type, suffix, T, R)                                                                                      \
    static void type##suffix(T first, R operand) {                                                                     \
        UPDATE(type##_add##suffix, T, R, x + operand) UPDATE(type##_sub##suffix, T, R, x - operand)                    \
        UPDATE(type##_mul##suffix, T, R, x * operand) UPDATE(type##_div##suffix, T, R, x / operand)                    \
    }

REAL_WITH_QUAD(float4, float)
REAL_WITH_QUAD(float8, double)
REAL_WITH_QUAD(float10, long double)
REAL(float16, quad)
COMPLEX(cmplx8, double complex)
COMPLEX(cmplx10, long double complex)
COMPLEX(cmplx16, complex_quad)
WIDER(float4, _float8, float, double)
WIDER(cmplx4, _cmplx8, float complex, double complex)

static void cmplx4(float complex first, float complex operand) {
    ARITHMETIC(BY_POINTER, cmplx4, , float complex, float complex) READ_AND_WRITE(cmplx4, float complex)
    DECLARE(void, cmplx4_swp, float complex, float complex, float complex *);
    float complex x = first, captured = 0;
    CALL(cmplx4_swp, operand, &captured);
    CHECK(x == operand && captured == first);
}

// Narrowing a _Quad to long double: ties, carries, subnormals and overflow.
static void rounding(void) {
    const long double starts[] = {1, 1 + LDBL_EPSILON, 2 - LDBL_EPSILON, -1, LDBL_MIN, LDBL_MIN / 4, LDBL_MAX};
    for (int index = 0; index < LENGTH(starts); index++) {
        for (int eighths = -9; eighths <= 9; eighths++) {
            long double first = starts[index];
            quad operand = 1 + (quad)LDBL_EPSILON * eighths / 8;
            UPDATE(float10_mul_fp, long double, quad, x * operand)
        }
    }
}

int main(void) {
    // libomp must have started before its atomics can take a lock.
    CHECK(omp_get_max_threads() > 0);
    fixed1(), fixed2(), fixed4(), fixed8();
    // No bit of a 64-bit integer is lost on the way through _Quad.
    fixed8_with_quad(INT64_MAX / 3, 2);
    uint64_t first = UINT64_MAX - 1;
    quad operand = 3;
    UPDATE(fixed8u_sub_fp, uint64_t, quad, x - operand)

    quad third = (quad)1 / 3;
    for (int sign = -1; sign <= 1; sign += 2) {
        float4(third, sign * 8), float8(third, sign * 7), float10(third, sign * 7), float16(third, sign * 7);
        float4_with_quad(sign * 7, third), float8_with_quad(sign * 7, third), float10_with_quad(sign * 7, third);
        float4_float8(sign * 7, third);
        // Every quotient of these is exact, whichever way it is computed.
        double complex one = 8 + sign * 8 * I, other = sign > 0 ? 2 - 2 * I : 4 * I;
        cmplx4(one, other), cmplx8(one, other), cmplx10(one, other), cmplx16(one, other), cmplx4_cmplx8(one, other);
    }
    rounding();
}
// NOLINTEND(bugprone-narrowing-conversions)
