// What the test programs need of libatomic, which Debian does not have for musl.
#include <sched.h>
#include <stdbool.h>
#include <string.h>

bool exchange(size_t size, void *place, void *expected, const void *desired) __asm__("__atomic_compare_exchange");
void load(size_t size, const void *place, void *value) __asm__("__atomic_load");
void store(size_t size, void *place, const void *value) __asm__("__atomic_store");

static bool is_locked;

static void lock(void) {
    while (__atomic_test_and_set(&is_locked, __ATOMIC_SEQ_CST)) sched_yield();
}

static void unlock(void) { __atomic_clear(&is_locked, __ATOMIC_SEQ_CST); }

bool exchange(size_t size, void *place, void *expected, const void *desired) {
    lock();
    bool is_same = memcmp(place, expected, size) == 0;
    memcpy(is_same ? place : expected, is_same ? desired : place, size);
    unlock();
    return is_same;
}

void store(size_t size, void *place, const void *value) {
    lock();
    memcpy(place, value, size);
    unlock();
}

void load(size_t size, const void *place, void *value) { store(size, value, place); }
