// Many threads make the process's first OpenMP call at the same moment, while another forks.
//@ skip: windows
//@ env: OMP_NUM_THREADS=3
//@ skip: qemu
#include "process.h"
#include "work.h"

enum { CALLERS = 6 };
static pthread_barrier_t start;

static void use(void) { CHECK_EQ(exercise(omp_get_max_threads()), 3); }

static void *caller(void *number) {
    pthread_barrier_wait(&start);
    if (*(int *)number == 0) CHECK_EQ(status_of(use), 0);
    use();
    return NULL;
}

static void fresh_process(void) {
    pthread_barrier_init(&start, NULL, CALLERS);
    on_threads(CALLERS, caller);
}

int main(void) {
    for (int round = 0; round < rounds(30); round++) CHECK_EQ(status_of(fresh_process), 0);
}
