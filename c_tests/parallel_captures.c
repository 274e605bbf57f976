// clang passes each variable that a region uses as an argument of its own: in registers, then on the stack.
#include "work.h"

#define ONE(DO, name) DO(name)
#define FIVE(DO, name) DO(name##0) DO(name##1) DO(name##2) DO(name##3) DO(name##4)
#define FOUR(DO, name) DO(name##0) DO(name##1) DO(name##2) DO(name##3)
#define SIX(DO, name) FIVE(DO, name) DO(name##5)
#define SEVEN(DO, name) SIX(DO, name) DO(name##6)
#define SIXTEEN(DO, name) FOUR(DO, name##0) FOUR(DO, name##1) FOUR(DO, name##2) FOUR(DO, name##3)
#define SIXTY_FOUR(DO, name) SIXTEEN(DO, name##0) SIXTEEN(DO, name##1) SIXTEEN(DO, name##2) SIXTEEN(DO, name##3)
#define MANY(DO, name) SIXTY_FOUR(DO, name##0) SIXTY_FOUR(DO, name##1) SIXTY_FOUR(DO, name##2) SEVEN(DO, name##3)

#define DECLARE(name) int name = next += 1000;
#define BUMP(name) CHECK_EQ(ADD(name, 1) / 1000, ++position);
#define VERIFY(name) CHECK_EQ(name, (next += 1000) + size);

static void check_stack_is_aligned(void) { CHECK_EQ((uintptr_t)__builtin_frame_address(0) % 16, 0); }
static void (*volatile const check_stack)(void) = check_stack_is_aligned;

#define DEFINE(function, EACH)                                                                                         \
    static void function(int size) {                                                                                   \
        int next = 0;                                                                                                  \
        EACH(DECLARE, v)                                                                                               \
        PRAGMA(omp parallel num_threads(size)) {                                                                       \
            int position = 0;                                                                                          \
            check_stack();                                                                                             \
            EACH(BUMP, v)                                                                                              \
        }                                                                                                              \
        next = 0;                                                                                                      \
        EACH(VERIFY, v)                                                                                                \
    }

DEFINE(one, ONE)
DEFINE(four, FOUR)
DEFINE(five, FIVE)
DEFINE(six, SIX)
DEFINE(seven, SEVEN)
DEFINE(sixteen, SIXTEEN)
DEFINE(many, MANY)

static void by_value(int size) {
    char small = 'x';
    double real = 0.1;
    long long wide = -(1LL << 60), array[3] = {1, 2, 3};
#pragma omp parallel num_threads(size) firstprivate(small, real, wide, array)
    CHECK(small++ == 'x' && real++ == 0.1 && wide++ == -(1LL << 60) && array[2]++ == 3);
}

int main(void) {
    void (*const regions[])(int) = {one, many, four, five, six, seven, sixteen, by_value, many, one};
    for (int size = 1; size <= 3; size++)
        for (int n = 0; n < LENGTH(regions); n++) regions[n](size);
}
