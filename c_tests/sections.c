// Each section runs once, in a team larger or smaller than their number.
//@ flags(gcc): -Wno-maybe-uninitialized
#include "work.h"

enum { SECTIONS = 5 };
static int tallies[SECTIONS], last;

#define SECTION(number) PRAGMA(omp section) { ADD(tallies[number], 1); last = number; sum += 1 << number; }
#define ALL_SECTIONS { SECTION(0) SECTION(1) SECTION(2) SECTION(3) SECTION(4) }

static int sum;

static void orphaned(void) {
#pragma omp sections lastprivate(last) reduction(+ : sum)
    ALL_SECTIONS
    CHECK_EQ(sum, 31);
}

static void check_results(void) {
    CHECK_ONCE(tallies, SECTIONS);
    CHECK(last == SECTIONS - 1 && sum == 31);
    last = sum = 0;
}

static void conditional(int size) {
    int found = 0;
#pragma omp parallel num_threads(size)
#pragma omp sections lastprivate(conditional : found)
    {
#pragma omp section
        found = 1;
#pragma omp section
        if (size > 0) found = 2;
#pragma omp section
        if (size < 0) found = 3;
    }
    CHECK_EQ(found, 2);
}

int main(void) {
    orphaned();
    check_results();
    for (int size = 1; size <= 8; size++) {
#pragma omp parallel sections num_threads(size) lastprivate(last) reduction(+ : sum)
        ALL_SECTIONS
        check_results();
#pragma omp parallel num_threads(size)
        orphaned();
        check_results();
        // clang takes the last section's value, assigned or not.
        if (!IS_LLVM) conditional(size);
    }

    int arrived = 0;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        meet(&arrived, 2);
#pragma omp section
        meet(&arrived, 2);
    }
}
