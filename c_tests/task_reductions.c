// Task reductions: on taskgroups and taskloops, and as the `task` modifier of regions, loops and sections.
#include "work.h"

enum { TASKS = 40 };
static long total;

// Knows nothing of which construct registered the reduction.
static void contribute(int depth) {
#pragma omp task in_reduction(+ : total)
    {
        total++;
        if (depth > 1) {
#pragma omp task in_reduction(+ : total)
            total += depth - 1;
        }
    }
}

static void groups(int length) {
    long sum = 5, histogram[8] = {0}, *section = histogram;
    double product = 1;
#pragma omp taskgroup task_reduction(+ : sum, section[1 : length]) task_reduction(* : product)
    for (int n = 0; n < TASKS; n++) {
#pragma omp task in_reduction(+ : sum, section[1 : length]) in_reduction(* : product) if (n % 4)
        {
            sum += n;
            section[1 + n % length]++;
            product *= 2;
        }
    }
    CHECK(sum == 785 && product == 0x1p40 && histogram[0] == 0 && histogram[1] == TASKS / length);
}

static void nested_groups(void) {
    long outer = 0, inner = 0;
#pragma omp taskgroup task_reduction(+ : outer)
    {
#pragma omp taskgroup task_reduction(+ : inner)
#pragma omp taskgroup
        for (int n = 0; n < TASKS; n++) {
#pragma omp task in_reduction(+ : outer, inner)
            {
                outer += 2;
                inner++;
            }
        }
        CHECK_EQ(inner, TASKS);
#pragma omp taskloop in_reduction(+ : outer) grainsize(3)
        for (int n = 0; n < TASKS; n++) outer++;
    }
    CHECK_EQ(outer, 3 * TASKS);
}

static void loops(int trips) {
    long sum = 1;
#pragma omp taskloop reduction(+ : sum) num_tasks(6)
    for (int n = 0; n < trips; n++) {
#pragma omp task in_reduction(+ : sum)
        sum += 10;
    }
    CHECK_EQ(sum, 1 + 10 * trips);
}

static void all_groups(void) {
    groups(5);
    nested_groups();
    loops(TASKS);
    loops(0);
}

#define LOOP(type, ...)                                                                                                \
    PRAGMA(omp for reduction(task, + : total) __VA_ARGS__)                                                             \
    for (type n = 0; n < (type)trips; n++) contribute(2);                                                              \
    CHECK_EQ(total, expected += 2 * trips);                                                                            \
    PRAGMA(omp barrier)

static void worksharing(int trips) {
    long expected = 0;
    LOOP(int, schedule(static))
    LOOP(int, schedule(dynamic, 3))
    LOOP(unsigned long, schedule(guided))
    LOOP(int, schedule(runtime) ordered)
#pragma omp sections reduction(task, + : total)
    {
#pragma omp section
        contribute(1);
#pragma omp section
        contribute(5);
    }
    CHECK_EQ(total, expected + 6);
}

int main(void) {
    all_groups();
    for (int size = 1; size <= 5; size++) {
        omp_set_num_threads(size);
#pragma omp parallel
        all_groups();

        long sum = 0;
#pragma omp parallel reduction(task, + : sum)
        {
            sum++;
#pragma omp task in_reduction(+ : sum)
            sum += 10;
        }
        CHECK_EQ(sum, 11 * size);

        // icx never tells the runtime the original's address, which is all that `contribute` knows.
        for (int trips = 0; trips <= TASKS && !IS_INTEL; trips += TASKS) {
            total = 0;
#pragma omp parallel
            worksharing(trips);
        }
    }
}
