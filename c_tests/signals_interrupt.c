// Signals that interrupt every wait neither end a wait early nor lose a wake-up.
//@ skip: windows
//@ env:
//@ env: OMP_WAIT_POLICY=passive
#include "process.h"
#include "work.h"

enum { SIZE = 4 };
static int ids[SIZE], stop, caught;

static void handler(int number) {
    (void)number;
    // Profilers' handlers ask this.
    CHECK(omp_get_thread_num() < SIZE);
    ADD(caught, 1);
}

static void *pester(void *unused) {
    for (int n = 0; !LOAD(stop); n++) {
        syscall(SYS_tgkill, getpid(), ids[n % SIZE], SIGUSR1);
        sleep_us(is_slow() ? 5000 : 100);
    }
    return unused;
}

// In each construct one thread is slow, so that the others are asleep when the signals come.
static void every_kind_of_wait(int slow) {
    int arrived = 0, count = 0, next = 0, child = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(SIZE)
    {
        long delay = omp_get_thread_num() == slow ? 3000 : 0;
        sleep_us(delay);
        ADD(arrived, 1);
#pragma omp barrier
        CHECK_EQ(LOAD(arrived), SIZE);
        omp_set_lock(&lock);
        int before = count;
        sleep_us(delay);
        count = before + 1;
        omp_unset_lock(&lock);
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < SIZE; i++) {
            sleep_us(delay);
#pragma omp ordered
            CHECK_EQ(next++, i);
        }
#pragma omp single nowait
        {
#pragma omp task
            {
                sleep_us(3000);
                STORE(child, 1);
            }
            sleep_us(300);
#pragma omp taskwait
            CHECK(LOAD(child));
        }
        sleep_us(delay);
        ADD(arrived, 1);
    }
    CHECK(arrived == 2 * SIZE && count == SIZE);
    omp_destroy_lock(&lock);
}

int main(void) {
    // No SA_RESTART.
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
#pragma omp parallel num_threads(SIZE)
    ids[omp_get_thread_num()] = thread_id();
    pthread_t pesterer = spawn(pester, NULL);
    for (int round = 0; round < 12 || LOAD(caught) < 200; round++) {
        every_kind_of_wait(round % SIZE);
        sleep_us(3000);
        CHECK_EQ(exercise(1 + round % SIZE), 1 + round % SIZE);
    }
    STORE(stop, 1);
    join(pesterer);
}
