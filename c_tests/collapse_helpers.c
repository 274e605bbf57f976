// The collapse helpers, against the same nests run in sequence.
//@ link: monomp
#include "check.h"

enum { DEPTH = 3, MOST_POINTS = 40000 };
enum type { INT8 = 1, UINT32 = 4, INT32 = 5, UINT64 = 6, INT64 = 7 };
enum comparison { AT_MOST, AT_LEAST, NOT_EQUAL, BELOW, ABOVE };

struct loop {
    int32_t bounds_type, variable_type, comparison, outer;
    int64_t start, start_factor, end, end_factor, step;
    uint64_t trip_count;
};

uint64_t __kmpc_process_loop_nest_rectang(void *, int, struct loop *, int);
void __kmpc_calc_original_ivs_rectang(void *, uint64_t, const struct loop *, int64_t *, int);
int __kmpc_for_collapsed_init(void *, int, struct loop *, struct loop *, int, int *);
int __kmpc_global_thread_num(void *);

static int64_t points[MOST_POINTS][DEPTH];
static int total;

static bool holds(int64_t variable, int comparison, int64_t end) {
    return (bool[]){variable <= end, variable >= end, variable != end, variable < end, variable > end}[comparison];
}

static void run_in_sequence(const struct loop *nest, int depth, int64_t *point) {
    if (depth == DEPTH) {
        CHECK(total < MOST_POINTS);
        memcpy(points[total++], point, sizeof *points);
        return;
    }
    struct loop loop = nest[depth];
    int64_t outer = point[loop.outer], end = loop.end + loop.end_factor * outer;
    int64_t start = loop.start + loop.start_factor * outer;
    for (point[depth] = start; holds(point[depth], loop.comparison, end); point[depth] += loop.step)
        run_in_sequence(nest, depth + 1, point);
}

static void check_rectangle(const struct loop *original) {
    struct loop nest[DEPTH];
    memcpy(nest, original, sizeof nest);
    CHECK_EQ(__kmpc_process_loop_nest_rectang(NULL, 0, nest, DEPTH), total);
    for (int index = 0; index < total; index++) {
        int64_t point[DEPTH];
        __kmpc_calc_original_ivs_rectang(NULL, index, nest, point, DEPTH);
        CHECK(memcmp(point, points[index], sizeof point) == 0);
    }
}

static void check_shares(const struct loop *original, int threads) {
    int next = 0;
#pragma omp parallel for num_threads(threads) schedule(static, 1) ordered
    for (int thread = 0; thread < threads; thread++) {
        struct loop nest[DEPTH], chunk[DEPTH];
        memcpy(nest, original, sizeof nest);
        int has_last = -1, size = total / threads + (thread < total % threads);
        int id = __kmpc_global_thread_num(NULL);
        CHECK_EQ(__kmpc_for_collapsed_init(NULL, id, nest, chunk, DEPTH, &has_last), size > 0);
#pragma omp ordered
        {
            for (int depth = 0; depth < DEPTH && size > 0; depth++) {
                CHECK_EQ(chunk[depth].start, points[next][depth]);
                CHECK_EQ(chunk[depth].end, points[next + size - 1][depth]);
                CHECK_EQ(nest[depth].comparison, nest[depth].step > 0 ? AT_MOST : AT_LEAST);
            }
            next += size;
            CHECK_EQ(has_last, size > 0 && next == total);
        }
    }
}

static void check(const struct loop *nest, bool is_rectangle, int threads) {
    total = 0;
    run_in_sequence(nest, 0, (int64_t[DEPTH]){0});
    if (is_rectangle) check_rectangle(nest);
    check_shares(nest, threads);
}

static int between(int low, int high) { return low + rand() % (high - low + 1); }

int main(void) {
    srand(1);
    for (int round = 0; round < rounds(400); round++) {
        struct loop nest[DEPTH];
        bool is_rectangle = round % 3 == 0;
        for (int depth = 0; depth < DEPTH; depth++) {
            int sign = between(0, 1) ? 1 : -1, leans = depth > 0 && !is_rectangle, type = between(0, 1) ? INT32 : INT64;
            int comparison = sign > 0 ? (between(0, 1) ? AT_MOST : BELOW) : (between(0, 1) ? AT_LEAST : ABOVE);
            int variable_type = between(0, 3) ? type : INT8;
            nest[depth] = (struct loop){type, variable_type, comparison, leans ? between(0, depth - 1) : 0,
                                        sign * between(-5, 1), leans * between(-1, 1), sign * between(0, 6),
                                        leans * between(-1, 1), sign * between(1, 3), 0};
        }
        check(nest, is_rectangle, between(1, 5));
    }
    // An unsigned `j < i` runs no iteration when i is 0.
    const struct loop triangle[DEPTH] = {{UINT32, UINT32, BELOW, 0, 0, 0, 9, 0, 1, 0},
                                         {UINT32, UINT32, BELOW, 0, 0, 0, 0, 1, 1, 0},
                                         {UINT64, UINT64, NOT_EQUAL, 0, 3, 0, 0, 0, -1, 0}};
    check(triangle, false, 4);
    CHECK_EQ(total, 36 * 3);
}
