// Seccomp filters, for the test programs.
#pragma once
#include "process.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

// From now on the call ends the process, on this thread and those that it starts.
static inline void forbid(unsigned call) {
    struct sock_filter program[] = {
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, 0},
        {BPF_JMP | BPF_JEQ, 1, 0, call},
        {BPF_RET, 0, 0, SECCOMP_RET_ALLOW},
        {BPF_RET, 0, 0, SECCOMP_RET_KILL_PROCESS},
    };
    struct sock_fprog filter = {LENGTH(program), program};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0, "seccomp");
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0, "seccomp");
}
