// Runs the cases that its arguments name, on two or more devices that have memory of their own and the host's
// address space. As a library, `run` does the same for one case.
#include "check.h"
#include "image.h"
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>

enum { SIZE = 64 };

// Whether a region leaves the host's variable alone.
static bool runs_on_device(int device) {
    int value = 0;
#pragma omp target map(to : value) device(device)
    STORE(value, 1);
    return value == 0;
}

static void numbers(void) {
    int count = omp_get_num_devices();
    CHECK(count >= 2);
    CHECK_EQ(omp_get_initial_device(), count);
    CHECK_EQ(omp_get_device_num(), count);
    CHECK(omp_pause_resource_all(omp_pause_soft) == 0 && omp_pause_resource(omp_pause_soft, 0) == 0);
    CHECK(runs_on_device(omp_get_default_device()) && runs_on_device(1) && !runs_on_device(count));
}

static void data(void) {
    int value = 1, other = 0, host = omp_get_initial_device();
    omp_set_default_device(1);
#pragma omp target data map(tofrom : value)
    {
        CHECK(omp_target_is_present(&value, 1) && !omp_target_is_present(&value, 0));
#pragma omp target data map(tofrom : other) device(host)
        other++;
#pragma omp target map(tofrom : value)
        value += 10;
        CHECK_EQ(value, 1);
#pragma omp target update from(value)
        CHECK_EQ(value, 11);
        value = 0;
    }
    CHECK(value == 11 && other == 1 && !omp_target_is_present(&value, 1));
    omp_set_default_device(0);
}

static void memory(void) {
    int host = omp_get_initial_device(), values[SIZE], twin[SIZE] = {0}, corner[2][2] = {{0}}, last = 0;
    int *block = omp_target_alloc(sizeof values, 1);
    for (int i = 0; i < SIZE; i++) values[i] = i;
    CHECK_EQ(omp_target_memcpy(block, values, sizeof values, 0, 0, 1, host), 0);
    CHECK_EQ(omp_target_associate_ptr(twin, block, sizeof twin, 0, 1), 0);
#pragma omp target map(tofrom : twin, last) device(1)
    last = twin[SIZE - 1];
    CHECK(last == SIZE - 1 && twin[SIZE - 1] == 0);
    CHECK_EQ(omp_target_disassociate_ptr(twin, 1), 0);
    size_t two[] = {2, 2}, origin[] = {0, 0}, inside[] = {3, 4}, square[] = {8, 8};
    CHECK_EQ(omp_target_memcpy_rect(corner, block, sizeof(int), 2, two, origin, inside, two, square, host, 1), 0);
    CHECK(corner[0][0] == 28 && corner[1][1] == 37);
    omp_target_free(block, 1);
#ifdef __clang__
    int *shared = omp_alloc(sizeof *shared, llvm_omp_target_shared_mem_alloc);
#pragma omp target is_device_ptr(shared)
    *shared = 5;
    CHECK_EQ(*shared, 5);
    omp_free(shared, llvm_omp_target_shared_mem_alloc);
#endif
}

// Host tasks and device constructs take turns.
static void chain(void) {
    int value = 0, seen = -1;
#pragma omp task depend(out : value) shared(value)
    sleep_us(10000), value = 3;
#pragma omp target enter data map(to : value) depend(inout : value) nowait
    for (int digit = 0; digit < 4; digit++) {
#ifdef __clang__
        // Clang 16 copies only scalars when it makes the task.
        int own = digit;
#else
        int own[] = {digit, 0};
#endif
#pragma omp target map(alloc : value) firstprivate(own) depend(inout : value) nowait
        value = 10 * value + *(int *)&own;
        STORE(*(int *)&own, 9);
    }
#pragma omp task depend(in : value) shared(value, seen)
    seen = value;
#pragma omp target exit data map(from : value) depend(inout : value) nowait
#pragma omp target map(tofrom : value) depend(inout : value)
    value++;
    CHECK_EQ(seen, 3);
    CHECK_EQ(value, 30124);
#pragma omp taskwait
}

static void dependences(void) {
    chain();
#pragma omp parallel num_threads(3)
    chain();
}

// Two devices and the host each wait for the others.
static void meet_devices(void) {
    static int arrived;
    uintptr_t address = (uintptr_t)&arrived;
    int done[2] = {0, 0};
    arrived = 0;
    for (int device = 0; device < 2; device++) {
        omp_set_default_device(device);
#pragma omp target map(from : done[device : 1]) nowait
        {
            ADD(*(int *)address, 1);
            for (int seen = 0; seen < 3;) seen = LOAD(*(int *)address);
            done[device] = omp_is_initial_device() + 1;
        }
    }
    meet(&arrived, 3);
#pragma omp taskwait
    CHECK(done[0] && done[1]);
    omp_set_default_device(0);
}

// No team-mate is free to start the regions.
static void overlap(void) {
    meet_devices();
    int is_over = 0;
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) meet_devices(), STORE(is_over, 1);
        WAIT_UNTIL(LOAD(is_over));
    }
}

static void forked(void) {
    overlap();
    pid_t child = fork();
    if (child == 0) overlap(), _exit(0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// The vendor's library has changed neither whose threads these are nor where they run.
static void host_team(void) {
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    CHECK(runs_on_device(0));
    sched_getaffinity(0, sizeof after, &after);
    CHECK(CPU_EQUAL(&before, &after));
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() != 0) {
        char name[16];
        pthread_getname_np(pthread_self(), name, sizeof name);
        CHECK(strncmp(name, "monomp", 6) == 0);
    }
}

static void on_host(void) {
    int value = 0;
    for (int round = 0; round < 2; round++) {
#pragma omp target map(to : value)
        STORE(value, 1);
    }
    CHECK_EQ(value, 1);
}

static void no_devices(void) {
    CHECK_EQ(omp_get_num_devices(), 0);
    CHECK(!dlsym(RTLD_DEFAULT, "GOMP_PLUGIN_malloc"));
}

static void missing(void) { CHECK(!runs_on_device(99)); }

void run(const char *name) {
#define CASE(function) {#function, function}
    static const struct {
        const char *name;
        void (*function)(void);
    } cases[] = {CASE(numbers), CASE(data),      CASE(memory),  CASE(dependences), CASE(overlap),
                 CASE(forked),  CASE(host_team), CASE(on_host), CASE(no_devices),  CASE(missing)};
    for (int i = 0; i < LENGTH(cases); i++)
        if (strcmp(name, cases[i].name) == 0) return cases[i].function();
    FAIL("there is no case %s", name);
}

int main(int count, char **arguments) {
    for (int i = 1; i < count; i++) run(arguments[i]);
}
