// Children, plug-ins and /proc. process.h includes this.
#pragma once
#include "check.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define HAS_FORK true

static inline int thread_id(void) { return (int)syscall(SYS_gettid); }

// The child's exit status, or minus the signal that ended it.
static inline int wait_for(pid_t child) {
    int status;
    CHECK(child > 0);
    while (waitpid(child, &status, 0) < 0) CHECK_EQ(errno, EINTR);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) FAIL("a child hung");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

// Like fork, but a child that hangs is ended.
static inline pid_t fork_watched(void) {
    pid_t child = fork();
    if (child == 0) alarm(patience());
    return child;
}

// Runs `body` in a forked child, and returns what `wait_for` does.
static inline int status_of(void (*body)(void)) {
    pid_t child = fork_watched();
    if (child != 0) return wait_for(child);
    body();
    _exit(0);
}

static inline int live_threads(void) {
    DIR *directory = opendir("/proc/self/task");
    REQUIRE(directory, "/proc");
    int count = 0;
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory))
        if (entry->d_name[0] != '.') count++;
    closedir(directory);
    return count;
}

// The start of a file in a thread's /proc directory; empty if the thread has ended.
static inline void read_thread_file(int thread, const char *name, char *text, size_t room) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, room - 1, file) : 0] = '\0';
    if (file) fclose(file);
}

// A numeric field of a thread's status file, such as "VmHWM".
static inline long status_number(int thread, const char *field) {
    char text[8192], label[64];
    read_thread_file(thread, "status", text, sizeof text);
    snprintf(label, sizeof label, "\n%s:", field);
    const char *found = strstr(text, label);
    REQUIRE(found, "a full /proc/PID/status");
    return strtol(found + strlen(label), NULL, 10);
}

static inline long peak_megabytes(void) { return status_number(getpid(), "VmHWM") / 1024; }

// Loads a plug-in as Python loads an extension: its symbols stay its own.
static inline void *open_plugin(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!plugin) FAIL("%s", dlerror());
    return plugin;
}

static inline void close_plugin(void *plugin) { CHECK_EQ(dlclose(plugin), 0); }

static inline void *symbol_in(void *plugin, const char *name) {
    void *address = dlsym(plugin, name);
    if (!address) FAIL("%s", dlerror());
    return address;
}
