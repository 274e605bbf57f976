// Shapes that once hung, or took the square of their size. At these sizes that would pass the time limit.
//@ env: OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=100000
#include "process.h"

static int resource;

// `mutexinoutset` orders only siblings, even when their parents have ended and others have their memory.
static void descend(int levels) {
    ADD(resource, 1);
    if (levels == 0) return;
#pragma omp taskgroup
#pragma omp task
#pragma omp task
#pragma omp task depend(mutexinoutset : resource)
    descend(levels - 1);
}

static void set_then_readers(int count) {
    int total = 0, readers = 0;
    omp_event_handle_t gate = (omp_event_handle_t)0;
    long before = peak_megabytes();
#pragma omp task detach(gate) depend(out : total)
    CHECK(true);
    for (int round = 1; round <= 2; round++) {
        for (int n = 0; n < count; n++) {
#pragma omp task depend(mutexinoutset : total) shared(total, readers)
            {
                CHECK_EQ(LOAD(readers), (round - 1) * count);
                total++;
            }
        }
        for (int n = 0; n < count; n++) {
#pragma omp task depend(in : total) shared(total, readers)
            {
                CHECK_EQ(total, round * count);
                ADD(readers, 1);
            }
        }
    }
    omp_fulfill_event(gate);
#pragma omp taskwait
    CHECK_EQ(readers, 2 * count);
    if (!is_slow()) CHECK(peak_megabytes() - before < 100);
}

// Cancelling an outer group reaches the groups that are open inside it, and no others.
static void nested_groups(int levels, int *cancelled, int *reached) {
#pragma omp taskgroup
    {
#pragma omp taskgroup
#pragma omp task
        {
#pragma omp cancel taskgroup
        }
        if (levels > 0) {
#pragma omp task
            nested_groups(levels - 1, cancelled, reached);
        } else {
            STORE(*reached, 1);
            WAIT_UNTIL(LOAD(*cancelled));
#pragma omp task
            FAIL("a task ran in a cancelled group");
        }
    }
}

static void cancel_from_outside(void) {
    int cancelled = 0, reached = 0, sent = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup
    {
#pragma omp task
        nested_groups(500, &cancelled, &reached);
        WAIT_UNTIL(LOAD(reached));
#pragma omp task if (0)
        {
            sent = 1;
#pragma omp cancel taskgroup
        }
        STORE(cancelled, 1);
    }
    CHECK(sent);
}

// A thread at a group's end must find a member however far below it, since no other may be there to run it.
static void chain(int left, int *count) {
    ADD(*count, 1);
    if (left == 0) return;
#pragma omp task
    CHECK(true);
#pragma omp task
    chain(left - 1, count);
}

static void jobs_with_urgent_children(int jobs) {
    int count = 0;
    for (int job = 0; job < jobs; job++) {
#pragma omp task priority(job % 1000 + 10) shared(count)
        {
#pragma omp task priority(job % 7) shared(count)
            ADD(count, 1);
#pragma omp taskwait
        }
    }
#pragma omp taskwait
    CHECK_EQ(count, jobs);
}

int main(void) {
    int finished = 0, links = 0;
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) {
            descend(60);
#pragma omp taskgroup
            chain(rounds(100000), &links);
            STORE(finished, 1);
        }
        WAIT_UNTIL(LOAD(finished));
    }
    CHECK_EQ(resource, 61);
    CHECK_EQ(links, rounds(100000) + 1);
    cancel_from_outside();
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        set_then_readers(rounds(20000));
        jobs_with_urgent_children(rounds(100000));
    }
}
