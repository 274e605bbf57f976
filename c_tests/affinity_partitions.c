// The place routines, the proc_bind clause, and the partitions of nested teams.
//@ skip: peer
//@ env: OMP_PLACES={$low}:4:0,{$high}:3:0,{$low,$high} OMP_PROC_BIND=spread,close
#include "affinity_masks.h"

static void check_placement(int place, int first, int count) {
    int places[8];
    CHECK_EQ(omp_get_place_num(), place);
    CHECK_EQ(mask(), place < 4 ? LOW : place < 7 ? HIGH : BOTH);
    CHECK_EQ(omp_get_partition_num_places(), count);
    omp_get_partition_place_nums(places);
    for (int n = 0; n < count; n++) CHECK_EQ(places[n], first + n);
}

static void check_list(void) {
    int cpus[3] = {-1, -1, -1};
    CHECK_EQ(omp_get_num_places(), 8);
    CHECK_EQ(omp_get_place_num_procs(7), 2);
    CHECK_EQ(omp_get_place_num_procs(8) + omp_get_place_num_procs(-1), 0);
    omp_get_place_proc_ids(8, cpus);
    CHECK_EQ(cpus[0], -1);
    omp_get_place_proc_ids(7, cpus);
    CHECK(cpus[0] == low_cpu && cpus[1] == high_cpu && cpus[2] == -1);
}

__attribute__((noinline)) static void check_nests(void) {
#pragma omp parallel num_threads(2)
    {
        int first = 4 * omp_get_thread_num();
        CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_close);
        check_placement(first, first, 4);
#pragma omp parallel num_threads(4)
        check_placement(first + omp_get_thread_num(), first, 4);
#pragma omp parallel num_threads(2) proc_bind(spread)
        {
            int place = first + 2 * omp_get_thread_num();
#ifdef __clang__
            CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_close);
#else
            CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_spread);
#endif
#pragma omp task
            CHECK_EQ(omp_get_partition_num_places(), 2);
            check_placement(place, place, 2);
        }
        check_placement(first, first, 4);
    }
#pragma omp parallel num_threads(3) proc_bind(close)
    check_placement(omp_get_thread_num(), 0, 8);
#pragma omp parallel num_threads(16)
    check_placement(omp_get_thread_num() / 2, omp_get_thread_num() / 2, 1);
}

// GCC's teams run in turn, each with every place.
static void check_team(void) {
#ifdef __clang__
    check_placement(2 * omp_get_team_num(), 2 * omp_get_team_num(), 2);
#else
    check_placement(0, 0, 8);
#endif
}

__attribute__((noinline)) static void check_league(void) {
#pragma omp teams num_teams(4)
    check_team();
}

int main(void) {
    use_two_cpus();
    check_list();
    CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_spread);
    check_placement(0, 0, 8);
    check_nests();
    check_placement(0, 0, 8);
    check_league();
    check_placement(0, 0, 8);
}
