// The constructs that the stress program mixes. Each is orphaned, so it runs in either compiler's region.
#pragma once
#include "stress.h"

static void finish(struct Step *step, long item) {
    CHECK(item >= 0 && item < step->items);
    ADD(step->done[item], 1);
}

static void finish_all(struct Step *step) {
    for (int item = 0; item < step->items; item++) finish(step, item);
}

static void check_all_done(struct Step *step) {
    for (int item = 0; item < step->items; item++) CHECK_EQ(LOAD(step->done[item]), 1);
}

#define EACH_ITEM for (int item = 0; item < step->items; item++)

static void static_loop(struct Step *step) {
#pragma omp for schedule(static, step->chunk) nowait
    EACH_ITEM finish(step, item);
}

static void dynamic_loop(struct Step *step) {
#pragma omp for schedule(dynamic, step->chunk) nowait
    EACH_ITEM finish(step, item);
}

static void guided_loop(struct Step *step) {
#pragma omp for schedule(guided, step->chunk)
    EACH_ITEM finish(step, item);
    check_all_done(step);
}

static void runtime_loop(struct Step *step) {
    omp_set_schedule((omp_sched_t)(omp_sched_static + step->seed % 4), step->chunk - 1);
#pragma omp for schedule(runtime) nowait
    for (unsigned long long item = step->items; item > 0; item--) finish(step, (long)item - 1);
}

static void ordered_loop(struct Step *step) {
#pragma omp for ordered schedule(dynamic, step->chunk) nowait
    EACH_ITEM {
#pragma omp ordered
        CHECK_EQ(step->counter++, item);
        finish(step, item);
    }
}

static void doacross_loop(struct Step *step) {
    int items = step->items;
#pragma omp for ordered(1) schedule(dynamic, step->chunk) nowait
    for (int item = 0; item < items; item++) {
#pragma omp ordered depend(sink : item - 3)
        if (item >= 3) CHECK_EQ(LOAD(step->done[item - 3]), 1);
        finish(step, item);
#pragma omp ordered depend(source)
    }
}

static void reduction(struct Step *step) {
    long *sum = &step->sum;
#pragma omp for schedule(dynamic, step->chunk) reduction(+ : sum[0 : 1])
    EACH_ITEM {
        sum[0] += item;
        finish(step, item);
    }
    CHECK_EQ(step->sum, step->items * (step->items - 1) / 2);
}

static void sections(struct Step *step) {
#pragma omp sections nowait
    {
#pragma omp section
        for (int item = 0; item < step->items; item += 2) finish(step, item);
#pragma omp section
        for (int item = 1; item < step->items; item += 2) finish(step, item);
    }
}

static void singles(struct Step *step) {
    EACH_ITEM {
#pragma omp single nowait
        finish(step, item);
    }
}

static void copyprivate(struct Step *step) {
    uint64_t copied = 0;
#pragma omp single copyprivate(copied)
    {
        copied = step->seed;
        finish_all(step);
    }
    CHECK(copied == step->seed);
}

static void barriers(struct Step *step) {
    for (int round = 1; round <= step->chunk; round++) {
        ADD(step->counter, 1);
#pragma omp barrier
        CHECK(LOAD(step->counter) >= round * omp_get_num_threads());
    }
    static_loop(step);
}

// Long enough, at times, for the rest of the team to fall asleep.
static void straggler(struct Step *step) {
    if ((int)(step->seed % (unsigned)omp_get_num_threads()) == omp_get_thread_num()) {
        sleep_us(1L << step->seed / 1024 % 12);
        finish_all(step);
    }
}

static void finish_next(struct Step *step) {
    finish(step, LOAD(step->counter));
    add_slowly(&step->counter);
}

static void critical(struct Step *step) {
#pragma omp for nowait
    EACH_ITEM {
#pragma omp critical
#pragma omp critical(stress)
        finish_next(step);
    }
}

static void wide_atomic(struct Step *step) {
#pragma omp for nowait
    EACH_ITEM {
        long double before;
#pragma omp atomic capture
        before = step->wide++;
        finish(step, (long)before);
    }
}

static void locks(struct Step *step) {
    omp_nest_lock_t *lock = (omp_nest_lock_t *)step->lock;
#pragma omp single
    omp_init_nest_lock(lock);
#pragma omp for schedule(dynamic)
    EACH_ITEM {
        omp_set_nest_lock(lock);
        CHECK_EQ(omp_test_nest_lock(lock), 2);
        finish_next(step);
        omp_unset_nest_lock(lock);
        omp_unset_nest_lock(lock);
    }
#pragma omp master
    omp_destroy_nest_lock(lock);
}

static void split(struct Step *step, int first, int end) {
    if (end - first < 2) {
        if (first < end) finish(step, first);
        return;
    }
    int middle = (first + end) / 2;
#pragma omp task final(end - first < step->chunk) priority(first % 3)
    split(step, first, middle);
#pragma omp task untied if (first % 5)
    split(step, middle, end);
    if (step->seed % 2) {
#pragma omp taskwait
    }
}

static void task_tree(struct Step *step) {
#pragma omp single nowait
    split(step, 0, step->items);
}

static void task_chains(struct Step *step) {
#pragma omp single nowait
    EACH_ITEM {
        int earlier = item < step->chunk ? item : item - step->chunk;
#pragma omp task depend(out : step->done[item]) depend(in : step->done[earlier]) depend(mutexinoutset : step->counter)
        {
            if (earlier < item) CHECK_EQ(LOAD(step->done[earlier]), 1);
            CHECK_EQ(ADD(step->counter, 1), 0);
            finish(step, item);
            ADD(step->counter, -1);
        }
    }
}

static void taskloop(struct Step *step) {
#pragma omp single nowait
    {
        long sum = 0;
#pragma omp taskloop grainsize(step->chunk) reduction(+ : sum)
        EACH_ITEM {
            sum += item;
            finish(step, item);
        }
        check_all_done(step);
        CHECK_EQ(sum, step->items * (step->items - 1) / 2);
    }
}

static void tasks_at_barrier(struct Step *step) {
#pragma omp for schedule(dynamic, step->chunk)
    EACH_ITEM {
#pragma omp task
        finish(step, item);
    }
    check_all_done(step);
}

static void detached_task(struct Step *step) {
#pragma omp single nowait
#pragma omp taskgroup
    {
        omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp task detach(event)
        {
            omp_event_handle_t own = event;
#pragma omp task
            {
                finish_all(step);
                omp_fulfill_event(own);
            }
        }
    }
}

static void cancelled_region(struct Step *step) {
#pragma omp single nowait
    {
#pragma omp parallel num_threads(1 + step->chunk % 4)
        {
            if (omp_get_thread_num() == omp_get_num_threads() - 1) {
                finish_all(step);
#pragma omp cancel parallel
            }
#pragma omp barrier
            CHECK(!omp_get_cancellation());
        }
    }
}

static void nested_regions(struct Step *step) {
#pragma omp for schedule(dynamic) nowait
    EACH_ITEM {
        if (item < 2) step->region->nest(step->region, step->seed + item);
        finish(step, item);
    }
}

static const struct Construct constructs[] = {
    {"static loops", static_loop, false},
    {"dynamic loops", dynamic_loop, false},
    {"guided loops", guided_loop, false},
    {"runtime loops", runtime_loop, false},
    {"ordered loops", ordered_loop, false},
    {"doacross loops", doacross_loop, false},
    {"reductions", reduction, false},
    {"sections", sections, false},
    {"runs of singles", singles, false},
    {"copyprivates", copyprivate, false},
    {"runs of barriers", barriers, false},
    {"stragglers", straggler, false},
    {"critical loops", critical, true},
    {"wide atomic loops", wide_atomic, true},
    {"lock loops", locks, false},
    {"task trees", task_tree, false},
    {"task chains", task_chains, false},
    {"taskloops", taskloop, false},
    {"barriers with tasks", tasks_at_barrier, false},
    {"detached tasks", detached_task, false},
    {"cancelled regions", cancelled_region, false},
    {"nestings", nested_regions, false},
};

static void run_steps(struct Region *region) {
    CHECK_EQ(omp_get_level(), region->depth);
    CHECK_EQ(omp_get_num_threads(), region->size);
    for (int n = 0; n < region->steps; n++) region->step[n].construct->run(&region->step[n]);
}

static void run_region(struct Region *region) {
    omp_set_max_active_levels(MOST_DEPTH + 1);
    if (region->seed % 2) {
        omp_set_num_threads(region->size);
#pragma omp parallel
        run_steps(region);
    } else {
#pragma omp parallel num_threads(region->size) if (region->size > 1)
        run_steps(region);
    }
}

const struct Kit kit = {run_region, constructs, LENGTH(constructs)};
