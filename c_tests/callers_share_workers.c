// With MONOMP_SHARE_WORKERS, idle application threads do not keep a team each, and team sizes stay exact.
//@ skip: peer
//@ env: MONOMP_SHARE_WORKERS=true
#include "process.h"
#include "work.h"

enum { CALLERS = 24, SIZE = 5 };
static pthread_barrier_t phase;
static int alone, all_inside[2];

static void *serve(void *number) {
    for (int burst = 0; burst < LENGTH(all_inside); burst++) {
#pragma omp parallel num_threads(SIZE)
        meet(&all_inside[burst], CALLERS * SIZE);
        for (int round = 0; round < rounds(10); round++) CHECK_EQ(exercise(2 + round % SIZE), 2 + round % SIZE);
        pthread_barrier_wait(&phase);
        if (*(int *)number == 0)
            WAIT_UNTIL(live_threads() - alone - CALLERS <= CALLERS + omp_get_num_procs());
        pthread_barrier_wait(&phase);
    }
    return NULL;
}

int main(void) {
    alone = live_threads();
    pthread_barrier_init(&phase, NULL, CALLERS);
    on_threads(CALLERS, serve);
    CHECK_EQ(exercise(SIZE), SIZE);
}
