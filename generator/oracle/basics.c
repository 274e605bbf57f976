// Failing, counting and wasting time. The oracle takes no lock, so that any thread may fork at any moment.
#define _GNU_SOURCE
#include "inside.h"
#include <dlfcn.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static uint64_t pace, draws;
static word objects;

__attribute__((constructor)) static void read_pace(void) {
    const char *text = getenv("GENERATED_PACE");
    draws = pace = text ? strtoull(text, NULL, 10) : 0;
}

void fail(word line, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "line %ld: %s\n", line, text);
    _exit(99);
}

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    DEMAND(memory, 0, "no memory for the oracle");
    return memory;
}

uint64_t scrambled(void) {
    uint64_t bits = ADD(draws, 1);
    for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15 + 1;
    return bits >> 24;
}

void expect(word line, word actual, word expected) {
    DEMAND(actual == expected, line, "found %ld, not %ld", actual, expected);
}

word hide(word value) { return value; }

void dawdle(void) {
    // One pace in four never pauses, which is how tasks come to count as tiny.
    if (pace % 4 == 0) return;
    uint64_t draw = scrambled() % (16 << 2 * (pace % 4));
    if (draw == 0) usleep(100);
    else if (draw < 3) sched_yield();
    else if (draw < 16)
        for (volatile uint64_t spins = draw * 200; spins > 0; spins--) {}
}

word new_counter(void) { return (word)zeroed(1, sizeof(word)); }

void add(word counter, word amount) { ADD(*(word *)counter, amount); }

word value_of(word counter) { return LOAD(*(word *)counter); }

void await_value(word counter, word least) {
    while (value_of(counter) < least) usleep(50);
}

void count_objects(word change) { ADD(objects, change); }

void finish(void) {
    DEMAND(LOAD(objects) == 0, 0, "%ld more objects were constructed than destroyed", LOAD(objects));
    Dl_info runtime;
    DEMAND(dladdr(dlsym(RTLD_DEFAULT, "omp_get_level"), &runtime), 0, "no runtime is loaded");
    dprintf(STDOUT_FILENO, "%s\n", runtime.dli_fname);
}
