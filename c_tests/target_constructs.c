// With no device, target constructs run on the host, and keep their data-sharing and task rules.
#include "work.h"

enum { TRIPS = 100 };

static void data(void) {
    int mapped[TRIPS] = {0}, scalar = 1, on_host = 0;
    struct {
        _Alignas(64) int values[50];
    } copied = {{7}};
#pragma omp target data map(tofrom : mapped)
    {
#pragma omp target map(tofrom : mapped, on_host) firstprivate(copied)
        {
            for (int i = 0; i < TRIPS; i++) mapped[i] += scalar;
            on_host = omp_is_initial_device() && copied.values[0] == 7;
            scalar = copied.values[0] = 99;
        }
#pragma omp target update from(mapped)
    }
#pragma omp target enter data map(to : mapped)
#pragma omp target exit data map(release : mapped)
    CHECK(on_host && scalar == 1 && copied.values[0] == 7);
    CHECK_ONCE(mapped, TRIPS);
}

static void parallelism(void) {
    int tallies[TRIPS] = {0}, members = 0;
    long sum = 0;
#pragma omp target teams distribute parallel for map(tofrom : tallies) reduction(+ : sum) num_teams(3) thread_limit(2)
    for (int i = 0; i < TRIPS; i++) {
        tallies[i] += omp_get_num_threads() <= 2;
        sum += i;
    }
    CHECK_ONCE(tallies, TRIPS);
    CHECK_EQ(sum, 4950);
#pragma omp target parallel num_threads(3) map(tofrom : members)
    ADD(members, 1);
    CHECK_EQ(members, 3);
}

static void as_tasks(void) {
    int value = 0;
    for (int n = 0; n < 10; n++) {
#pragma omp task depend(inout : value) shared(value)
        add_slowly(&value);
#pragma omp target update to(value) depend(inout : value) nowait
#pragma omp target nowait depend(inout : value) map(tofrom : value) firstprivate(n)
        value += value == 2 * n + 1;
    }
#pragma omp target enter data map(to : value) depend(in : value)
    // With no device to compile for, clang drops that directive, dependence and all.
    if (!IS_LLVM) CHECK_EQ(value, 20);
#pragma omp target exit data map(release : value)
#pragma omp taskwait
    CHECK_EQ(value, 20);
}

// gcc's target regions start a new nest, as on a device. clang just calls the body.
static void inside_a_region(void) {
    int outer = omp_get_thread_num(), level = -1, thread = -1;
#pragma omp target map(from : level, thread)
    {
        level = omp_get_level();
        thread = omp_get_thread_num();
    }
    CHECK_EQ(level, IS_LLVM ? 1 : 0);
    CHECK_EQ(thread, IS_LLVM ? outer : 0);
    CHECK(omp_get_level() == 1 && omp_get_thread_num() == outer);
}

int main(void) {
    data();
    parallelism();
    as_tasks();
#pragma omp parallel num_threads(3)
    {
        data();
        as_tasks();
        inside_a_region();
    }
}
