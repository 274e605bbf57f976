/* The task shapes of growth.c. Each is the work of one thread in a team, and calls `work` once for each of `count`. */

static void fan(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp task
        work();
    }
}

static void waited_one_by_one(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp task
        work();
#pragma omp taskwait
    }
}

/* Each task makes the next and ends, so the last has a long line of ended ancestors. */
static void chain(long count) {
    if (count == 0) return;
    work();
#pragma omp task
    chain(count - 1);
}

static void waited_chain(long count) {
    if (count == 0) return;
    work();
#pragma omp task
    waited_chain(count - 1);
#pragma omp taskwait
}

static void chain_in_taskgroup(long count) {
#pragma omp taskgroup
    chain(count);
}

static void tree(long count) {
    if (count == 0) return;
    work();
#pragma omp task
    tree(count / 2);
#pragma omp task
    tree((count - 1) / 2);
}

static void waited_tree(long count) {
    if (count == 0) return;
    work();
#pragma omp task
    waited_tree(count / 2);
#pragma omp task untied
    waited_tree((count - 1) / 2);
#pragma omp taskwait
}

static void rising_priorities(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp task priority((int)i)
        work();
    }
}

/* Each waiting task must find its own child among many tasks of a higher priority. */
static void priorities_with_waits(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp task priority(2 + (int)(i % 7))
        {
#pragma omp task priority(1)
            work();
#pragma omp taskwait
        }
    }
}

static void priority_tree(long count) {
    if (count == 0) return;
    work();
#pragma omp task priority((int)(count % 5))
    priority_tree(count / 2);
#pragma omp task priority((int)(count % 3))
    priority_tree((count - 1) / 2);
#pragma omp taskwait
}

static void nested_taskgroups(long count) {
    if (count == 0) return;
    work();
#pragma omp taskgroup
#pragma omp task
    {
#pragma omp cancellation point taskgroup
        nested_taskgroups(count - 1);
    }
}

static void cancelled_taskgroups(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp taskgroup
#pragma omp task
        {
            work();
#pragma omp cancel taskgroup
        }
    }
}

/* Every level cancels a group of its own, which must not make the deeper levels search their ancestors. */
static void nested_beside_cancelled(long count) {
    if (count == 0) return;
    cancelled_taskgroups(1);
#pragma omp taskgroup
#pragma omp task
    nested_beside_cancelled(count - 1);
}

static void discarded_tasks(long count) {
#pragma omp taskgroup
    for (long i = 0; i < count; i++) {
        work();
#pragma omp task
        {
#pragma omp cancel taskgroup
        }
    }
}

static void taskloop_grainsize(long count) {
#pragma omp taskloop grainsize(1)
    for (long i = 0; i < count; i++) work();
}

static void taskloop_nogroup(long count) {
#pragma omp taskloop num_tasks(count) nogroup
    for (long i = 0; i < count; i++) work();
}

static void task_reduction(long count) {
    long sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
    for (long i = 0; i < count; i++) {
#pragma omp task in_reduction(+ : sum)
        {
            work();
            sum++;
        }
    }
    require(sum == count, "the reduction's sum");
}

static void detached(long count) {
    for (long i = 0; i < count; i++) {
        omp_event_handle_t event = 0;
#pragma omp task detach(event)
        {
            work();
            omp_fulfill_event(event);
        }
    }
}
