// Assertions for the test programs, in C and C++. Include this first.
// tests/c_tests/main.rs says how the programs are built and run.
#pragma once
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef _WIN32
#include "posix_on_windows.h"
#define PRINTF_STYLE __MINGW_PRINTF_FORMAT
#else
#define PRINTF_STYLE printf
#endif

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

// Atomic access to plain integers and pointers. It never calls the runtime under test.
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
// Returns the value from before the addition.
#define ADD(variable, amount) __atomic_fetch_add(&(variable), amount, __ATOMIC_SEQ_CST)

// Fails the test, from any thread, unless the condition holds.
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_EQ(actual, expected) check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define CHECK_STR(actual, expected) check_same_text(__FILE__, __LINE__, #actual, actual, expected)
#define FAIL(...) check_fail(__FILE__, __LINE__, __VA_ARGS__)

// Skips the test when the machine, not the runtime, lacks something.
#define REQUIRE(condition, what) ((condition) ? (void)0 : check_skip(what))

// Waits, outside the runtime, for another thread to make the condition true. Fails if none does.
#define WAIT_UNTIL(condition)                                                                                          \
    for (double give_up_at = now() + patience(); !(condition); sleep_us(50))                                           \
        if (now() > give_up_at) FAIL("%s never became true", #condition)

// Whether valgrind or an emulator is running the program.
static inline bool is_slow(void) { return getenv("CHECK_SLOW") != NULL; }

// A number of repetitions, cut down under valgrind or an emulator.
static inline int rounds(int count) { return is_slow() ? count / 20 + 2 : count; }

// The seconds after which a wait counts as a hang.
static inline unsigned patience(void) { return is_slow() ? 300 : 45; }

static inline double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline double now(void) { return seconds_on(CLOCK_MONOTONIC); }

static inline void sleep_us(long microseconds) {
    struct timespec left = {microseconds / 1000000, microseconds % 1000000 * 1000};
    while (nanosleep(&left, &left) != 0) {}
}

__attribute__((noreturn, format(PRINTF_STYLE, 3, 4))) static inline void check_fail(const char *file, int line,
                                                                              const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "%s:%d: %s\n", file, line, text);
    // Not 1, which is how the runtime ends a program.
    _exit(99);
}

__attribute__((noreturn)) static inline void check_skip(const char *what) {
    dprintf(STDOUT_FILENO, "needs %s\n", what);
    _exit(77);
}

static inline void check_equal(const char *file, int line, const char *name, long long actual, long long expected) {
    if (actual != expected) check_fail(file, line, "%s is %lld, not %lld", name, actual, expected);
}

static inline void check_same_text(const char *file, int line, const char *name, const char *actual,
                                   const char *expected) {
    if (strcmp(actual, expected) != 0) check_fail(file, line, "%s is \"%s\", not \"%s\"", name, actual, expected);
}

// Returns once `count` threads have called it on `arrived`, which proves that they run at the same time.
static inline void meet(int *arrived, int count) {
    ADD(*arrived, 1);
    WAIT_UNTIL(LOAD(*arrived) >= count);
}
