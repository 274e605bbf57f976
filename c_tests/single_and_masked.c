// single, copyprivate, master and masked.
#include "work.h"

enum { ROUNDS = 200 };
static int tallies[ROUNDS];
static long kept;
#pragma omp threadprivate(kept)

static void singles(void) {
    for (int round = 0; round < rounds(ROUNDS); round++) {
#pragma omp single
        ADD(tallies[round], 1);
        CHECK_EQ(LOAD(tallies[round]), 1);

        int number = -1;
        char text[100] = "";
#pragma omp single copyprivate(number, text, kept)
        {
            number = round;
            kept = -round;
            memset(text, 'a' + round % 26, sizeof text);
        }
        CHECK(number == round && kept == -round && text[99] == 'a' + round % 26);
        // The source of the copy changes at once, so a late reader would see it.
        memset(text, 0, sizeof text);
        kept = 1;
    }
}

static void masks(int size) {
    int ran[8] = {0}, passed = 0;
#pragma omp parallel num_threads(size)
    {
#pragma omp master
        {
            CHECK_EQ(omp_get_thread_num(), 0);
            // No barrier stands before it or after it.
            WAIT_UNTIL(LOAD(passed) == size - 1);
        }
        ADD(passed, 1);
#pragma omp masked
        CHECK_EQ(omp_get_thread_num(), 0);
        for (int chosen = 0; chosen < LENGTH(ran); chosen++) {
#pragma omp masked filter(chosen)
            ran[chosen] += omp_get_thread_num() + 1;
        }
    }
    for (int chosen = 0; chosen < LENGTH(ran); chosen++) CHECK_EQ(ran[chosen], chosen < size ? chosen + 1 : 0);
}

int main(void) {
    singles();
    CHECK_ONCE(tallies, rounds(ROUNDS));
    for (int size = 1; size <= 5; size++) {
#pragma omp parallel num_threads(size)
        singles();
        CHECK_ONCE(tallies, rounds(ROUNDS));
        masks(size);
    }
}
