// The few POSIX functions that the test programs use and MinGW lacks. check.h includes this.
#pragma once
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
// The programs have these names for their own use.
#define SIZE WINDOWS_SIZE
#define INT8 WINDOWS_INT8
#define INT32 WINDOWS_INT32
#define INT64 WINDOWS_INT64
#define UINT32 WINDOWS_UINT32
#define UINT64 WINDOWS_UINT64
#include <windows.h>

#include <psapi.h>
#include <tlhelp32.h>
#undef SIZE
#undef INT8
#undef INT32
#undef INT64
#undef UINT32
#undef UINT64
#undef IN
#undef OUT
#undef near
#undef far
#undef FALSE
#undef TRUE
#undef min
#undef max
#undef small

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((format(__MINGW_PRINTF_FORMAT, 2, 3))) static inline void dprintf(int file, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write(file, text, (unsigned)strlen(text));
}

static inline int setenv(const char *name, const char *value, int replace) {
    return replace || !getenv(name) ? _putenv_s(name, value) : 0;
}

static inline int unsetenv(const char *name) { return _putenv_s(name, ""); }

static inline int pipe(int ends[2]) { return _pipe(ends, 4096, _O_BINARY); }

static inline int rand_r(unsigned *seed) {
    *seed = *seed * 1103515245 + 12345;
    return (int)(*seed >> 8);
}

// MinGW's own rounds down to whole milliseconds. This one yields until the time is up.
static inline int sleep_for(const struct timespec *time) {
    LARGE_INTEGER rate, start, now;
    const double seconds = (double)time->tv_sec + (double)time->tv_nsec * 1e-9;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&start);
    Sleep((DWORD)(seconds * 1e3));
    while (QueryPerformanceCounter(&now), (double)(now.QuadPart - start.QuadPart) < seconds * (double)rate.QuadPart)
        SwitchToThread();
    return 0;
}
#define nanosleep(time, left) sleep_for(time)
