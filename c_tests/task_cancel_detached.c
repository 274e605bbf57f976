// A detached task that is cancelled completes without its event, which may still be fulfilled later, or never.
//@ env: OMP_CANCELLATION=true
#include "process.h"

static void cancel_with(omp_event_handle_t *event) {
    omp_event_handle_t own = (omp_event_handle_t)0;
#pragma omp taskgroup
    {
#pragma omp task
        {
#pragma omp cancel taskgroup
        }
#pragma omp taskwait
#pragma omp task detach(own) depend(out : own)
        FAIL("a cancelled task ran");
#pragma omp task depend(in : own)
        FAIL("a cancelled task ran");
    }
    *event = own;
}

// A late event must not be taken for that of the task that came after.
static void stale_event_is_ignored(void) {
    omp_event_handle_t stale, event = (omp_event_handle_t)0;
    int fulfilled = 0;
    cancel_with(&stale);
#pragma omp task detach(event) depend(out : fulfilled)
    CHECK(true);
#pragma omp task depend(in : fulfilled) shared(fulfilled)
    CHECK(LOAD(fulfilled));
    omp_fulfill_event(stale);
#pragma omp taskyield
    sleep_us(1000);
    STORE(fulfilled, 1);
    omp_fulfill_event(event);
#pragma omp taskwait
}

int main(void) {
    for (int size = 1; size <= 3; size++) {
#pragma omp parallel num_threads(size)
#pragma omp single
        stale_event_is_ignored();
    }
    long before = peak_megabytes();
    omp_event_handle_t never;
    for (int n = 0; n < rounds(400000); n++) cancel_with(&never);
    CHECK(peak_megabytes() - before < 16);
}
