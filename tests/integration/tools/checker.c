// A tool that ends the program unless events nest, pair up and agree with the inquiry functions.
// When it is finalised it prints how often each thing happened, and in how many cases the address was the program's.
#include "check.h"
#include <dlfcn.h>
#include <omp-tools.h>
#include <signal.h>
#include <sys/time.h>

enum { DEEPEST = 1 << 12, KINDS = 16, MARK = 0x5eed };
enum Subject { THREAD, REGION, IMPLICIT, TASK, WORK, CHUNK, SYNC, WAIT, MASKED, ACQUIRED, RELEASED, OTHER, SUBJECTS };
static const char *const NAMES[] = {"thread", "region", "implicit", "task",     "work",     "chunk",
                                    "sync",   "wait",   "masked",   "acquired", "released", "other"};
enum Other { CREATE, DEPENDENCE, FULFIL, REDUCTION, CANCEL, NESTED, ITERATIONS };
enum Stage { CREATED = 1, BEGUN, DETACHED, OVER };

static long counts[SUBJECTS][KINDS], in_program[SUBJECTS][KINDS], unfinished_tasks, samples;
static __thread int open_scopes[DEEPEST], depth;
static __thread const void *addresses[DEEPEST];
static void *runtime;
static ompt_get_thread_data_t get_thread_data;
static ompt_get_parallel_info_t get_parallel_info;
static ompt_get_task_info_t get_task_info;
static ompt_get_state_t get_state;

static void count(enum Subject subject, int kind, const void *at) {
    Dl_info object;
    ADD(counts[subject][kind], 1);
    if (getenv("CHECKER_ADDRESSES") && dladdr(at, &object) && object.dli_fbase != runtime)
        ADD(in_program[subject][kind], 1);
}

static void scope(enum Subject subject, int kind, ompt_scope_endpoint_t endpoint, const void *at) {
    CHECK_EQ(get_thread_data()->value, MARK);
    int name = (int)subject * KINDS + kind;
    if (endpoint == ompt_scope_begin) {
        count(subject, kind, at);
        if (depth < DEEPEST) open_scopes[depth] = name, addresses[depth] = at;
        depth++;
    } else {
        CHECK(depth-- > 0);
        if (depth < DEEPEST) CHECK_EQ(open_scopes[depth], name);
        // The tasks that a thread ran while it waited have made calls of their own.
        if (depth < DEEPEST && subject == WAIT) CHECK(addresses[depth] == at);
    }
}

static void check_running(ompt_data_t *region, ompt_data_t *task) {
    ompt_data_t *running, *its_region, *innermost;
    int size, number;
    CHECK_EQ(get_task_info(0, NULL, &running, NULL, &its_region, &number), 2);
    CHECK_EQ(get_parallel_info(0, &innermost, &size), 2);
    CHECK(running == task && its_region == innermost && (region == NULL || region == innermost));
    CHECK(innermost->value == MARK && number >= 0 && number < size);
}

static void on_thread_begin(ompt_thread_t kind, ompt_data_t *thread) {
    CHECK_EQ(thread->value, 0);
    thread->value = MARK;
    scope(THREAD, 0, ompt_scope_begin, NULL);
    count(THREAD, (int)kind, NULL);
}

static void on_thread_end(ompt_data_t *thread) {
    CHECK(thread == get_thread_data());
    scope(THREAD, 0, ompt_scope_end, NULL);
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region, unsigned requested,
                              int flags, const void *at) {
    check_running(NULL, task);
    CHECK(region->value == 0 && requested > 0 && frame->enter_frame.ptr != NULL);
    region->value = MARK;
    scope(REGION, (flags & ompt_parallel_league) != 0, ompt_scope_begin, at);
}

static void on_parallel_end(ompt_data_t *region, ompt_data_t *task, int flags, const void *at) {
    check_running(NULL, task);
    CHECK_EQ(region->value, MARK);
    region->value = 0;
    scope(REGION, (flags & ompt_parallel_league) != 0, ompt_scope_end, at);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task, unsigned size,
                             unsigned index, int flags) {
    if (endpoint == ompt_scope_begin) {
        CHECK(task->value == 0 && (index < size || flags == ompt_task_initial));
        task->value = BEGUN;
        if (flags == ompt_task_initial) region->value = MARK;
    }
    check_running(region, task);
    scope(IMPLICIT, flags, endpoint, NULL);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                           int has_dependences, const void *at) {
    check_running(NULL, parent);
    CHECK(task->value == 0 && frame->enter_frame.ptr != NULL);
    CHECK((flags & ompt_task_explicit) || ((flags & ompt_task_taskwait) && has_dependences));
    task->value = CREATED;
    ADD(unfinished_tasks, 1);
    count(OTHER, CREATE, at);
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
    if (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill) count(OTHER, FULFIL, NULL);
    if (status == ompt_task_early_fulfill) return;
    CHECK_EQ(prior->value, status == ompt_task_late_fulfill   ? DETACHED
                           : status == ompt_taskwait_complete ? CREATED
                                                              : BEGUN);
    if (status == ompt_task_switch || status == ompt_task_yield) {
        CHECK_EQ(next->value, CREATED);
        next->value = BEGUN;
        scope(TASK, 0, ompt_scope_begin, NULL);
        return;
    }
    prior->value = status == ompt_task_detach ? DETACHED : OVER;
    ADD(unfinished_tasks, -(status != ompt_task_detach));
    if (next == NULL) return;
    CHECK_EQ(next->value, BEGUN);
    scope(TASK, 0, ompt_scope_end, NULL);
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *list, int length) {
    CHECK(task->value != 0 && list != NULL);
    ADD(counts[OTHER][DEPENDENCE], length);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                    uint64_t iterations, const void *at) {
    (void)iterations;
    check_running(region, task);
    scope(WORK, (int)kind, endpoint, at);
}

static void on_dispatch(ompt_data_t *region, ompt_data_t *task, ompt_dispatch_t kind, ompt_data_t instance) {
    check_running(region, task);
    count(CHUNK, (int)kind, NULL);
    if (kind != ompt_dispatch_section)
        ADD(counts[OTHER][ITERATIONS], (long)((ompt_dispatch_chunk_t *)instance.ptr)->iterations);
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                           ompt_data_t *task, const void *at) {
    check_running(region, task);
    scope(SYNC, (int)kind, endpoint, at);
}

static void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                                ompt_data_t *task, const void *at) {
    check_running(region, task);
    int state = get_state(NULL);
    CHECK(state >= ompt_state_wait_barrier && state <= ompt_state_wait_taskgroup);
    scope(WAIT, (int)kind, endpoint, at);
}

static void on_reduction(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                         ompt_data_t *task, const void *at) {
    check_running(region, task);
    CHECK_EQ(kind, ompt_sync_region_reduction);
    scope(OTHER, REDUCTION, endpoint, at);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task, const void *at) {
    check_running(region, task);
    scope(MASKED, 0, endpoint, at);
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *at) {
    CHECK(id != 0);
    count(ACQUIRED, (int)kind, at);
}

static void on_mutex_released(ompt_mutex_t kind, ompt_wait_id_t id, const void *at) {
    CHECK(id != 0);
    count(RELEASED, (int)kind, at);
}

static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id, const void *at) {
    CHECK(id != 0);
    if (endpoint == ompt_scope_begin) count(OTHER, NESTED, at);
}

static void on_cancel(ompt_data_t *task, int flags, const void *at) {
    check_running(NULL, task);
    if (flags & ompt_cancel_activated) count(OTHER, CANCEL, at);
}

static int on_control_tool(uint64_t command, uint64_t modifier, void *argument, const void *at) {
    CHECK(argument == NULL && at != NULL);
    return (int)(command * 10 + modifier);
}

// As a sampling profiler does, at any instruction of any thread.
static void sample(int signal) {
    (void)signal;
    ompt_data_t *task, *region;
    ompt_frame_t *frame;
    get_state(NULL);
    for (int level = 0; level < 50 && get_task_info(level, NULL, &task, &frame, &region, NULL); level++)
        CHECK(task->value <= OVER && (region->value == MARK || region->value == 0) && frame != NULL);
    ADD(samples, 1);
}

static int initialize(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *tool) {
    Dl_info object;
    CHECK(initial_device == 0 && tool->value == MARK && dladdr((void *)lookup, &object));
    runtime = object.dli_fbase;
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
#define FIND(name) name = (ompt_##name##_t)lookup("ompt_" #name)
    FIND(get_thread_data), FIND(get_parallel_info), FIND(get_task_info), FIND(get_state);
#define ON(name) CHECK(set(ompt_callback_##name, (ompt_callback_t)on_##name) >= ompt_set_sometimes)
    ON(thread_begin), ON(thread_end), ON(parallel_begin), ON(parallel_end), ON(implicit_task), ON(task_create);
    ON(task_schedule), ON(dependences), ON(work), ON(dispatch), ON(sync_region), ON(sync_region_wait), ON(reduction);
    ON(masked), ON(mutex_acquired), ON(mutex_released), ON(nest_lock), ON(cancel), ON(control_tool);
    CHECK_EQ(set(ompt_callback_target, NULL), ompt_set_never);
    CHECK_EQ(set((ompt_callbacks_t)0, NULL), ompt_set_error);
    CHECK(lookup("ompt_no_such_function") == NULL);
    if (getenv("CHECKER_SAMPLES")) {
        struct sigaction action = {.sa_handler = sample, .sa_flags = SA_RESTART};
        sigaction(SIGPROF, &action, NULL);
        setitimer(ITIMER_PROF, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    }
    return 1;
}

static void finalize(ompt_data_t *tool) {
    CHECK_EQ(tool->value, MARK);
    for (int subject = 0; subject < SUBJECTS; subject++)
        for (int kind = 0; kind < KINDS; kind++)
            if (counts[subject][kind])
                printf("%s %d: %ld, %ld\n", NAMES[subject], kind, counts[subject][kind], in_program[subject][kind]);
    printf("finalised with %ld scopes and %ld tasks open, after %s samples\n", (long)depth, unfinished_tasks,
           samples ? "some" : "no");
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime_version) {
    static ompt_start_tool_result_t tool = {initialize, finalize, {MARK}};
    CHECK(version == 202111 && strstr(runtime_version, "monomp") != NULL);
    return getenv("CHECKER_DECLINES") ? NULL : &tool;
}
