/* growth SHAPE COUNT: prints the CPU nanoseconds and the bytes of peak memory that a shape of COUNT items takes.
   Without arguments it prints each shape's name and a count that suits it. */
#include "timing.h"
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define PRAGMA(text) _Pragma(#text)

enum { THREADS = 4, WARM_UP_COUNT = 100, MOST_COUNT = 10 * 1000 * 1000 };
/* For the shapes that nest a task in each item. */
static const size_t STACK_BYTES = 1 << 30;

static long items_done;

static void work(void) { __atomic_fetch_add(&items_done, 1, __ATOMIC_RELAXED); }

static long work_done(void) { return __atomic_load_n(&items_done, __ATOMIC_RELAXED); }

#include "growth_tasks.h"

#include "growth_dependences.h"
#include "growth_loops.h"

struct shape {
    const char *name;
    void (*run)(long count);
    long count;
    int opens_region;
};

#define TASK_SHAPE(name, count) {#name, name, count, 0}
#define LOOP_SHAPE(name, count) {#name, name, count, 1}

static const struct shape shapes[] = {
    TASK_SHAPE(fan, 200000),
    TASK_SHAPE(waited_one_by_one, 200000),
    TASK_SHAPE(chain, 200000),
    TASK_SHAPE(waited_chain, 20000),
    TASK_SHAPE(chain_in_taskgroup, 200000),
    TASK_SHAPE(tree, 50000),
    TASK_SHAPE(waited_tree, 50000),
    TASK_SHAPE(rising_priorities, 100000),
    TASK_SHAPE(priorities_with_waits, 20000),
    TASK_SHAPE(priority_tree, 20000),
    TASK_SHAPE(nested_taskgroups, 20000),
    TASK_SHAPE(cancelled_taskgroups, 200000),
    TASK_SHAPE(nested_beside_cancelled, 20000),
    TASK_SHAPE(discarded_tasks, 200000),
    TASK_SHAPE(taskloop_grainsize, 200000),
    TASK_SHAPE(taskloop_nogroup, 200000),
    TASK_SHAPE(task_reduction, 50000),
    TASK_SHAPE(detached, 200000),
    TASK_SHAPE(inout_chain, 20000),
    TASK_SHAPE(inout_chain_held_back, 20000),
    TASK_SHAPE(new_addresses, 20000),
    TASK_SHAPE(new_addresses_held_back, 20000),
    TASK_SHAPE(readers_then_writers, 20000),
    TASK_SHAPE(readers_then_writers_held_back, 20000),
    TASK_SHAPE(waiting_readers_held_back, 10000),
    TASK_SHAPE(mutexinoutset, 20000),
    TASK_SHAPE(mutexinoutset_held_back, 20000),
    TASK_SHAPE(overlapping_mutexes, 20000),
    TASK_SHAPE(mutexes_then_readers, 20000),
    TASK_SHAPE(mutexes_then_readers_held_back, 20000),
    TASK_SHAPE(readers_of_ended_set, 20000),
#ifdef HAS_OPENMP_51_DEPENDENCES
    TASK_SHAPE(inoutset_then_readers, 20000),
    TASK_SHAPE(inoutset_then_readers_held_back, 20000),
    TASK_SHAPE(all_memory, 20000),
    TASK_SHAPE(all_memory_held_back, 20000),
#endif
    TASK_SHAPE(many_dependences, 20000),
    TASK_SHAPE(taskwait_depend, 100000),
    TASK_SHAPE(depend_object, 20000),
    LOOP_SHAPE(static_blocks, 500000),
    LOOP_SHAPE(static_chunks, 500000),
    LOOP_SHAPE(dynamic_monotonic, 200000),
    LOOP_SHAPE(dynamic_nonmonotonic, 200000),
    LOOP_SHAPE(guided, 500000),
    LOOP_SHAPE(automatic, 500000),
    LOOP_SHAPE(runtime, 200000),
    LOOP_SHAPE(loops_with_barriers, 10000),
    LOOP_SHAPE(ordered_static, 2000),
    LOOP_SHAPE(ordered_dynamic, 2000),
    LOOP_SHAPE(ordered_growing_team, 2000),
    LOOP_SHAPE(doacross_static, 2000),
    LOOP_SHAPE(doacross_dynamic, 2000),
    LOOP_SHAPE(doacross_growing_team, 2000),
    LOOP_SHAPE(doacross_wavefront, 20000),
    LOOP_SHAPE(loops_run_ahead, 20000),
    LOOP_SHAPE(singles_run_ahead, 200000),
    LOOP_SHAPE(cancelled_after_run_ahead, 20000),
};

static void run_shape(const struct shape *shape, long count) {
    items_done = 0;
    if (shape->opens_region) {
        shape->run(count);
    } else {
#pragma omp parallel
#pragma omp single
        shape->run(count);
    }
    require(work_done() == count, "every item ran once");
}

/* getrusage would count the peak of the process that started this one. */
static double peak_bytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    require(status != NULL, "/proc/self/status opens");
    char line[256];
    while (fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", strlen("VmHWM:")) != 0) {}
    fclose(status);
    return 1024 * atof(line + strlen("VmHWM:"));
}

static void *measure(void *argument) {
    const struct shape *shape = argument;
    omp_set_num_threads(THREADS);
    run_shape(shape, WARM_UP_COUNT);
    double bytes = peak_bytes(), start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    run_shape(shape, shape->count);
    double spent = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start;
    printf("%.0f %.0f\n", spent, peak_bytes() - bytes);
    return NULL;
}

int main(int argc, char **argv) {
    struct shape chosen = {0};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (argc == 1) printf("%s %ld\n", shapes[i].name, shapes[i].count);
        else if (strcmp(argv[1], shapes[i].name) == 0) chosen = shapes[i];
    }
    if (argc == 1) return 0;
    require(argc == 3 && chosen.name, "usage: growth [SHAPE COUNT]");
    chosen.count = atol(argv[2]);
    require(chosen.count > 0 && chosen.count <= MOST_COUNT && chosen.count % 10 == 0, "COUNT is 10, 20, ... 10000000");

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    require(pthread_create(&thread, &attributes, measure, &chosen) == 0, "a thread starts");
    return pthread_join(thread, NULL);
}
