// New threads follow a quota that has changed, and a thread that has asked keeps the size that it was told.
//@ skip: valgrind qemu windows
#include "process.h"
#include "work.h"

#include <sys/mount.h>

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0, path);
}

// A mock-up of a container's top cgroup, in a mount namespace of this process's own.
static void mock_cgroup(void) {
    char map[32];
    snprintf(map, sizeof map, "0 %u 1", getuid());
    char groups[32];
    snprintf(groups, sizeof groups, "0 %u 1", getgid());
    REQUIRE(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0, "user namespaces");
    put("/proc/self/setgroups", "deny");
    put("/proc/self/uid_map", map);
    put("/proc/self/gid_map", groups);
    REQUIRE(mount("", "/", "", MS_REC | MS_PRIVATE, "") == 0, "private mounts");
    REQUIRE(mount("mock", "/sys/fs/cgroup", "tmpfs", 0, "") == 0, "a mount over /sys/fs/cgroup");
    put("/sys/fs/cgroup/groups", "0::/\n");
    REQUIRE(mount("/sys/fs/cgroup/groups", "/proc/self/cgroup", "", MS_BIND, "") == 0, "a mount in /proc");
}

static void *ask(void *size) {
    *(int *)size = default_size();
    return NULL;
}

static int new_threads_size(void) {
    int size;
    join(spawn(ask, &size));
    return size;
}

int main(void) {
    cpu_set_t cpus;
    REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1, "two CPUs");
    mock_cgroup();
    put("/sys/fs/cgroup/cpu.max", "50000 100000\n");
    CHECK_EQ(omp_get_max_threads(), 1);
    put("/sys/fs/cgroup/cpu.max", "max 100000\n");
    WAIT_UNTIL(new_threads_size() == CPU_COUNT(&cpus));
    CHECK_EQ(default_size(), 1);
    put("/sys/fs/cgroup/cpu.max", "100000 100000\n");
    WAIT_UNTIL(new_threads_size() == 1);
}
