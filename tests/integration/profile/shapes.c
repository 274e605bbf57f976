/* shapes NAME...: runs regions of a known shape. Most of them sleep for work, so load does not change the shape. */
#define _GNU_SOURCE
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHAPE __attribute__((noinline)) void

static double worked;
static const char *program;

static void work(int microseconds) {
    double start = omp_get_wtime();
    if (microseconds) usleep(microseconds);
    double took = omp_get_wtime() - start;
#pragma omp atomic
    worked += took;
}

SHAPE even(void) {
#pragma omp parallel num_threads(2) /* the line of even */
    work(20000);
}

SHAPE lopsided(void) {
#pragma omp parallel for num_threads(2) schedule(static)
    for (int i = 0; i < 4; i++) work(i < 2 ? 0 : 15000);
}

/* No schedule could split its one long iteration. */
SHAPE dynamic(void) {
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int i = 0; i < 4; i++) work(i ? 0 : 20000);
}

/* Each thread works while the other waits at a barrier. */
SHAPE phases(void) {
#pragma omp parallel num_threads(2)
    for (int turn = 0; turn < 2; turn++) {
        if (omp_get_thread_num() == turn) work(10000);
#pragma omp barrier
    }
}

SHAPE tasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single nowait
    for (int i = 0; i < 8; i++) {
#pragma omp task
        work(5000);
    }
}

/* Both threads contend for the runtime's own locks: those of the priority queue and of a task's successors. */
SHAPE contended(void) {
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 20000; i++) {
#pragma omp task priority(1) depend(inout : worked)
        __asm__ volatile("");
#pragma omp task priority(1)
        __asm__ volatile("");
    }
}

SHAPE nested(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    even();
}

SHAPE empty(int threads) {
#pragma omp parallel num_threads(threads)
    __asm__ volatile("");
}

SHAPE tiny(void) {
    for (double end = omp_get_wtime() + 0.03; omp_get_wtime() < end;)
        for (int i = 0; i < 100; i++) empty(2);
}

SHAPE resizing(void) {
    for (int threads = 1; threads <= 3; threads++) empty(threads);
}

SHAPE flood(void) {
    for (int i = 0; i < 50000; i++) empty(1);
}

static void spin_on(int threads) {
    double end = omp_get_wtime() + 0.06;
#pragma omp parallel num_threads(threads)
    while (omp_get_wtime() < end) {}
}

SHAPE crowd(void) {
    spin_on(4 * omp_get_num_procs());
}

SHAPE pair(void) {
    spin_on(2);
}

/* Children that end in every way, each after a number of calls that tells which it is. */
static void family(void) {
    empty(2);
    for (int calls = 2; calls <= 5; calls++) {
        if (fork() == 0) {
            if (calls == 5) execl(program, program, "tasks", NULL);
            for (int i = 0; i < calls; i++) empty(2);
            if (calls == 2) exit(0);
            if (calls == 3) _exit(0);
            raise(SIGKILL);
        }
        wait(NULL);
    }
    exit(0);
}

static void terminate_parent(void) {
    kill(getppid(), SIGTERM);
    sleep(60);
}

static void close_everything(void) {
    for (int file = 3; file < 256; file++) close(file);
    if (chdir("/")) abort();
}

static void small_files(void) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, 200000});
}

#define ENTRY(name) {#name, name}
static const struct {
    const char *name;
    void (*call)(void);
} shapes[] = {ENTRY(even), ENTRY(lopsided), ENTRY(dynamic), ENTRY(phases), ENTRY(tasks), ENTRY(nested),
              ENTRY(tiny), ENTRY(resizing), ENTRY(flood), ENTRY(crowd), ENTRY(pair), ENTRY(family),
              ENTRY(terminate_parent), ENTRY(close_everything), ENTRY(small_files), ENTRY(contended)};

/* Calls each shape ten times, and prints its name, the seconds that it took, and the seconds of work in it. */
int main(int argc, char **argv) {
    program = argv[0];
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
            if (strcmp(argv[word], shapes[i].name) != 0) continue;
            double start = omp_get_wtime();
            worked = 0;
            for (int call = 0; call < 10; call++) shapes[i].call();
            printf("%s %f %f\n", argv[word], omp_get_wtime() - start, worked);
        }
    return 0;
}
