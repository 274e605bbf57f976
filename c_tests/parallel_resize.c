// Changing the team's size ends no thread, starts only new ones, and keeps thread k the same thread.
#include "process.h"
#include "work.h"

enum { MOST = 20 };
static int ids[MOST];
static int mark;
#pragma omp threadprivate(mark)

static void identify(void) {
    int me = omp_get_thread_num();
    if (ids[me] == 0) {
        ids[me] = thread_id();
        mark = me + 1;
    }
    CHECK_EQ(thread_id(), ids[me]);
    CHECK_EQ(mark, me + 1);
}

int main(void) {
    int largest = 1, others = live_threads() - 1;
    for (int round = 0; round < rounds(300); round++) {
        int size = 1 + round * round % (round / 8 % MOST + 1);
        if (round % 2) {
            omp_set_num_threads(size);
#pragma omp parallel
            identify();
        } else {
#pragma omp parallel num_threads(size)
            identify();
        }
        if (round % 7 == 0) CHECK_EQ(exercise(size), size);
        if (size > largest) largest = size;
        CHECK_EQ(live_threads() - others, largest);
    }
    // Workers that sat out many regions, long enough to fall asleep, still come back.
    for (int round = 0; round < rounds(3000); round++) {
#pragma omp parallel num_threads(2)
        identify();
    }
    sleep_us(50000);
#pragma omp parallel num_threads(largest)
    identify();
}
