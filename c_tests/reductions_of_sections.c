// A reduction of an array section loses nothing, by itself or beside a scalar.
#include "work.h"

enum { BINS = 300, ROUNDS = 50 };

static volatile int used = BINS - 1;

int main(void) {
    for (int threads = 1; threads <= 12; threads += threads / 2 + 1) {
        double bins[BINS] = {0};
        long total = 0;
        int length = used;
#pragma omp parallel num_threads(threads)
        for (int round = 0; round < ROUNDS; round++) {
#pragma omp for reduction(+ : bins[1 : length]) nowait
            for (int n = 0; n < 2 * length; n++) bins[1 + n % length]++;
#pragma omp barrier
#pragma omp for reduction(+ : bins[1 : length], total)
            for (int n = 0; n < length; n++) bins[1 + n]++, total++;
        }
        for (int bin = 0; bin < BINS; bin++) CHECK_EQ(bins[bin], bin == 0 ? 0 : 3 * ROUNDS);
        CHECK_EQ(total, ROUNDS * length);
    }
}
