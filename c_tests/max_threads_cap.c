// The cap bounds default teams and omp_get_max_threads on every thread, but not a num_threads clause.
//@ link: monomp
//@ env: OMP_NUM_THREADS=6 MONOMP_MAX_THREADS=3
#include "process.h"
#include "work.h"

#include <monomp.h>

static int expected;

static void check_default(void) {
    CHECK_EQ(omp_get_max_threads(), expected);
    CHECK_EQ(default_size(), expected);
    CHECK_EQ(exercise(7), 7);
}

static void *on_new_thread(void *unused) {
    check_default();
    return unused;
}

static pthread_barrier_t turn;

static void *on_older_thread(void *unused) {
    omp_set_num_threads(5);
    check_default();
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    check_default();
    return unused;
}

int main(void) {
    expected = 3;
    CHECK_EQ(monomp_get_max_threads(), 3);
    check_default();
    on_threads(1, on_new_thread);
    if (HAS_FORK) CHECK_EQ(status_of(check_default), 0);

    pthread_barrier_init(&turn, NULL, 2);
    pthread_t older = spawn(on_older_thread, NULL);
    pthread_barrier_wait(&turn);
    monomp_set_max_threads(expected = 2);
    pthread_barrier_wait(&turn);
    join(older);

    omp_set_max_active_levels(2);
#pragma omp parallel
    check_default();

    monomp_set_max_threads(0);
    CHECK_EQ(monomp_get_max_threads(), 0);
    expected = 6;
    check_default();
    // A cap never raises the size.
    monomp_set_max_threads(50);
    check_default();
}
