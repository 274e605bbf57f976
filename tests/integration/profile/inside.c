/* inside NAME...: runs regions whose constructs, labels and faults are known. Most of them sleep for work. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHAPE __attribute__((noinline)) void

static volatile long sink;

static void work(int milliseconds) {
    if (milliseconds) usleep(1000 * milliseconds);
}

SHAPE constructs(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    for (int call = 0; call < 3; call++) {
#pragma omp parallel num_threads(2)
        {
#pragma omp for /* even loop */
            for (int i = 0; i < 4; i++) work(10);
#pragma omp single nowait
            sink = 1;
#pragma omp for /* uneven loop */
            for (int i = 0; i < 4; i++) work(i < 2 ? 0 : 20);
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 6; i++) work(10);
#pragma omp critical
            work(10);
#pragma omp barrier /* barrier */
            omp_set_lock(&lock); /* lock */
            work(5);
            omp_unset_lock(&lock);
#pragma omp barrier
#pragma omp single /* single */
            work(10);
            sink = 1;
        }
    }
    omp_destroy_lock(&lock);
}

SHAPE two_tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        for (int i = 0; i < 6; i++) {
#pragma omp task /* short task */
            work(5);
#pragma omp task /* long task */
            work(20);
        }
#pragma omp taskwait
        sink = 1;
    }
}

SHAPE combined(void) {
    for (int call = 0; call < 3; call++) {
#pragma omp parallel for num_threads(2) schedule(guided)
        for (int i = 0; i < 8; i++) work(1);
    }
}

SHAPE brief(void) {
#pragma omp parallel num_threads(2)
    work(10);
}

SHAPE serial(void) {
    work(100);
    brief();
    work(200);
    brief();
    work(50);
}

static void *call_brief(void *unused) {
    brief();
    return unused;
}

SHAPE labels(void) {
    int (*push)(const char *) = dlsym(RTLD_DEFAULT, "monomp_label_push");
    int (*pop)(void) = dlsym(RTLD_DEFAULT, "monomp_label_pop");
    if (pop() != EINVAL || push(NULL) != EINVAL) abort();
    char name[] = "solve";
    push(name);
    name[0] = 0;
    brief();
    for (int step = 0; step < 2; step++) {
        push("</b>\x1b[2J\xff");
        brief();
        pop();
    }
    pthread_t other;
    pthread_create(&other, NULL, call_brief, NULL);
    pthread_join(other, NULL);
    if (pop()) abort();
    brief();
}

SHAPE ramp(void) {
    if (!getenv("OMP_SCHEDULE")) omp_set_schedule(omp_sched_static, 0);
#pragma omp parallel for num_threads(2) schedule(runtime)
    for (int i = 0; i < 64; i++) work(i / 8);
}

SHAPE one_each(void) {
    omp_set_schedule(omp_sched_static, 0);
#pragma omp parallel for num_threads(2) schedule(runtime)
    for (int i = 0; i < 2; i++) work(50 * i);
}

SHAPE by_hand(void) {
#pragma omp parallel num_threads(2)
    work(50 * omp_get_thread_num());
}

static void *lopsided(void *unused) {
    for (int call = 0; call < 5; call++) {
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 8; i++) work(i < 4 ? 0 : 10);
    }
    return unused;
}

SHAPE overlapping(void) {
    pthread_t callers[4];
    for (int i = 0; i < 4; i++) pthread_create(&callers[i], NULL, lopsided, NULL);
    for (int i = 0; i < 4; i++) pthread_join(callers[i], NULL);
}

static void *spin(void *unused) {
    while (sink >= 0) {}
    return unused;
}

SHAPE beside_other_threads(void) {
    cpu_set_t all, two;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&two);
    for (int cpu = 0; CPU_COUNT(&two) < 2; cpu++)
        if (CPU_ISSET(cpu, &all)) CPU_SET(cpu, &two);
    sched_setaffinity(0, sizeof two, &two);
    pthread_t other;
    for (int i = 0; i < 12; i++) pthread_create(&other, NULL, spin, NULL);
    for (int call = 0; call < 10; call++) {
        double end = omp_get_wtime() + 0.1;
#pragma omp parallel num_threads(2)
        while (omp_get_wtime() < end) {}
    }
}

static char *touch(long pages) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    long page = sysconf(_SC_PAGESIZE);
    char *block = malloc(pages * page);
#pragma omp parallel for num_threads(2) schedule(guided)
    for (long i = 0; i < pages; i++) block[i * page] = 1;
    return block;
}

SHAPE temporaries(void) {
    for (int step = 0; step < 40; step++) {
        char *blocks[8];
        for (int i = 0; i < 8; i++) blocks[i] = touch(500);
        for (int i = 0; i < 8; i++) free(blocks[i]);
    }
}

SHAPE first_touch(void) {
    free(touch(30000));
}

static long fibonacci(int n, int cutoff) {
    if (n < 2) return n;
    if (n < cutoff) return fibonacci(n - 1, cutoff) + fibonacci(n - 2, cutoff);
    long one, other;
#pragma omp task shared(one)
    one = fibonacci(n - 1, cutoff);
#pragma omp task shared(other)
    other = fibonacci(n - 2, cutoff);
#pragma omp taskwait
    return one + other;
}

static void tree(int cutoff) {
#pragma omp parallel num_threads(1)
    sink = fibonacci(25, cutoff);
}

SHAPE tiny_tasks(void) {
    tree(0);
}

SHAPE cut_off_tasks(void) {
    tree(15);
}

/* Three workers that are alike, and one that is not. */
SHAPE workers(void) {
    for (int worker = 0; worker < 4; worker++)
        if (fork() == 0) {
            (worker < 3 ? brief : combined)();
            _exit(0);
        }
    while (wait(NULL) > 0) {}
}

#define ENTRY(name) {#name, name}
static const struct {
    const char *name;
    void (*call)(void);
} shapes[] = {ENTRY(constructs), ENTRY(two_tasks), ENTRY(combined), ENTRY(brief), ENTRY(serial), ENTRY(labels),
              ENTRY(ramp), ENTRY(one_each), ENTRY(by_hand), ENTRY(overlapping), ENTRY(beside_other_threads),
              ENTRY(temporaries), ENTRY(first_touch), ENTRY(tiny_tasks), ENTRY(cut_off_tasks), ENTRY(workers)};

int main(int argc, char **argv) {
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
            if (strcmp(argv[word], shapes[i].name) == 0) shapes[i].call();
    return 0;
}
