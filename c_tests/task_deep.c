// A chain of tasks, each made by the one before, must not become a chain of stack frames.
#include "work.h"

static void relay(long left, long *count) {
    ADD(*count, 1);
    if (left == 1) return;
#pragma omp task
    relay(left - 1, count);
}

// One task releases the whole of a long chain at once.
static void gated_chain(long length) {
    long link = 0;
    omp_event_handle_t gate = (omp_event_handle_t)0;
#pragma omp task detach(gate) depend(out : link) shared(link)
    link = 0;
    for (long n = 0; n < length; n++) {
#pragma omp task depend(inout : link) shared(link)
        CHECK_EQ(link++, n);
    }
    omp_fulfill_event(gate);
#pragma omp taskwait
    CHECK_EQ(link, length);
}

int main(void) {
    long count = 0;
#pragma omp parallel num_threads(2)
    {
        relay(rounds(200000), &count);
#pragma omp single
        gated_chain(rounds(50000));
    }
    CHECK_EQ(count, 2 * rounds(200000));
}
