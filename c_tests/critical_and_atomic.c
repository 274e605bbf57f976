// Critical sections exclude by name, across teams; atomics work on types that the hardware cannot update.
//@ flags: -latomic
#include "process.h"
#include "work.h"

enum { SIZE = 3, CALLERS = 2 };
static int unnamed, named, hinted;
static long double wide;

static void *count(void *unused) {
#pragma omp parallel num_threads(SIZE)
    for (int n = 0; n < rounds(400); n++) {
#pragma omp critical
        add_slowly(&unnamed);
#pragma omp critical(first)
        add_slowly(&named);
#pragma omp critical(second) hint(omp_sync_hint_contended)
        add_slowly(&hinted);
#pragma omp atomic
        wide += 0.5L;
    }
    return unused;
}

static void different_names_do_not_exclude(void) {
    int inside = 0;
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 0) {
#pragma omp critical
        meet(&inside, 3);
    } else if (omp_get_thread_num() == 1) {
#pragma omp critical(first)
        meet(&inside, 3);
    } else {
#pragma omp critical(third)
        meet(&inside, 3);
    }
}

static void a_region_and_an_atomic_fit_inside(void) {
#pragma omp critical
    {
        CHECK_EQ(exercise(3), 3);
#pragma omp atomic write
        wide = 0;
    }
}

int main(void) {
    on_threads(CALLERS, count);
    const int total = SIZE * CALLERS * rounds(400);
    CHECK(unnamed == total && named == total && hinted == total && wide == total * 0.5L);
    different_names_do_not_exclude();
    a_region_and_an_atomic_fit_inside();
}
