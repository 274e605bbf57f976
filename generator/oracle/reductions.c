// Values to reduce, and their result by other means.
#include "inside.h"

enum identifier { SUM, MAX, MIN, XOR, OR };

struct reduction {
    enum identifier identifier;
    word total;
};

static word combine(enum identifier identifier, word one, word other) {
    word results[] = {one + other, one > other ? one : other, one < other ? one : other, one ^ other, one | other};
    return results[identifier];
}

word new_reduction(word identifier) {
    struct reduction *reduction = zeroed(1, sizeof *reduction);
    // The original value is not the identity, so a runtime that drops it or counts it twice is found out.
    *reduction = (struct reduction){(enum identifier)identifier, 5};
    return (word)reduction;
}

word contribute(word handle, word partial) {
    struct reduction *reduction = (struct reduction *)handle;
    word value = reduction->identifier == OR ? (word)1 << scrambled() % 60 : (word)(scrambled() % 2001) - 1000;
    word seen = LOAD(reduction->total);
    while (!__atomic_compare_exchange_n(&reduction->total, &seen, combine(reduction->identifier, seen, value), true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
    // Two threads that share a private copy lose an update here.
    dawdle();
    return combine(reduction->identifier, partial, value);
}

word total(word handle) { return LOAD(((struct reduction *)handle)->total); }
