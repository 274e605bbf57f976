/* warm: prints the allocations, then the system calls, that 1,000 warm regions make on all their threads.
 *
 * Each figure is the median of many such stretches, since a thread that loses its CPU makes the others yield or
 * sleep. The regions run in a child process, whose system calls this one counts with ptrace.
 */
#define _GNU_SOURCE
#include "timing.h"
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REGIONS = 1000, MOST_STRETCHES = 2000 };

static atomic_long allocations, *system_call_stops;

#define COUNTED(name, parameters, ...)                                                                                 \
    void *__libc_##name parameters;                                                                                    \
    void *name parameters {                                                                                            \
        allocations++;                                                                                                 \
        return __libc_##name(__VA_ARGS__);                                                                             \
    }
COUNTED(malloc, (size_t size), size)
COUNTED(calloc, (size_t count, size_t size), count, size)
COUNTED(realloc, (void *block, size_t size), block, size)
COUNTED(memalign, (size_t alignment, size_t size), alignment, size)

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    return (*block = memalign(alignment, size)) ? 0 : ENOMEM;
}

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static int median(int *values, int count) {
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static void run_regions(void) {
    static int allocated[MOST_STRETCHES], called[MOST_STRETCHES];
    int stretches = 0;
    for (double end = now() + 1e9; stretches < MOST_STRETCHES && now() < end; stretches++) {
        long allocations_before = allocations, stops_before = *system_call_stops;
        for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel
            compute(10);
        }
        allocated[stretches] = (int)(allocations - allocations_before);
        /* A call stops once on the way in, and once on the way out. */
        called[stretches] = (int)(*system_call_stops - stops_before + 1) / 2;
    }
    printf("%d %d\n", median(allocated, stretches), median(called, stretches));
}

static int count_system_calls(pid_t child) {
    int status;
    require(waitpid(child, &status, 0) == child && WIFSTOPPED(status), "tracing the child");
    ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL);
    ptrace(PTRACE_SYSCALL, child, 0, 0);
    for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status)) {
            long signal = WSTOPSIG(status);
            *system_call_stops += signal == (SIGTRAP | 0x80);
            ptrace(PTRACE_SYSCALL, thread, 0, (signal & 0x7f) == SIGTRAP || signal == SIGSTOP ? 0 : signal);
        } else if (thread == child) {
            return status != 0;
        }
    }
    return 1;
}

int main(void) {
    system_call_stops = mmap(NULL, sizeof(atomic_long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(system_call_stops != MAP_FAILED, "mmap");
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child > 0) return count_system_calls(child);

    require(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0, "ptrace");
    raise(SIGSTOP);
    run_regions();
    require(*system_call_stops > 0 && allocations > 0, "counting the cost of starting the team");
    return 0;
}
