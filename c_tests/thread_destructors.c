// Regions work in thread-specific destructors that run before the runtime's own, after it, and in every round.
// MinGW frees thread-local variables before such destructors run.
//@ skip: windows
#include "process.h"
#include "work.h"

#include <limits.h>

static pthread_key_t early, late;
static int regions;

struct Repeat {
    const pthread_key_t *key;
    int left;
};
static _Thread_local struct Repeat repeats[2];

static void destructor(void *value) {
    struct Repeat *repeat = value;
    CHECK_EQ(exercise(3), 3);
    ADD(regions, 1);
    if (--repeat->left > 0) pthread_setspecific(*repeat->key, repeat);
}

static int repetitions;

static void *set_keys(void *number) {
    // For the others, the destructor is their first use of OpenMP.
    if (*(int *)number == 0) CHECK_EQ(exercise(3), 3);
    repeats[0] = (struct Repeat){&early, repetitions};
    repeats[1] = (struct Repeat){&late, repetitions};
    pthread_setspecific(early, &repeats[0]);
    pthread_setspecific(late, &repeats[1]);
    return NULL;
}

int main(void) {
    pthread_key_create(&early, destructor);
    CHECK_EQ(exercise(1), 1);
    CHECK_EQ(exercise(2), 2);
    pthread_key_create(&late, destructor);

    const int alone = live_threads();
    for (repetitions = 1; repetitions <= PTHREAD_DESTRUCTOR_ITERATIONS; repetitions++) {
        for (int round = 0; round < 10; round++) on_threads(2, set_keys);
        CHECK_EQ(__atomic_exchange_n(&regions, 0, __ATOMIC_SEQ_CST), 10 * 2 * 2 * repetitions);
        // The workers came back each time, even when no round was left for the runtime's destructor.
        WAIT_UNTIL(live_threads() - alone <= 4);
    }
}
