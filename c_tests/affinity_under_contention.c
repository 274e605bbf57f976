// Workers that take turns with their primary may move to another CPU. The program never sees a changed mask, its own
// choice of CPUs stands, and a sandbox that forbids setting masks does not end it.
//@ skip: windows
//@ skip: valgrind qemu
//@ env:
//@ env: PINNED=1
//@ env: SANDBOXED=1
//@ env: KMP_AFFINITY=disabled
#include "affinity_masks.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

static int all_placed;

// For the calling thread alone.
static void die_on_setting_a_mask(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {LENGTH(rules), rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
            "seccomp");
}

// Each of two teams starts with both its threads on one CPU, and no CPU is idle.
static void *lead(void *number) {
    int home = *(int *)number ? HIGH : LOW, expected = getenv("PINNED") ? home : BOTH;
#pragma omp parallel num_threads(2)
    {
        set_mask(home);
        meet(&all_placed, 4);
        set_mask(expected);
        if (getenv("SANDBOXED")) die_on_setting_a_mask();
    }
    for (double end = now() + 0.5; now() < end;) {
#pragma omp parallel num_threads(2)
        for (int n = 0; n < 4; n++) CHECK_EQ(mask(), expected);
    }
    return NULL;
}

int main(void) {
    use_two_cpus();
    on_threads(2, lead);
}
