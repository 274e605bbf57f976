// The checks of threadprivate data, whichever way the compiler implements it. C++ only.
#pragma once
#include "process.h"

#include <string>

static int plain = 42;
static double table[64] = {1, 2, 3};
extern std::string text;
#pragma omp threadprivate(plain, table, text)
// NOLINTNEXTLINE(misc-definitions-in-headers): gcc wants the directive between a declaration and the definition.
std::string text = "long enough to be on the heap, not in the object";

static void copies_start_from_the_initialiser() {
    plain = 1;
#pragma omp parallel num_threads(4)
    {
        int me = omp_get_thread_num();
        CHECK_EQ(plain, me == 0 ? 1 : 42);
        CHECK(table[2] == 3 && table[63] == 0 && text.size() == 48);
        plain = me;
        text = std::string(40 + me, 'x');
    }
}

static void copies_last(int size) {
#pragma omp parallel num_threads(size)
    {
        CHECK_EQ(plain, omp_get_thread_num());
        CHECK_EQ(text.size(), 40 + omp_get_thread_num());
    }
}

static void copyin_overwrites_them() {
    plain = 9;
    table[63] = 0.5;
    text = "from the primary thread";
#pragma omp parallel num_threads(4) copyin(plain, table, text)
    {
        CHECK(plain == 9 && table[63] == 0.5 && text == "from the primary thread");
        plain++;
    }
    CHECK_EQ(plain, 10);
}

static void child_keeps_only_its_own() {
#pragma omp parallel num_threads(3)
    CHECK_EQ(plain, omp_get_thread_num() == 0 ? 10 : 42);
}

static void *new_thread_starts_afresh(void *unused) {
    CHECK_EQ(plain, 42);
    plain = -1;
    return unused;
}

static void check_threadprivate() {
    copies_start_from_the_initialiser();
    copies_last(4);
    copies_last(2);
    copies_last(4);
    copyin_overwrites_them();
    if (HAS_FORK) CHECK_EQ(status_of(child_keeps_only_its_own), 0);
    // The second may be given the number that the first had.
    on_threads(1, new_thread_starts_afresh);
    on_threads(1, new_thread_starts_afresh);
}
