// Each of vcomp's loops runs every iteration once, in either direction and width, and tells who has the last.
//@ only: windows
//@ host: plain
//@ flags: -lvcomp140
//@ env:
//@ env: OMP_SCHEDULE=dynamic,3
#include "vcomp.h"
#include "work.h"

enum { MOST = 64, STEP = 3 };
static int tallies[MOST], next_in_order, final_chunks;

// The loop's bound lies just beyond its last iteration.
#define LOOPS(type, suffix)                                                                                            \
    static void run##suffix(type first, type begin, type end, type step) {                                             \
        for (type i = begin; step > 0 ? i <= end : i >= end; i += step) ADD(tallies[(i - first) / step], 1);           \
    }                                                                                                                  \
    static void check##suffix(int trips) {                                                                             \
        _vcomp_barrier();                                                                                              \
        if (omp_get_thread_num() == 0) CHECK_ONCE(tallies, trips);                                                     \
        if (omp_get_thread_num() == 0) CHECK_EQ(tallies[trips], 0);                                                    \
        _vcomp_barrier();                                                                                              \
    }                                                                                                                  \
    static void loops##suffix(const type *start, const int *trips, const int *sign) {                                  \
        const type first = *start, step = (type)*sign * STEP, last = first + (*trips - 1) * step + *sign;              \
        type begin, end, count, stride, last_chunk;                                                                    \
        _vcomp_for_static_simple_init##suffix(first, last, STEP, step > 0, &begin, &end);                              \
        run##suffix(first, begin, end, step);                                                                          \
        _vcomp_for_static_end();                                                                                       \
        check##suffix(*trips);                                                                                         \
        for (type chunk = 1; chunk < 100; chunk *= 4) {                                                                \
            _vcomp_for_static_init##suffix(first, last, STEP, chunk, &count, &begin, &end, &stride, &last_chunk);      \
            for (; count > 0; count--, begin += stride, end += stride)                                                 \
                run##suffix(first, begin, begin == last_chunk ? last : end, step);                                     \
            _vcomp_for_static_end();                                                                                   \
            check##suffix(*trips);                                                                                     \
        }                                                                                                              \
        const unsigned kinds[] = {STATIC, STATIC | CHUNKED, DYNAMIC | CHUNKED, GUIDED | CHUNKED, RUNTIME};             \
        for (int kind = 0; kind < LENGTH(kinds); kind++) {                                                             \
            _vcomp_for_dynamic_init##suffix(kinds[kind] | (step > 0 ? UP : 0), first, last, STEP, 2);                  \
            while (_vcomp_for_dynamic_next##suffix(&begin, &end)) {                                                    \
                run##suffix(first, begin, end, step);                                                                  \
                if (kinds[kind] & CHUNKED && end == last) ADD(final_chunks, 1);                                        \
            }                                                                                                          \
            check##suffix(*trips);                                                                                     \
        }                                                                                                              \
    }
LOOPS(int32_t, )
LOOPS(int64_t, _i8)

static void blocks_are_longest_first(void) {
    const int number = omp_get_thread_num(), begins[] = {-4, 0, 3}, ends[] = {-1, 2, 5};
    int begin, end;
    _vcomp_for_static_simple_init(-4, 5, 1, 1, &begin, &end);
    CHECK(begin == begins[number] && end == ends[number]);
    _vcomp_for_static_end();
    _vcomp_for_static_simple_init(0, -1, 1, 1, &begin, &end);
    CHECK(end < begin);
    _vcomp_for_static_end();
}

// For chunks of one iteration, the compiler may ask for neither of two values.
static void chunks_of_one(void) {
    int count, end, stride;
    _vcomp_for_static_init(0, 9, 1, 1, &count, NULL, &end, &stride, NULL);
    for (; count > 0; count--, end += stride) ADD(tallies[end], 1);
    _vcomp_for_static_end();
}

// Every third iteration has no ordered part.
static void ordered(const unsigned *kind) {
    int begin, end;
    _vcomp_for_dynamic_init(*kind | ORDERED | UP, 0, 29, 1, 2);
    while (_vcomp_for_dynamic_next(&begin, &end))
        for (int i = begin; i <= end; i++) {
            if (i % 3 != 0) {
                _vcomp_ordered_begin();
                CHECK_EQ(next_in_order++, i - i / 3 - 1);
                _vcomp_ordered_end();
            }
            _vcomp_ordered_loop_end();
        }
    _vcomp_barrier();
}

static void sections(void) {
    _vcomp_sections_init(7);
    for (int section; (section = _vcomp_sections_next()) != -1;) ADD(tallies[section], 1);
    _vcomp_barrier();
}

static void automatic(int begin, int bound, int first, int step, int inclusive, int *where) {
    for (int i = begin; (step > 0 ? i < bound : i > bound) || (inclusive && i == bound); i += step)
        ADD(where[(i - first) / step], 1);
}

int main(void) {
    const int counts[] = {1, 2, 7, 50};
    for (int size = 1; size <= 5; size += 2)
        for (int sign = -1; sign <= 1; sign += 2)
            for (int n = 0; n < LENGTH(counts); n++) {
                PARALLEL(size, 3, loops, &(int32_t){-20}, &counts[n], &sign);
                PARALLEL(size, 3, loops_i8, &(int64_t){(1LL << 40) - 20}, &counts[n], &sign);
                CHECK_EQ(__atomic_exchange_n(&final_chunks, 0, __ATOMIC_SEQ_CST), 2 * 3);
            }
    PARALLEL(3, 0, blocks_are_longest_first);
    PARALLEL(3, 0, chunks_of_one);
    CHECK_ONCE(tallies, 10);
    const unsigned kinds[] = {STATIC, STATIC | CHUNKED, DYNAMIC | CHUNKED, GUIDED | CHUNKED};
    for (int n = 0; n < LENGTH(kinds); n++) {
        next_in_order = 0;
        PARALLEL(3, 1, ordered, &kinds[n]);
        CHECK_EQ(next_in_order, 20);
    }
    PARALLEL(3, 0, sections);
    CHECK_ONCE(tallies, 7);
    sections();
    CHECK_ONCE(tallies, 7);

    for (int form = 0; form < 8; form++) {
        const int step = form & 1 ? -3 : 3, inclusive = form >> 1 & 1, trips = 20 + inclusive;
        C2VectParallel(5, 5 + 20 * step, step, inclusive, 3, form >> 2, (void *)automatic, 6, 5, step, inclusive,
                       tallies);
        CHECK_ONCE(tallies, trips);
        CHECK_EQ(tallies[trips], 0);
    }
}
