// ordered(n) loops: an iteration waits for the ones that its sinks name, and for no sink outside the loop.
#include "work.h"

enum { SIDE = 14 };
static volatile int side = SIDE;
static unsigned long grid[SIDE][SIDE];
static int line[SIDE * SIDE], cube[SIDE][SIDE][4];

// Counts the paths from the corner, so one early read changes the far corner's binomial coefficient.
#define WAVEFRONT(type, ...)                                                                                           \
    {                                                                                                                  \
        const type n = side;                                                                                           \
        memset(grid, 0, sizeof grid);                                                                                  \
        PRAGMA(omp parallel for ordered(2) __VA_ARGS__)                                                                \
        for (type i = 1; i <= n; i++)                                                                                  \
            for (type j = 1; j <= n; j++) {                                                                            \
                PRAGMA(omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1))                                    \
                if ((i + j) % 9 == 0) sleep_us(1);                                                                     \
                grid[i - 1][j - 1] = i == 1 || j == 1 ? 1 : grid[i - 2][j - 1] + grid[i - 1][j - 2];                   \
                PRAGMA(omp ordered depend(source))                                                                     \
            }                                                                                                          \
        CHECK_EQ(grid[SIDE - 1][SIDE - 1], 10400600);                                                                  \
    }

static void wavefronts(void) {
    WAVEFRONT(int, schedule(static))
    WAVEFRONT(int, schedule(static, 1))
    WAVEFRONT(long, schedule(dynamic, 2))
    WAVEFRONT(int, schedule(guided))
    WAVEFRONT(int, schedule(runtime))
    WAVEFRONT(int, schedule(dynamic, 5) collapse(2))
    WAVEFRONT(unsigned long long, schedule(static, 3))
    WAVEFRONT(unsigned long long, schedule(dynamic))
    WAVEFRONT(unsigned long long, schedule(guided, 2))
    WAVEFRONT(unsigned long long, schedule(runtime))
}

static void downwards_in_steps(void) {
    const int top = side * side - 1;
#pragma omp for ordered(1) schedule(runtime)
    for (int i = top; i >= 0; i -= 3) {
#pragma omp ordered depend(sink : i + 6)
        line[i] = i + 6 > top ? 1 : line[i + 6] + 1;
#pragma omp ordered depend(source)
    }
#pragma omp single
    for (int i = top; i >= 0; i -= 3) CHECK_EQ(__atomic_exchange_n(&line[i], 0, __ATOMIC_SEQ_CST), (top - i) / 6 + 1);
}

static void three_dimensions(void) {
    const int n = side;
    memset(cube, 0, sizeof cube);
#pragma omp parallel for ordered(3) schedule(runtime)
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < 4; k++) {
#pragma omp ordered depend(sink : i - 1, j + 1, k - 1)
                if (i > 0 && j + 1 < n && k > 0) CHECK(cube[i - 1][j + 1][k - 1]);
                cube[i][j][k] = 1;
#pragma omp ordered depend(source)
            }
}

static void empty(void) {
    const int n = side - SIDE;
#pragma omp parallel for ordered(2) schedule(runtime)
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < n; j++) {
#pragma omp ordered depend(sink : i - 1, j)
            FAIL("an empty loop ran");
#pragma omp ordered depend(source)
        }
}

int main(void) {
    downwards_in_steps();
    for (int round = 0; round < 12; round++) {
        omp_set_num_threads(round == 11 ? SIDE + 3 : 1 + round % 4);
        omp_set_schedule((omp_sched_t)(omp_sched_static + round % 3), round / 3);
        wavefronts();
#pragma omp parallel
        downwards_in_steps();
        three_dimensions();
        empty();
    }
}
