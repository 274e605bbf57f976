// Inclusive and exclusive scans. icx has none.
//@ skip: icx
#include "work.h"

enum { MOST = 500 };
static long prefix[MOST], total;

static void inclusive(int trips) {
#pragma omp for reduction(inscan, + : total)
    for (int i = 0; i < trips; i++) {
        total += i + 1;
#pragma omp scan inclusive(total)
        prefix[i] = total;
    }
}

static void check_prefixes(int trips, int last_counted) {
    for (long i = 0; i < trips; i++) CHECK_EQ(prefix[i], (i + last_counted) * (i + last_counted + 1) / 2);
    memset(prefix, -1, sizeof prefix);
}

static void orphaned(int size, int trips) {
    total = 0;
#pragma omp parallel num_threads(size)
    inclusive(trips);
    check_prefixes(trips, 1);
    total = 0;
    inclusive(trips);
    check_prefixes(trips, 1);
}

int main(void) {
    // clang's own code overruns its buffer in a scan of one iteration.
    const int trip_counts[] = {IS_LLVM ? 3 : 1, 2, 5, 64, MOST};
    for (int size = 1; size <= 6; size++)
        for (int t = 0; t < LENGTH(trip_counts); t++) {
            int trips = trip_counts[t];
            // clang allocates a scan's buffer only where the loop is combined with its region.
            if (!IS_LLVM) orphaned(size, trips);

            long sum = 0;
#pragma omp parallel for num_threads(size) reduction(inscan, + : sum)
            for (int i = 0; i < trips; i++) {
                prefix[i] = sum;
#pragma omp scan exclusive(sum)
                sum += i + 1;
            }
            check_prefixes(trips, 0);
        }
}
