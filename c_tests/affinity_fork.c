// A child loses the binding that monomp made, keeps a mask that the application set, and sizes teams by its own mask.
//@ skip: peer windows
//@ env:
//@ env: OMP_PLACES=threads
//@ env: GOMP_CPU_AFFINITY="$low $high" OMP_DYNAMIC=perhaps
//@ stderr: OMP_DYNAMIC
//@ stderr-lines: 1
#include "affinity_masks.h"

static bool binds;
static int default_team;

static void has_both(void) { CHECK_EQ(mask(), BOTH); }

static void starts_afresh(void) {
    has_both();
    CHECK_EQ(omp_get_max_threads(), default_team);
    CHECK_STR(team_masks(2), binds ? "12" : "33");
    CHECK_EQ(status_of(has_both), 0);
}

static void stays_high(void) {
    CHECK_EQ(mask(), HIGH);
    CHECK_EQ(omp_get_max_threads(), 1);
    CHECK_EQ(omp_get_num_places(), binds);
    CHECK_STR(team_masks(2), "22");
}

static void moves_high(void) {
    set_mask(HIGH);
    stays_high();
}

static void *pins_itself_first(void *unused) {
    set_mask(HIGH);
    team_masks(1);
    CHECK_EQ(status_of(stays_high), 0);
    return unused;
}

__attribute__((noinline)) static void fork_from_a_worker(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        pid_t child = fork_watched();
        if (child == 0) _exit(mask());
        CHECK_EQ(wait_for(child), BOTH);
    }
}

int main(void) {
    use_two_cpus();
    default_team = omp_get_max_threads();
    binds = omp_get_num_places() > 0;
    CHECK_STR(team_masks(2), binds ? "12" : "33");
    CHECK_EQ(status_of(starts_afresh), 0);
    CHECK_EQ(status_of(moves_high), 0);
    fork_from_a_worker();
    join(spawn(pins_itself_first, NULL));
    CHECK_EQ(mask(), binds ? LOW : BOTH);
    set_mask(HIGH);
    CHECK_EQ(status_of(stays_high), 0);
}
