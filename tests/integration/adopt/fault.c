// Preloaded into the program, it counts the calls that change the disk. At call FAULT_AT the program is killed, or,
// if FAULT is "full", that call and every later one that needs space fails. Reaching the fault is noted on stderr.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fault_is(const char *kind) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, kind) == 0;
}

static bool fails(bool needs_space) {
    static int calls;
    const char *at = getenv("FAULT_AT");
    if (!at || ++calls < atoi(at))
        return false;
    fputs("fault reached\n", stderr);
    if (fault_is("kill"))
        raise(SIGKILL);
    errno = ENOSPC;
    return needs_space;
}

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define COUNTED(name, needs_space, parameters, ...) \
    int name parameters { return fails(needs_space) ? -1 : NEXT(name)(__VA_ARGS__); }

COUNTED(mkdir, true, (const char *path, mode_t mode), path, mode)
COUNTED(symlink, true, (const char *target, const char *path), target, path)
COUNTED(rename, true, (const char *from, const char *to), from, to)
COUNTED(unlink, false, (const char *path), path)
COUNTED(unlinkat, false, (int directory, const char *path, int flags), directory, path, flags)
COUNTED(rmdir, false, (const char *path), path)

int linkat(int from_directory, const char *from, int to_directory, const char *to, int flags) {
    if (fault_is("no-hard-links")) {
        errno = EPERM;
        return -1;
    }
    return fails(true) ? -1 : NEXT(linkat)(from_directory, from, to_directory, to, flags);
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return flags & O_CREAT && fails(true) ? -1 : NEXT(open64)(path, flags, mode);
}

// Short writes, so that a fault also falls in the middle of a large file.
ssize_t write(int descriptor, const void *bytes, size_t count) {
    if (descriptor <= STDERR_FILENO)
        return NEXT(write)(descriptor, bytes, count);
    size_t part = lseek(descriptor, 0, SEEK_CUR) == 0 && count > 100000 ? count / 2 : count;
    return fails(true) ? -1 : NEXT(write)(descriptor, bytes, part);
}

// The machine stays up, and hundreds of runs would spend their time here.
int fsync(int descriptor) { return descriptor < 0 ? -1 : 0; }
