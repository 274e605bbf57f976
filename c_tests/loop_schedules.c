// Every schedule runs each iteration once, for every integer width, direction and team size.
#include "work.h"

enum { MOST = 211 };
static int tallies[MOST];
static int trips, chunk, size;
// Hides the bounds, so that the compiler must call the entry points for the loop's own type.
static volatile int zero = 0;

static void tally(unsigned long long index) {
    CHECK(index < (unsigned)trips);
    ADD(tallies[index], 1);
}

// gcc passes a falling 32-bit unsigned loop's step as a large positive number, which makes the loop an empty one.
#define CAN_FALL(type) (IS_LLVM || !__builtin_types_compatible_p(type, unsigned))

#define BOTH_WAYS(type, ...)                                                                                           \
    {                                                                                                                  \
        type low = (type)(zero + 5), high = (type)(low + 3 * trips);                                                   \
        PRAGMA(omp parallel for num_threads(size) __VA_ARGS__)                                                         \
        for (type i = low; i < high; i += 3) tally((i - low) / 3);                                                     \
        CHECK_ONCE(tallies, trips);                                                                                    \
        if (CAN_FALL(type)) PRAGMA(omp parallel num_threads(size)) {                                                   \
            CHECK_EQ(omp_get_num_threads(), size);                                                                     \
            PRAGMA(omp for __VA_ARGS__)                                                                                \
            for (type i = high; i > low; i -= 3) tally((high - i) / 3);                                                \
            PRAGMA(omp single) CHECK_ONCE(tallies, trips);                                                             \
        }                                                                                                              \
    }

// With constant bounds gcc starts the region and the loop in one call.
#define COMBINED(...)                                                                                                  \
    if (trips == MOST) {                                                                                               \
        PRAGMA(omp parallel for num_threads(size) __VA_ARGS__)                                                         \
        for (int i = 0; i < MOST; i++) tally(i);                                                                       \
        CHECK_ONCE(tallies, MOST);                                                                                     \
    }

#define DEFINE(name, ...)                                                                                              \
    static void name(void) {                                                                                           \
        BOTH_WAYS(int, __VA_ARGS__)                                                                                    \
        BOTH_WAYS(unsigned, __VA_ARGS__)                                                                               \
        BOTH_WAYS(long, __VA_ARGS__)                                                                                   \
        BOTH_WAYS(unsigned long long, __VA_ARGS__)                                                                     \
        COMBINED(__VA_ARGS__)                                                                                          \
    }

DEFINE(plain_static, schedule(static))
DEFINE(chunked_static, schedule(static, chunk))
DEFINE(simd_static, schedule(simd : static, 4))
DEFINE(dynamic, schedule(dynamic, 3))
DEFINE(monotonic_dynamic, schedule(monotonic : dynamic, chunk))
DEFINE(guided, schedule(guided, 2))
DEFINE(monotonic_guided, schedule(monotonic : guided, chunk))
DEFINE(automatic, schedule(auto))
DEFINE(runtime, schedule(runtime))
DEFINE(monotonic_runtime, schedule(monotonic : runtime))
DEFINE(nonmonotonic_runtime, schedule(nonmonotonic : runtime))

static void narrow_types_and_pointers(void) {
#pragma omp parallel for schedule(runtime) num_threads(size)
    for (unsigned char i = 0; i < (unsigned char)trips; i++) tally(i);
    CHECK_ONCE(tallies, trips);
#pragma omp parallel for schedule(runtime) num_threads(size)
    for (short i = -1; i >= (short)-trips; i--) tally(-1 - i);
    CHECK_ONCE(tallies, trips);
#pragma omp parallel for schedule(runtime) num_threads(size)
    for (int *at = tallies; at != tallies + trips; at++) tally(at - tallies);
    CHECK_ONCE(tallies, trips);
}

int main(void) {
    void (*const loops[])(void) = {plain_static, chunked_static, simd_static, dynamic, monotonic_dynamic, guided,
                                   monotonic_guided, automatic, runtime, monotonic_runtime, nonmonotonic_runtime,
                                   narrow_types_and_pointers};
    const int trip_counts[] = {0, 1, 2, 7, 64, MOST}, sizes[] = {1, 2, 3, 9};
    int round = 0;
    for (int s = 0; s < LENGTH(sizes); s++)
        for (int t = 0; t < LENGTH(trip_counts); t++, round++) {
            size = sizes[s];
            trips = trip_counts[t];
            chunk = 1 + round % 5;
            for (int n = 0; n < LENGTH(loops); n++) {
                omp_set_schedule((omp_sched_t)(omp_sched_static + (round + s + n) % 4), chunk - 1);
                loops[n]();
            }
        }
}
