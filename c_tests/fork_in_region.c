// Any thread may fork from inside a region or a task. The child can run regions, and the parent's team carries on.
//@ skip: qemu windows
#include "process.h"
#include "work.h"

#include <spawn.h>

static void full_team(void) {
    CHECK_EQ(exercise(3), 3);
    CHECK_EQ(exercise(4), 4);
}

static void run_a_program(void) {
    execlp("sh", "sh", "-c", "exit 5", (char *)NULL);
    FAIL("cannot run sh");
}

static void spawn_a_program(void) {
    pid_t child = 0;
    char *arguments[] = {"sh", "-c", "exit 6", NULL};
    CHECK_EQ(posix_spawnp(&child, "sh", NULL, NULL, arguments, environ), 0);
    CHECK_EQ(wait_for(child), 6);
}

static void from_everywhere(int size) {
    int tallies[8] = {0};
#pragma omp parallel num_threads(size)
    {
        CHECK_EQ(status_of(full_team), 0);
        CHECK_EQ(status_of(run_a_program), 5);
        spawn_a_program();
#pragma omp task
        CHECK_EQ(status_of(full_team), 0);
#pragma omp critical
        CHECK_EQ(status_of(full_team), 0);
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < LENGTH(tallies); i++) {
#pragma omp ordered
            tallies[i] = status_of(full_team) == 0;
        }
    }
    CHECK_ONCE(tallies, LENGTH(tallies));
}

// The rest of the team is not in the child, so the primary thread must not wait for it there.
static void the_child_leaves_the_region(int size) {
    pid_t child = -1;
    int forked = 0;
#pragma omp parallel num_threads(size)
    {
        if (omp_get_thread_num() == 0) {
            child = fork_watched();
            STORE(forked, 1);
        }
        WAIT_UNTIL(LOAD(forked));
#pragma omp barrier
    }
    if (child == 0) {
        CHECK_EQ(omp_get_level(), 0);
        full_team();
        _exit(0);
    }
    CHECK_EQ(wait_for(child), 0);
}

int main(void) {
    for (int size = 1; size <= 3; size++) {
        from_everywhere(size);
        the_child_leaves_the_region(size);
    }
    full_team();
}
