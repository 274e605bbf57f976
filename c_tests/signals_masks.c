// Workers take the signal mask of the thread that starts or wakes them: a program that blocks a signal to collect it with
// sigwait still gets it, and a fault on a worker still reaches the program's handler.
//@ skip: windows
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

static bool is_blocked(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

static bool is_asleep(int thread) {
    char text[512];
    read_thread_file(thread, "stat", text, sizeof text);
    return strrchr(text, ')')[2] == 'S';
}

// Enough threads that some get their region from another worker.
enum { SIZE = 70 };

static void run_and_let_sleep(int number, bool blocked) {
    int ids[SIZE];
#pragma omp parallel num_threads(SIZE)
    {
        ids[omp_get_thread_num()] = thread_id();
        CHECK_EQ(is_blocked(number), blocked);
        CHECK(!is_blocked(SIGINT));
#pragma omp task
        CHECK(!is_blocked(SIGINT));
    }
    // A worker may also be asleep on its way out of the region, so look until the state lasts.
    for (int look = 0; look < 5; look++, sleep_us(20000))
        for (int n = 1; n < SIZE; n++) WAIT_UNTIL(is_asleep(ids[n]));
}

static void blocked_after_the_pool_started(int number) {
    sigset_t collected;
    sigemptyset(&collected);
    sigaddset(&collected, number);
    run_and_let_sleep(number, false);
    pthread_sigmask(SIG_BLOCK, &collected, NULL);
    kill(getpid(), number);
    run_and_let_sleep(number, true);
    CHECK_EQ(sigwaitinfo(&collected, NULL), number);
    pthread_sigmask(SIG_UNBLOCK, &collected, NULL);
    run_and_let_sleep(number, false);
}

static void blocks_later(void) {
    blocked_after_the_pool_started(SIGHUP);
    blocked_after_the_pool_started(SIGRTMIN + 1);
}

int main(void) {
    // Valgrind and qemu keep masks of their own, and threads that wait for them look asleep.
    if (!is_slow()) CHECK_EQ(status_of(blocks_later), 0);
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
