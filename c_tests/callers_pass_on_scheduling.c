// A team is scheduled and confined as its caller is, whoever had its workers before.
//@ skip: valgrind qemu windows
//@ env:
//@ env: MONOMP_SHARE_WORKERS=true
#include "sandbox.h"
#include "work.h"

// musl's wrappers for a thread's policy always fail.
static int own_policy(void) { return (int)syscall(SYS_sched_getscheduler, 0); }

static cpu_set_t own_cpus(void) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return cpus;
}

static void check_team(void) {
    const cpu_set_t cpus = own_cpus();
    const int nice = getpriority(PRIO_PROCESS, 0), policy = own_policy(), filter = prctl(PR_GET_SECCOMP);
#pragma omp parallel num_threads(3)
    {
        const cpu_set_t own = own_cpus();
        CHECK(CPU_EQUAL(&own, &cpus));
        CHECK_EQ(getpriority(PRIO_PROCESS, 0), nice);
        CHECK_EQ(own_policy(), policy);
        CHECK_EQ(prctl(PR_GET_SECCOMP), filter);
    }
}

enum { PINNED, PLAIN, NICE, BATCH, FILTERED, KINDS };

static void *caller(void *kind) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    switch (*(int *)kind) {
    case PINNED:
        CHECK_EQ(sched_setaffinity(0, sizeof one, &one), 0);
        CHECK_EQ(omp_get_max_threads(), 1);
        break;
    case NICE:
        CHECK_EQ(setpriority(PRIO_PROCESS, 0, 19), 0);
        break;
    case BATCH:
        CHECK_EQ(syscall(SYS_sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0}), 0);
        break;
    case FILTERED:
        forbid(SYS_sched_setaffinity);
        break;
    default:
        break;
    }
    check_team();
    return NULL;
}

static void ask_alone(void) { _exit(omp_get_max_threads() % 64); }

int main(void) {
    const int alone = live_threads(), usual = status_of(ask_alone);
    for (int turn = 0; turn < 4 * KINDS; turn++) {
        int kind = turn % 2 ? PLAIN : turn / 2 % KINDS;
        join(spawn(caller, &kind));
    }
    // The first user was pinned.
    CHECK_EQ(omp_get_max_threads() % 64, usual);
    check_team();
    if (!getenv("MONOMP_SHARE_WORKERS")) WAIT_UNTIL(live_threads() - alone == 2);
}
