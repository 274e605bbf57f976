// Collapsed nests, rectangular and triangular.
#include "work.h"

enum { SIDE = 13 };
static int tallies[SIDE * SIDE * SIDE];
static volatile int side = SIDE;

int main(void) {
    const int n = side;
    for (int round = 0; round < 12; round++) {
        omp_set_num_threads(1 + round % 5);
        omp_set_schedule((omp_sched_t)(omp_sched_static + round % 3), round / 3);
        int a = 0, c = 0;
#pragma omp parallel for collapse(3) schedule(runtime) lastprivate(a, c)
        for (a = 0; a < n; a++)
            for (unsigned long b = n; b > 0; b--)
                for (c = 0; c < 2 * n; c += 2) ADD(tallies[(a * n + b - 1) * n + c / 2], 1);
        CHECK_ONCE(tallies, n * n * n);
        CHECK(a == n && c == 2 * n);

#pragma omp parallel for collapse(2)
        for (int row = 0; row < n; row++)
            for (int column = 0; column <= row; column++) ADD(tallies[row * (row + 1) / 2 + column], 1);
        CHECK_ONCE(tallies, n * (n + 1) / 2);

#pragma omp parallel for collapse(2) schedule(runtime)
        for (int row = 0; row < n; row++)
            for (int column = n; column < SIDE; column++) FAIL("an empty nest ran");
    }
}
