// Each of vcomp's atomic operations and reductions computes what C does, and loses no update.
//@ only: windows
//@ host: plain
//@ flags: -lvcomp140
#include "vcomp.h"

enum { TEAM = 4, ROUNDS = 20000 };

// The neighbour shows a store that is too wide.
#define EXPECT(call, type, before, after)                                                                              \
    do {                                                                                                               \
        type pair[2] = {(type)(before), 77};                                                                           \
        call;                                                                                                          \
        CHECK(pair[0] == (type)(after) && pair[1] == 77);                                                              \
    } while (0)
#define ATOMIC(name, type, before, op, operand)                                                                        \
    void _vcomp_atomic_##name(type *, type);                                                                           \
    EXPECT(_vcomp_atomic_##name(pair, operand), type, before, (type)(before)op operand);
#define REDUCE(suffix, type, code, op, part)                                                                           \
    EXPECT(_vcomp_reduction_##suffix((code) << 8, pair, part), type, 1, (type)1 op part);

#define NUMBER(suffix, type)                                                                                           \
    ATOMIC(add_##suffix, type, -90, +, 7)                                                                              \
    ATOMIC(sub_##suffix, type, -90, -, 7)                                                                              \
    ATOMIC(mul_##suffix, type, -9, *, 7)                                                                               \
    ATOMIC(div_##suffix, type, -90, /, 7)
#define REDUCTIONS(suffix, type)                                                                                       \
    void _vcomp_reduction_##suffix(unsigned, type *, type);                                                            \
    REDUCE(suffix, type, 0, +, 6)                                                                                      \
    REDUCE(suffix, type, 1, +, 6)                                                                                      \
    REDUCE(suffix, type, 2, *, 6)                                                                                      \
    REDUCE(suffix, type, 6, &&, 0)                                                                                     \
    REDUCE(suffix, type, 6, &&, 1)                                                                                     \
    REDUCE(suffix, type, 7, ||, 0)
#define BIT_REDUCTIONS(suffix, type)                                                                                   \
    REDUCTIONS(suffix, type)                                                                                           \
    REDUCE(suffix, type, 3, &, 6)                                                                                      \
    REDUCE(suffix, type, 4, |, 7)                                                                                      \
    REDUCE(suffix, type, 5, ^, 7)
#define INTEGERS(bytes, type)                                                                                          \
    static void integers_##bytes(void) {                                                                               \
        NUMBER(i##bytes, type)                                                                                         \
        ATOMIC(and_i##bytes, type, -90, &, 7)                                                                          \
        ATOMIC(or_i##bytes, type, -90, |, 7)                                                                           \
        ATOMIC(xor_i##bytes, type, -90, ^, 7)                                                                          \
        ATOMIC(shl_i##bytes, type, 9, <<, 3)                                                                           \
        ATOMIC(shr_i##bytes, type, -90, >>, 3)                                                                         \
        ATOMIC(div_ui##bytes, u##type, -90, /, 7)                                                                      \
        ATOMIC(shr_ui##bytes, u##type, -90, >>, 3)                                                                     \
        BIT_REDUCTIONS(i##bytes, type)                                                                                 \
        BIT_REDUCTIONS(u##bytes, u##type)                                                                              \
    }
INTEGERS(1, int8_t)
INTEGERS(2, int16_t)
INTEGERS(4, int32_t)
INTEGERS(8, int64_t)

static void reals(void) {
    NUMBER(r4, float)
    NUMBER(r8, double)
    REDUCTIONS(r4, float)
    REDUCTIONS(r8, double)
}

void _vcomp_atomic_add_r8(double *, double), _vcomp_reduction_r8(unsigned, double *, double);

static void contend(double *added, double *reduced) {
    for (int round = 0; round < ROUNDS; round++) _vcomp_atomic_add_r8(added, 0.5);
    _vcomp_reduction_r8(1 << 8, reduced, 0.25);
}

// The threads come in reverse, and the order of the additions decides the total.
static void in_order(double *total, int *next) {
    const double parts[] = {1e16, -1e16, 1};
    WAIT_UNTIL(LOAD(*next) == omp_get_thread_num());
    _vcomp_reduction_r8(1 << 8, total, parts[omp_get_thread_num()]);
    ADD(*next, -1);
}

int main(void) {
    integers_1();
    integers_2();
    integers_4();
    integers_8();
    reals();
    double added = 0, reduced = 0, total = 0;
    PARALLEL(3, 2, in_order, &total, &(int){2});
    CHECK(total == 1);
    PARALLEL(TEAM, 2, contend, &added, &reduced);
    CHECK(added == 0.5 * TEAM * ROUNDS && reduced == 0.25 * TEAM);
}
