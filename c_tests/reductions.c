// Reductions of every operator, of arrays and of user types, in teams on both sides of a tree's fan-in.
//@ flags: -latomic
#include "process.h"
#include "work.h"

#include <complex.h>

struct Range {
    int low, high;
};

static struct Range widen(struct Range a, struct Range b) {
    return (struct Range){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

#pragma omp declare reduction(span : struct Range : omp_out = widen(omp_out, omp_in)) initializer(omp_priv = omp_orig)

enum { TRIPS = 100 };

static void operators(int size) {
    int sum = 7, all = 1, any = 0, least = 1000, most = -1;
    unsigned ands = ~0U, ors = 0, xors = 0;
    double product = 1;
#pragma omp parallel for num_threads(size) reduction(+ : sum) reduction(* : product) reduction(&& : all)               \
    reduction(|| : any) reduction(min : least) reduction(max : most) reduction(& : ands) reduction(| : ors)            \
    reduction(^ : xors)
    for (int i = 0; i < TRIPS; i++) {
        sum += i;
        product *= i % 10 ? 1 : 2;
        all = all && i != 57;
        any = any || i == 93;
        least = i + 3 < least ? i + 3 : least;
        most = i > most ? i : most;
        ands &= ~(1U << i % 20);
        ors |= 1U << i % 20;
        xors ^= i + 1U;
    }
    CHECK(sum == 4957 && product == 1024 && !all && any && least == 3 && most == 99);
    CHECK(ands == 0xfff00000 && ors == 0xfffff && xors == 100);
}

static void wide_types(int size) {
    long double wide = 0;
    double complex turned = 0;
    long histogram[10] = {0};
    struct Range range = {50, 50};
#pragma omp parallel num_threads(size)
    {
#pragma omp for reduction(+ : wide, turned) nowait
        for (int i = 0; i < TRIPS; i++) {
            wide += 0.25L;
            turned += I;
        }
#pragma omp for reduction(+ : histogram[2 : 5]) reduction(span : range) schedule(dynamic)
        for (int i = 0; i < TRIPS; i++) {
            histogram[2 + i % 5]++;
            range = widen(range, (struct Range){i, i});
        }
        CHECK(wide == 25 && turned == 100 * I && range.low == 0 && range.high == 99);
        for (int n = 0; n < LENGTH(histogram); n++) CHECK_EQ(histogram[n], n >= 2 && n < 7 ? 20 : 0);
    }
}

// A thread's private copy is on its stack, and the next reduction reuses that place at once.
static void back_to_back(int size) {
    long sums[30] = {0};
#pragma omp parallel num_threads(size)
    for (int n = 0; n < LENGTH(sums); n++) {
        long *sum = &sums[n];
#pragma omp for reduction(+ : sum[0 : 1]) nowait
        for (int i = 0; i < TRIPS; i++) sum[0] += n;
    }
    for (int n = 0; n < LENGTH(sums); n++) CHECK_EQ(sums[n], n * TRIPS);
}

// Every team in a library shares the one lock that clang passes.
static void *all_kinds(void *unused) {
    const int sizes[] = {1, 2, 3, 4, 5, 9, 17, 34};
    for (int n = 0; n < LENGTH(sizes); n++) {
        operators(sizes[n]);
        wide_types(sizes[n]);
        back_to_back(sizes[n]);
    }
    return unused;
}

int main(void) {
    all_kinds(NULL);
    on_threads(2, all_kinds);
}
