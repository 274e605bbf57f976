// Tasks that are made outside any region are complete when their thread or the program ends.
//@ env:
//@ stdout: the last task ran
#include "process.h"

static int ran;

static void *fulfil_later(void *event) {
    sleep_us(30000);
    omp_fulfill_event((omp_event_handle_t)event);
    return NULL;
}

static void leave_behind(void (*work)(void)) {
    omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp task detach(event) depend(out : ran)
    CHECK(true);
#pragma omp task depend(in : ran)
    work();
    pthread_detach(spawn(fulfil_later, (void *)event));
}

static void count(void) { ADD(ran, 1); }

static void say(void) { puts("the last task ran"); }

static void *on_thread(void *unused) {
    leave_behind(count);
    return unused;
}

int main(void) {
    on_threads(2, on_thread);
    CHECK_EQ(ran, 2);
    leave_behind(say);
}
