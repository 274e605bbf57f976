// What the stress program's driver and its two compilers' plug-ins share.
#pragma once
#include "process.h"
#include "work.h"

enum { MOST_STEPS = 24, MOST_ITEMS = 300, MOST_DEPTH = 3, MOST_CONSTRUCTS = 32 };

// One construct in a region. When the region has ended, each of its items must have been done once.
struct Step {
    const struct Construct *construct;
    struct Region *region;
    uint64_t seed;
    int items, chunk;
    int done[MOST_ITEMS];
    // Zeroed space that the team shares.
    int counter;
    long sum;
    long double wide;
    void *lock[4];
};

struct Region {
    uint64_t seed;
    int size, depth, steps;
    bool in_child;
    // Runs another region from inside this one.
    void (*nest)(const struct Region *outer, uint64_t seed);
    struct Step step[MOST_STEPS];
};

struct Construct {
    const char *name;
    // Every thread of the team calls this.
    void (*run)(struct Step *);
    // A child would inherit the lock as held, if another thread had it at the fork.
    bool takes_a_global_lock;
};

// What one compiler built.
struct Kit {
    void (*run_region)(struct Region *);
    const struct Construct *constructs;
    int count;
};

extern const struct Kit kit;

// The next value of a 64-bit linear congruential generator, mixed so that close seeds diverge.
static inline uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9U;
    return mixed ^ mixed >> 32;
}

static inline int below(uint64_t *state, int limit) { return (int)(next_random(state) % (unsigned)limit); }
