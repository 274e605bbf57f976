// GCC sets only the low byte of a bool argument's register, so the rest may hold anything.
//@ env: OMP_CANCELLATION=true
//@ link: monomp
#include "check.h"

enum { FALSE = 0x7f00, TRUE = 0x7f01, CANCEL_TASKGROUP = 8 };
typedef unsigned long long Wide;

// Under other names, since GCC knows these functions' real types.
bool cancel(int which, unsigned condition) __asm__("GOMP_cancel");
bool start_loop(unsigned up, Wide from, Wide to, Wide step, Wide chunk, Wide *first, Wide *end)
    __asm__("GOMP_loop_ull_dynamic_start");
void end_loop(void) __asm__("GOMP_loop_end_nowait");
bool next_team(unsigned fewest, unsigned most, unsigned limit, unsigned first) __asm__("GOMP_teams4");
void task(void (*body)(void *), void *data, void *copier, long size, long alignment, unsigned condition, unsigned flags)
    __asm__("GOMP_task");

static int ran_on;

static void note_thread(void *unused) {
    (void)unused;
    STORE(ran_on, 1 + omp_get_thread_num());
}

int main(void) {
#pragma omp taskgroup
    {
        CHECK(!cancel(CANCEL_TASKGROUP, FALSE));
        CHECK(cancel(CANCEL_TASKGROUP, TRUE));
    }

    Wide first = 0, end = 0;
    CHECK(start_loop(FALSE, 9, 2, -1ULL, 1, &first, &end) && first == 9);
    end_loop();

    int teams = 0;
    for (unsigned is_first = TRUE; teams < 9 && next_team(3, 3, 0, is_first); is_first = FALSE) teams++;
    CHECK_EQ(teams, 3);

#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        task(note_thread, NULL, NULL, 0, 1, FALSE, 0);
        CHECK_EQ(LOAD(ran_on), 1);
    }
}
