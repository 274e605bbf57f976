// Regions work inside fork handlers, whether those were registered before the runtime's first use or after it.
//@ skip: windows
#include "process.h"
#include "work.h"

static int calls;

static void handler(void) {
    alarm(patience());
    CHECK_EQ(exercise(3), 3);
    calls++;
}

static void child(void) {
    CHECK_EQ(calls, 4);
    CHECK_EQ(exercise(4), 4);
}

int main(void) {
    pthread_atfork(handler, handler, handler);
    CHECK_EQ(exercise(4), 4);
    pthread_atfork(handler, handler, handler);
    CHECK_EQ(status_of(child), 0);
    CHECK_EQ(calls, 4);
}
