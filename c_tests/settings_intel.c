// Intel's routines that change settings.
//@ only: llvm
//@ skip: peer
//@ stderr: OMP_DYNAMIC="maybe" is not valid
//@ stderr-lines: 1
//@ env: OMP_NUM_THREADS=3
//@ env: OMP_NUM_THREADS=3 KMP_BLOCKTIME=200us
#include "settings_stack.h"

#include <limits.h>

static void check_stack(void) {
    kmp_set_stacksize_s((size_t)3 << 30);
    CHECK_EQ(kmp_get_stacksize(), INT_MAX);
    kmp_set_stacksize(20 << 20);
    CHECK_EQ(kmp_get_stacksize_s(), 20 << 20);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) CHECK_EQ(stack_megabytes(), 20);
}

static void check_waiting(void) {
    CHECK_EQ(kmp_get_blocktime(), 1);
    int times[] = {0, 30, INT_MAX, 1};
    for (int n = 0; n < LENGTH(times); n++) {
        kmp_set_blocktime(times[n]);
        CHECK_EQ(kmp_get_blocktime(), times[n]);
    }
    CHECK_EQ(kmp_get_library(), 3);
    kmp_set_library_serial();
    CHECK(kmp_get_library() == 1 && omp_get_max_threads() == 1);
    kmp_set_library_turnaround();
    CHECK(kmp_get_library() == 2 && omp_get_max_threads() == 3 && kmp_get_blocktime() == INT_MAX);
    kmp_set_library(3);
    CHECK_EQ(kmp_get_blocktime(), 1);
}

static void *sees_the_defaults(void *unused) {
    CHECK_EQ(omp_get_max_threads(), 4);
    return unused;
}

int main(void) {
    check_stack();
    check_waiting();
    omp_set_max_active_levels(3);
    kmp_set_defaults("OMP_NUM_THREADS=4|KMP_BLOCKTIME=0|OMP_DYNAMIC=maybe");
    sees_the_defaults(NULL);
    join(spawn(sees_the_defaults, NULL));
    CHECK(kmp_get_blocktime() == 0 && omp_get_max_active_levels() == 3);
    kmp_set_warnings_off();
    kmp_set_defaults("OMP_DYNAMIC=perhaps");
}
