// A producer that outruns its team is slowed down, so memory does not grow with the number of tasks.
//@ env:
//@ args: independent
//@ env:
//@ args: chained
//@ env:
//@ args: readers
//@ env:
//@ args: distinct
//@ env:
//@ args: taskloop
#include "process.h"

static long ran;

static void produce(const char *shape, long count) {
    if (strcmp(shape, "taskloop") == 0) {
#pragma omp taskloop grainsize(1)
        for (long n = 0; n < count; n++) ADD(ran, 1);
        return;
    }
    // Never read or written, so its pages cost nothing.
    static char addresses[1 << 21];
    for (long n = 0; n < count; n++) switch (shape[0]) {
        case 'i':
#pragma omp task
            ADD(ran, 1);
            break;
        case 'c':
#pragma omp task depend(inout : ran)
            CHECK_EQ(ran++, n);
            break;
        case 'r':
#pragma omp task depend(in : ran)
            ADD(ran, 1);
            break;
        default:
#pragma omp task depend(out : addresses[n])
            ADD(ran, sizeof addresses[n]);
        }
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    const long count = rounds(1500000), before = peak_megabytes();
    int produced = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        produce(argv[1], count);
        STORE(produced, 1);
    } else {
        while (!LOAD(produced)) sleep_us(2000);
    }
    CHECK_EQ(ran, count);
    if (!is_slow()) CHECK(peak_megabytes() - before < 24);
}
