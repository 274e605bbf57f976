// kmp_set_blocktime is for the calling thread and its teams.
//@ only: llvm
//@ env: KMP_BLOCKTIME=7
#include "process.h"

static void expect(int time) {
    CHECK_EQ(kmp_get_blocktime(), time);
#pragma omp parallel num_threads(3)
    CHECK_EQ(kmp_get_blocktime(), time);
}

static void *other(void *unused) {
    expect(7);
    kmp_set_blocktime(0);
    expect(0);
    return unused;
}

int main(void) {
    kmp_set_blocktime(20);
    on_threads(2, other);
    expect(20);
    on_threads(1, other);
    kmp_set_blocktime(7);
    expect(7);
}
