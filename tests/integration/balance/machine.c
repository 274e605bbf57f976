// Preloaded, it gives a process CPUS imaginary CPUs from FIRST_CPU on, which no other program is seen to use.
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static int first = 900, count = 16;

__attribute__((constructor)) static void read_settings(void) {
    const char *first_text = getenv("FIRST_CPU"), *count_text = getenv("CPUS");
    if (first_text) first = (int)strtol(first_text, NULL, 10);
    if (count_text) count = (int)strtol(count_text, NULL, 10);
}

int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cpus) {
    (void)thread;
    if (8 * size < (size_t)first + (size_t)count) return errno = EINVAL, -1;
    memset(cpus, 0, size);
    for (int cpu = first; cpu < first + count; cpu++) CPU_SET_S(cpu, size, cpus);
    return 0;
}

int sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *cpus) {
    (void)thread, (void)size, (void)cpus;
    return 0;
}
