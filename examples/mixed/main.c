// Loads two OpenMP libraries as Python loads extension modules, and shows what that does to the process.
#define _GNU_SOURCE
#include "library.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_SECONDS = 5 };

static const struct Library *load(const char *path) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct Library *found = handle ? dlsym(handle, "library") : NULL;
    if (!found) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
    return found;
}

static void show_runtimes(void) {
    printf("OpenMP runtimes loaded:       ");
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4096]; maps && fgets(line, sizeof line, maps);) {
        line[strcspn(line, "\n")] = '\0';
        const char *name = strrchr(line, '/');
        bool is_runtime = name && (strstr(name, "/libgomp") || strstr(name, "/libomp") || strstr(name, "/libiomp"));
        if (is_runtime && strstr(line, " r-xp ")) printf(" %s", name + 1);
    }
    if (maps) fclose(maps);
    printf("\n");
}

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    if (tasks) closedir(tasks);
    return count;
}

static bool both_work(const struct Library *first, const struct Library *second) {
    return first->sum(1000) == 500500 && second->sum(1000) == 500500;
}

static bool child_works(const struct Library *first, const struct Library *second) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        _exit(both_work(first, second) ? 0 : 1);
    }
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    printf("A forked child:                %s\n", status == 0 ? "works" : hung ? "hangs" : "fails");
    return status == 0;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s GCC_LIBRARY CLANG_LIBRARY\n", argv[0]);
        return 2;
    }
    const struct Library *first = load(argv[1]), *second = load(argv[2]);
    if (!both_work(first, second)) {
        fprintf(stderr, "a sum is wrong\n");
        return 1;
    }
    show_runtimes();
    printf("Threads after a loop in each:  %d\n", count_threads());
    first->on_each_thread(second->team_size);
    printf("After one calls the other:     %d\n", count_threads());
    return child_works(first, second) ? 0 : 1;
}
