// A detached task is complete when its body has ended and its event is fulfilled, by any thread, in either order.
#include "process.h"
#include "work.h"

struct Later {
    omp_event_handle_t event;
    pthread_t thread;
    int published, fulfilled;
};

static void *fulfil_later(void *argument) {
    struct Later *later = argument;
    WAIT_UNTIL(LOAD(later->published));
    sleep_us(3000);
    STORE(later->fulfilled, 1);
    omp_fulfill_event(later->event);
    return NULL;
}

// Makes a task that a thread unknown to the runtime completes.
static void detach_to_outsider(struct Later *later) {
    omp_event_handle_t event = (omp_event_handle_t)0;
    *later = (struct Later){0};
    later->thread = spawn(fulfil_later, later);
#pragma omp task detach(event) depend(out : *later)
    {
        later->event = event;
        STORE(later->published, 1);
    }
}

static void check_fulfilled(struct Later *later) {
    CHECK(LOAD(later->fulfilled));
    join(later->thread);
}

static void every_wait_waits(void) {
    struct Later later;
    detach_to_outsider(&later);
#pragma omp taskwait
    check_fulfilled(&later);

#pragma omp taskgroup
    {
#pragma omp task shared(later)
        detach_to_outsider(&later);
    }
    check_fulfilled(&later);

    detach_to_outsider(&later);
#pragma omp task depend(in : later) shared(later)
    check_fulfilled(&later);
#pragma omp taskwait

    detach_to_outsider(&later);
#pragma omp taskwait depend(in : later)
    check_fulfilled(&later);
}

static void fulfilled_by_itself_or_its_parent(void) {
    int stage = 0;
    omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp task detach(event) depend(out : stage) shared(stage)
    {
        omp_fulfill_event(event);
        add_slowly(&stage);
    }
#pragma omp task detach(event) depend(inout : stage) shared(stage)
    CHECK_EQ(ADD(stage, 1), 1);
    // Its successor cannot run yet, so even a team of one has to put that aside and carry on.
#pragma omp task depend(in : stage) shared(stage)
    CHECK_EQ(ADD(stage, 1), 2);
    omp_fulfill_event(event);
#pragma omp taskwait
    CHECK_EQ(stage, 3);
}

// More than any queue holds, so a producer that waited for room would wait for itself.
static void many_outstanding(void) {
    static omp_event_handle_t events[3000];
    static int tallies[LENGTH(events)];
    for (int n = 0; n < LENGTH(events); n++) {
        omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp task detach(event)
        ADD(tallies[n], 1);
        events[n] = event;
    }
    for (int n = 0; n < LENGTH(events); n++) omp_fulfill_event(events[n]);
#pragma omp taskwait
    CHECK_ONCE(tallies, LENGTH(tallies));
}

int main(void) {
    every_wait_waits();
    for (int size = 1; size <= 4; size++) {
        struct Later at_barrier, at_end;
#pragma omp parallel num_threads(size)
        {
#pragma omp single
            {
                every_wait_waits();
                fulfilled_by_itself_or_its_parent();
                many_outstanding();
                detach_to_outsider(&at_barrier);
            }
            CHECK(LOAD(at_barrier.fulfilled));
#pragma omp single nowait
            detach_to_outsider(&at_end);
        }
        check_fulfilled(&at_barrier);
        check_fulfilled(&at_end);
    }
}
