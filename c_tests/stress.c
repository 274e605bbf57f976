// Random regions of random constructs from both compilers, on application threads that come, go and fork.
// The seed fixes what each caller does; the interleaving is the machine's. scripts/stress runs it for longer.
//
//     stress PLUGIN PLUGIN SEED SECONDS THREADS
//
//@ host: plain
//@ plugin: same -DPLUGIN
//@ plugin: other -DPLUGIN
//@ flags: -latomic
//@ stdout: no fault found
//@ env: OMP_CANCELLATION=true
//@ args: 1 2 4
//@ env: OMP_CANCELLATION=true OMP_MAX_TASK_PRIORITY=2 OMP_WAIT_POLICY=passive
//@ args: 2 1 40
//@ env: MONOMP_SHARE_WORKERS=true
//@ args: 3 1 8
#ifdef PLUGIN
#include "stress_constructs.h"
#else
#include "stress.h"

#include <inttypes.h>

enum { CALLERS = 3, LEAST_REGIONS = 10, MOST_THREADS = 4096 };

static const struct Kit *kits[2];
static int most_threads;
static double deadline;

static struct {
    long regions, nested, resizes, callers, forks, largest, constructs[MOST_CONSTRUCTS];
} counts;

// A series of application threads, each started when the one before has ended.
static struct Caller {
    uint64_t random, region_seed;
    long progress;
    bool ended;
} callers[CALLERS];

static void nest(const struct Region *outer, uint64_t seed);

static void plan_step(struct Step *step, struct Region *region, uint64_t *random) {
    int which;
    do {
        which = below(random, kits[0]->count);
        step->construct = &kits[below(random, 2)]->constructs[which];
    } while (region->in_child && step->construct->takes_a_global_lock);
    ADD(counts.constructs[which], 1);
    step->region = region;
    step->seed = next_random(random);
    step->items = below(random, below(random, 4) ? 20 : MOST_ITEMS);
    step->chunk = 1 + below(random, 7);
}

static void run_region(uint64_t seed, int size, int depth, bool in_child) {
    struct Region *region = calloc(1, sizeof *region);
    CHECK(region);
    *region = (struct Region){.seed = seed, .size = size, .depth = depth, .in_child = in_child, .nest = nest};
    uint64_t random = seed;
    // Mostly short, because forks and joins are where the races are.
    region->steps = below(&random, below(&random, 4) || depth > 1 ? 4 : MOST_STEPS + 1);
    for (int n = 0; n < region->steps; n++) plan_step(&region->step[n], region, &random);
    kits[below(&random, 2)]->run_region(region);

    for (int n = 0; n < region->steps; n++) {
        const struct Step *step = &region->step[n];
        for (int item = 0; item < step->items; item++)
            if (step->done[item] != 1)
                FAIL("%s, step %d of region %#llx with %d threads: item %d of %d was done %d times",
                     step->construct->name, n, (unsigned long long)seed, size, item, step->items, step->done[item]);
    }
    free(region);
    ADD(counts.regions, 1);
}

static void nest(const struct Region *outer, uint64_t seed) {
    if (outer->depth == MOST_DEPTH) return;
    run_region(seed, 1 + (int)(seed % 3), outer->depth + 1, outer->in_child);
    ADD(counts.nested, 1);
}

static int pick_size(uint64_t *random) {
    if (below(random, 16) == 0) return most_threads;
    return 1 + below(random, below(random, 2) && most_threads > 4 ? 4 : most_threads);
}

static void run_child(uint64_t random) {
#if HAS_FORK
    pid_t child = fork_watched();
    if (child == 0) {
        for (int n = 0; n < 3; n++) {
            int size = pick_size(&random);
            run_region(next_random(&random), size, 1, true);
        }
        _exit(0);
    }
    CHECK_EQ(wait_for(child), 0);
    ADD(counts.forks, 1);
#else
    (void)random;
#endif
}

// However slow the machine, a run does some work.
static bool goes_on(const struct Caller *caller) { return caller->progress < LEAST_REGIONS || now() < deadline; }

static void *live_one_life(void *argument) {
    struct Caller *caller = argument;
    int size = pick_size(&caller->random);
    for (int left = 1 + below(&caller->random, 200); left > 0 && goes_on(caller); left--) {
        if (below(&caller->random, 3) == 0) {
            size = pick_size(&caller->random);
            ADD(counts.resizes, 1);
        }
        if (size > LOAD(counts.largest)) STORE(counts.largest, size);
        STORE(caller->region_seed, next_random(&caller->random));
        run_region(caller->region_seed, size, 1, false);
        ADD(caller->progress, 1);
        // An emulator has locks of its own, which a fork can catch while other threads hold them.
        if (below(&caller->random, 100) == 0 && !is_slow()) run_child(caller->random);
        if (below(&caller->random, 50) == 0) sleep_us(1L << below(&caller->random, 13));
    }
    return NULL;
}

static void *live_lives(void *argument) {
    struct Caller *caller = argument;
    do {
        join(spawn(live_one_life, caller));
        ADD(counts.callers, 1);
    } while (goes_on(caller));
    STORE(caller->ended, true);
    return NULL;
}

// Returns when every caller has ended. Aborts, for the sake of a debugger or a core file, if one stands still.
static void watch(void) {
    long seen[CALLERS] = {0};
    double seen_at[CALLERS] = {0};
    for (int running = CALLERS; running > 0; sleep_us(20000)) {
        running = 0;
        for (int n = 0; n < CALLERS; n++) {
            if (LOAD(callers[n].ended)) continue;
            running++;
            long progress = LOAD(callers[n].progress) + 1;
            if (progress != seen[n]) {
                seen[n] = progress;
                seen_at[n] = now();
            } else if (now() - seen_at[n] > 2.0 * patience()) {
                fprintf(stderr, "caller %d hangs in its region %ld (%#llx)\n", n, progress,
                        (unsigned long long)callers[n].region_seed);
                abort();
            }
        }
    }
}

static uint64_t number_from(const char *text, const char *name, uint64_t least, uint64_t most) {
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        FAIL("%s is \"%s\", not a whole number from %" PRIu64 " to %" PRIu64, name, text, least, most);
    return number;
}

static void print_counts(void) {
    printf("%12ld regions, of which %ld nested; the largest had %ld threads\n", counts.regions, counts.nested,
           counts.largest);
    printf("%12ld resizes\n%12ld application threads\n%12ld forks\n", counts.resizes, counts.callers, counts.forks);
    for (int n = 0; n < kits[0]->count; n++) printf("%12ld %s\n", counts.constructs[n], kits[0]->constructs[n].name);
    printf("%12ld MB at the peak\nno fault found\n", peak_megabytes());
}

int main(int argc, char **argv) {
    if (argc != 6) FAIL("usage: stress PLUGIN PLUGIN SEED SECONDS THREADS");
    for (int n = 0; n < 2; n++) kits[n] = &IN(open_plugin(argv[1 + n]), kit);
    CHECK(kits[0]->count <= MOST_CONSTRUCTS);
    uint64_t random = number_from(argv[3], "SEED", 0, UINT64_MAX);
    deadline = now() + (double)number_from(argv[4], "SECONDS", 1, UINT32_MAX);
    most_threads = (int)number_from(argv[5], "THREADS", 1, MOST_THREADS);
    printf("seed %s, %s seconds, teams of up to %d threads\n", argv[3], argv[4], most_threads);
    fflush(stdout);

    pthread_t threads[CALLERS];
    for (int n = 0; n < CALLERS; n++) {
        callers[n].random = next_random(&random);
        threads[n] = spawn(live_lives, &callers[n]);
    }
    watch();
    for (int n = 0; n < CALLERS; n++) join(threads[n]);
    CHECK(counts.regions > 0);
    print_counts();
}
#endif
