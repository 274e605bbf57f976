// An undeferred task that is detached holds back its dependent siblings until its event is fulfilled.
#include "check.h"
#include <pthread.h>

static int is_fulfilled;

static void *fulfil_later(void *event) {
    sleep_us(100000);
    STORE(is_fulfilled, 1);
    omp_fulfill_event((omp_event_handle_t)(uintptr_t)event);
    return NULL;
}

static void successor_waits(void) {
    static pthread_t fulfiller;
    omp_event_handle_t event = (omp_event_handle_t)0;
    is_fulfilled = 0;
#pragma omp task if (0) detach(event) depend(out : is_fulfilled)
    CHECK_EQ(pthread_create(&fulfiller, NULL, fulfil_later, (void *)(uintptr_t)event), 0);
#pragma omp task depend(in : is_fulfilled)
    CHECK(LOAD(is_fulfilled));
#pragma omp taskwait
    pthread_join(fulfiller, NULL);
}

int main(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    successor_waits();
    successor_waits();
}
