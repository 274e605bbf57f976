/* resident THREADS: prints the bytes that are resident after a few regions on that many threads. */
#include "timing.h"

int main(int argc, char **argv) {
    require(argc == 2, "usage: resident THREADS");
    int threads = atoi(argv[1]), members = 0;
    for (int i = 0; i < 3; i++) {
#pragma omp parallel num_threads(threads) reduction(+ : members)
        {
#pragma omp barrier
            members++;
        }
    }
    require(members == 3 * threads, "a full team");

    FILE *totals = fopen("/proc/self/smaps_rollup", "r");
    require(totals != NULL, "opening /proc/self/smaps_rollup");
    char line[256];
    long kibibytes = 0;
    while (fgets(line, sizeof line, totals)) sscanf(line, "Rss: %ld", &kibibytes);
    printf("%ld\n", 1024 * kibibytes);
    return 0;
}
