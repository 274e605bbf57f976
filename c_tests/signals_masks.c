// Workers take the signal mask of the thread that starts them: a program that blocks a signal to collect it with
// sigwait still gets it, and a fault on a worker still reaches the program's handler.
#include "process.h"
#include "work.h"

#include <setjmp.h>
#include <sys/mman.h>

static _Thread_local sigjmp_buf recovery;

static void recover(int number) { siglongjmp(recovery, number); }

static bool faults(volatile char *address) {
    if (sigsetjmp(recovery, 1)) return true;
    *address = 1;
    return false;
}

int main(void) {
    sigset_t collected, after;
    sigemptyset(&collected);
    sigaddset(&collected, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &collected, NULL);
    CHECK_EQ(exercise(4), 4);
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    CHECK(sigismember(&after, SIGTERM) && !sigismember(&after, SIGINT));

    int number = 0;
    kill(getpid(), SIGTERM);
    sleep_us(10000);
    sigwait(&collected, &number);
    CHECK_EQ(number, SIGTERM);

    signal(SIGSEGV, recover);
    char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#pragma omp parallel num_threads(4)
    CHECK(faults(page));
}
