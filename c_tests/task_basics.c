// Tasks: their data, the points at which they must be complete, and the clauses that stop them being deferred.
//@ env:
//@ env: OMP_WAIT_POLICY=passive
#include "process.h"
#include "work.h"

static long fibonacci(int n) {
    if (n < 2) return n;
    long a = 0, b = 0;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) mergeable final(n < 6)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void descendants(int depth, int *count) {
    for (int n = 0; n < 2 && depth > 0; n++) {
#pragma omp task
        {
            descendants(depth - 1, count);
            if (depth == 1) sleep_us(1);
            ADD(*count, 1);
        }
    }
}

static void taskgroups_wait_for_descendants(void) {
    int outer = 0, inner = 0;
#pragma omp taskgroup
    {
        descendants(4, &outer);
#pragma omp taskgroup
        descendants(5, &inner);
        CHECK_EQ(LOAD(inner), 62);
        descendants(4, &outer);
    }
    CHECK_EQ(LOAD(outer), 60);
}

static void data_is_copied_at_creation(int length) {
    struct {
        _Alignas(64) char bytes[5000];
    } large;
    int *heap = &length;
    for (int n = 0; n < length; n++) {
        memset(large.bytes, n, sizeof large.bytes);
#pragma omp task firstprivate(large, n)
        CHECK(large.bytes[0] == n && large.bytes[4999] == n && *heap == 20);
    }
#pragma omp taskwait
}

static void undeferred_and_final(void) {
    int ran = 0, id = thread_id();
#pragma omp task if (0) shared(ran)
    {
        CHECK(!omp_in_final());
        ran++;
    }
    CHECK_EQ(ran, 1);
#pragma omp task final(1) shared(ran) firstprivate(id)
    {
        CHECK(omp_in_final());
        id = thread_id();
#pragma omp task shared(ran)
        {
            CHECK(omp_in_final());
            CHECK_EQ(thread_id(), id);
            ran++;
        }
        CHECK_EQ(ran, 2);
    }
#pragma omp taskwait
    CHECK(!omp_in_final());
}

static void all_kinds(void) {
    CHECK_EQ(fibonacci(15), 610);
    taskgroups_wait_for_descendants();
    data_is_copied_at_creation(20);
    undeferred_and_final();
}

int main(void) {
    all_kinds();
    for (int size = 1; size <= 5; size++) {
        int at_barrier = 0, at_end = 0;
#pragma omp parallel num_threads(size)
        {
            all_kinds();
            descendants(4, &at_barrier);
#pragma omp barrier
            CHECK_EQ(LOAD(at_barrier), 30 * size);
            descendants(4, &at_end);
        }
        CHECK_EQ(at_end, 30 * size);
    }
}
