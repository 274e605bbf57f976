// vcomp's regions and synchronisation, and the settings that it keeps for the whole process.
//@ only: windows
//@ host: plain
//@ flags: -lvcomp140
#include "process.h"
#include "vcomp.h"
#include "work.h"

enum { TEAM = 3, ROUNDS = 50 };
static int members;

static void nine_arguments(size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h, int *count) {
    CHECK(a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == SIZE_MAX);
    CHECK_EQ((uintptr_t)__builtin_frame_address(0) % 16, 0);
    CHECK_EQ(_vcomp_get_thread_num(), omp_get_thread_num());
    meet(count, TEAM);
}

static void count_member(void) { ADD(members, 1); }

static int size_of_team(void) {
    members = 0;
    _vcomp_fork(1, 0, (void *)count_member);
    return members;
}

static void expect_team(const int *size, const int *in_parallel) {
    CHECK_EQ(omp_get_num_threads(), *size);
    CHECK_EQ(omp_in_parallel(), *in_parallel);
}

static void nest(const int *size) { PARALLEL(2, 2, expect_team, size, &(int){1}); }

static void exclusion(int *inside, int *singles, int *masters) {
    static void *slot;
    for (int round = 0; round < ROUNDS; round++) {
        _vcomp_enter_critsect(&slot);
        add_slowly(inside);
        _vcomp_leave_critsect(slot);
        if (_vcomp_single_begin(0)) ADD(*singles, 1);
        _vcomp_single_end();
        if (_vcomp_master_begin()) {
            CHECK_EQ(omp_get_thread_num(), 0);
            ++*masters;
            _vcomp_master_end();
        }
        _vcomp_flush();
    }
}

static void only_the_primary_waits(int *arrived, int *passed) {
    if (omp_get_thread_num() == 0) WAIT_UNTIL(LOAD(*passed) == 1);
    if (omp_get_thread_num() == 2) sleep_us(20000);
    ADD(*arrived, 1);
    _vcomp_master_barrier();
    if (omp_get_thread_num() == 0) CHECK_EQ(LOAD(*arrived), TEAM);
    if (omp_get_thread_num() == 1) STORE(*passed, 1);
}

static void copyprivate(void) {
    for (int round = 0; round < ROUNDS; round++) {
        int values[5] = {0};
        if (_vcomp_single_begin(1)) {
            for (int n = 0; n < LENGTH(values); n++) values[n] = round + n;
            _vcomp_copyprivate_broadcast(5, &values[0], &values[1], &values[2], &values[3], &values[4]);
            _vcomp_single_end();
        } else {
            for (int n = 0; n < LENGTH(values); n++) values[n] = *(int *)_vcomp_copyprivate_receive();
            _vcomp_barrier();
        }
        for (int n = 0; n < LENGTH(values); n++) CHECK_EQ(values[n], round + n);
    }
}

static void *follow_and_change(void *unused) {
    CHECK_EQ(size_of_team(), 5);
    CHECK_EQ(omp_get_nested(), 1);
    omp_set_num_threads(4);
    omp_set_dynamic(1);
    return unused;
}

int main(void) {
    int a = 0, b = 0, c = 0;
    PARALLEL(TEAM, 9, nine_arguments, 1ULL, 2ULL, 3ULL, 4ULL, 5ULL, 6ULL, 7ULL, SIZE_MAX, &a);
    // The clause is for one region, even one whose condition is false.
    omp_set_num_threads(5);
    _vcomp_set_num_threads(2);
    _vcomp_fork(0, 2, (void *)expect_team, &(int){1}, &(int){0});
    CHECK_EQ(size_of_team(), 5);
    PARALLEL(1, 2, expect_team, &(int){1}, &(int){1});
    CHECK_EQ(omp_in_parallel(), 0);
    PARALLEL(2, 1, nest, &(int){1});
    omp_set_nested(1);
    PARALLEL(2, 1, nest, &(int){2});

    a = 0;
    PARALLEL(TEAM, 3, exclusion, &a, &b, &c);
    CHECK(a == TEAM * ROUNDS && b == ROUNDS && c == ROUNDS);
    PARALLEL(TEAM, 2, only_the_primary_waits, &(int){0}, &(int){0});
    PARALLEL(TEAM, 0, copyprivate);
    PARALLEL(1, 0, copyprivate);

    on_threads(1, follow_and_change);
    CHECK_EQ(omp_get_max_threads(), 4);
    CHECK_EQ(omp_get_dynamic(), 1);
}
