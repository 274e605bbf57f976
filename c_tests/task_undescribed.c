// Tasks that run at once have no descriptor until something needs one. None of that may show.
#include "check.h"
#include <omp.h>

static int nested(int depth, void (*innermost)(int *)) {
    int result = 0;
#pragma omp task if (0) shared(result)
    {
        if (depth > 0)
            result = nested(depth - 1, innermost);
        else
            innermost(&result);
    }
#pragma omp taskwait
    return result;
}

static void changes_icv(int *seen) {
    omp_set_num_threads(7);
    *seen = omp_get_max_threads();
}

static int orphans;

static void leaves_children(int *unused) {
    (void)unused;
    for (int i = 0; i < 20; i++) {
#pragma omp task
#pragma omp atomic
        orphans++;
    }
}

static void waits_for_child(int *value) {
#pragma omp task
    *value = 5;
#pragma omp taskwait
    *value *= 2;
}

static void opens_region(int *count) {
#pragma omp parallel num_threads(1)
    *count += omp_get_level() + nested(2, waits_for_child);
}

static void asks_if_final(int *is_final) { *is_final = omp_in_final(); }

static omp_nest_lock_t lock;

static void tries_lock(int *depth) { *depth = omp_test_nest_lock(&lock); }

int main(void) {
    omp_set_num_threads(3);
    omp_init_nest_lock(&lock);
    for (int size = 1; size <= 3; size += 2) {
#pragma omp parallel num_threads(size)
#pragma omp single
        for (int depth = 0; depth < 4; depth++) {
            CHECK_EQ(nested(depth, changes_icv), 7);
            CHECK_EQ(omp_get_max_threads(), 3);
            CHECK_EQ(nested(depth, waits_for_child), 10);
            CHECK_EQ(nested(depth, opens_region), 12);
            CHECK_EQ(nested(depth, asks_if_final), 0);
            orphans = 0;
#pragma omp taskgroup
            nested(depth, leaves_children);
            CHECK_EQ(orphans, 20);
#pragma omp task if (0)
            {
                omp_set_nest_lock(&lock);
                CHECK_EQ(nested(depth, tries_lock), 0);
                omp_unset_nest_lock(&lock);
#pragma omp task final(1) if (0)
                CHECK_EQ(nested(depth, asks_if_final), 1);
                CHECK_EQ(omp_in_final(), 0);
            }
            int copied = 1;
#pragma omp task if (0) firstprivate(copied)
            copied++;
            CHECK_EQ(copied, 1);
        }
    }
}
