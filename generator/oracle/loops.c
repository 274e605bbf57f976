// Who ran each iteration and in what order, and what the schedule allows.
#include "inside.h"

struct item {
    word owner;
    // Its place among the loop's visits, from 1.
    word visited;
};

struct loop {
    word line, trips, visits, turn;
    // What the first visitor found.
    int threads, chunk;
    omp_sched_t kind;
    struct item *items;
};

word new_loop(word line, word trips, word rounds) {
    struct loop *loops = zeroed(rounds, sizeof *loops);
    for (word round = 0; round < rounds; round++)
        loops[round] = (struct loop){.line = line, .trips = trips, .items = zeroed(trips, sizeof(struct item))};
    return (word)loops;
}

word in_round(word loop, word round) { return (word)((struct loop *)loop + round); }

word iteration(word line, word value, word first, word step, word trips) {
    uint64_t distance = step > 0 ? (uint64_t)value - first : (uint64_t)first - value, stride = labs(step);
    DEMAND(distance % stride == 0 && distance / stride < (uint64_t)trips, line, "the loop has no value %ld", value);
    return (word)(distance / stride);
}

void visit_for(word handle, word item, word owner) {
    struct loop *loop = (struct loop *)handle;
    DEMAND(item >= 0 && item < loop->trips, loop->line, "there is no item %ld", item);
    dawdle();
    word place = ADD(loop->visits, 1) + 1;
    if (place == 1) {
        loop->threads = omp_get_num_threads();
        omp_get_schedule(&loop->kind, &loop->chunk);
    }
    loop->items[item].owner = owner;
    DEMAND(ADD(loop->items[item].visited, place) == 0, loop->line, "item %ld ran twice", item);
}

void visit(word loop, word item) { visit_for(loop, item, omp_get_thread_num()); }

void take_turn(word handle, word item) {
    struct loop *loop = (struct loop *)handle;
    dawdle();
    DEMAND(item >= loop->turn, loop->line, "item %ld had its turn after item %ld", item, loop->turn - 1);
    loop->turn = item + 1;
}

void expect_visited(word handle, word item) {
    struct loop *loop = (struct loop *)handle;
    DEMAND(LOAD(loop->items[item].visited), loop->line, "item %ld of %ld has not run", item, loop->trips);
}

void expect_all_visited(word loop) {
    for (word item = 0; item < ((struct loop *)loop)->trips; item++) expect_visited(loop, item);
}

// The number of items from `start` on that have its owner.
static word run_at(const struct loop *loop, word start) {
    word end = start;
    while (end < loop->trips && loop->items[end].owner == loop->items[start].owner) end++;
    return end - start;
}

#define FOR_EACH_RUN(loop) for (word start = 0, length; (length = run_at(loop, start)) > 0; start += length)

static void expect_monotonic(const struct loop *loop) {
    word *latest = zeroed(loop->threads, sizeof *latest);
    for (const struct item *item = loop->items; item < loop->items + loop->trips; item++) {
        DEMAND(item->visited > latest[item->owner], loop->line, "thread %ld went backwards", item->owner);
        latest[item->owner] = item->visited;
    }
    free(latest);
}

void expect_round_robin(word handle, word chunk, word owners) {
    const struct loop *loop = (struct loop *)handle;
    word runs = 0;
    FOR_EACH_RUN(loop) runs++;
    DEMAND(chunk || runs <= owners, loop->line, "%ld blocks for %ld owners", runs, owners);
    for (word item = 0; chunk && item < loop->trips; item++) {
        word owner = loop->items[item].owner;
        DEMAND(owner == item / chunk % owners, loop->line, "item %ld went to %ld of %ld", item, owner, owners);
    }
}

void expect_schedule(word handle, word kind, word chunk, word monotonic) {
    const struct loop *loop = (struct loop *)handle;
    if (kind == 0) {
        kind = loop->kind & ~omp_sched_monotonic;
        chunk = loop->chunk > 0 ? loop->chunk : 0;
        monotonic |= (loop->kind & omp_sched_monotonic) != 0;
    }
    if (monotonic) expect_monotonic(loop);
    if (kind == omp_sched_static) expect_round_robin(handle, chunk, loop->threads);
    FOR_EACH_RUN(loop) {
        bool fits = kind == omp_sched_dynamic ? !chunk || length % chunk == 0 : kind != omp_sched_guided || length >= chunk;
        DEMAND(fits || start + length == loop->trips, loop->line, "a chunk of %ld at item %ld", length, start);
    }
}

void expect_grainsize(word handle, word grainsize, word strict) {
    const struct loop *loop = (struct loop *)handle;
    FOR_EACH_RUN(loop) {
        bool fits = strict ? length == grainsize || (length < grainsize && start + length == loop->trips)
                           : (length >= grainsize || length == loop->trips) && length < 2 * grainsize;
        DEMAND(fits, loop->line, "a task of %ld iterations at item %ld", length, start);
    }
}

void expect_num_tasks(word handle, word tasks) {
    const struct loop *loop = (struct loop *)handle;
    word runs = 0;
    FOR_EACH_RUN(loop) runs++;
    DEMAND(runs == (tasks < loop->trips ? tasks : loop->trips), loop->line, "%ld tasks, not %ld", runs, tasks);
}
