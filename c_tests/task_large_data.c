// A task keeps its own copy of its data, on both sides of each size at which its memory is found differently.
#include "work.h"

enum { TASKS = 300 };

static int checked;

#define TASKS_WITH(size)                                                       \
    for (int n = 0; n < TASKS; n++) {                                          \
        struct {                                                               \
            unsigned char bytes[size];                                         \
        } data;                                                                \
        memset(&data, n, sizeof data);                                         \
        PRAGMA(omp task firstprivate(data))                                    \
        {                                                                      \
            for (int at = 0; at < size; at++) CHECK(data.bytes[at] == n % 256); \
            ADD(checked, 1);                                                   \
        }                                                                      \
    }

int main(void) {
#pragma omp parallel num_threads(3)
    for (int round = 0; round < 2; round++) {
        TASKS_WITH(750) TASKS_WITH(850) TASKS_WITH(1800) TASKS_WITH(1900)
        TASKS_WITH(3800) TASKS_WITH(3950) TASKS_WITH(7900) TASKS_WITH(8100)
#pragma omp barrier
    }
    CHECK_EQ(checked, 3 * 2 * 8 * TASKS);
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
}
