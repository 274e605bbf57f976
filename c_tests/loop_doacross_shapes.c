// A doacross loop keeps its order whether its rows are fewer than the threads or many more, and whatever their length.
#include "work.h"

enum { MOST = 131 };

static int posted[MOST][MOST];

#define WAVEFRONT(name, clause)                                                    \
    static void name(int rows, int columns, int threads) {                         \
        memset(posted, 0, sizeof posted);                                          \
        PRAGMA(omp parallel for ordered(2) clause num_threads(threads))            \
        for (int row = 0; row < rows; row++)                                       \
            for (int column = 0; column < columns; column++) {                     \
                PRAGMA(omp ordered depend(sink : row - 1, column) depend(sink : row - 5, column)) \
                PRAGMA(omp ordered depend(sink : row, column - 1))                 \
                CHECK(row < 1 || posted[row - 1][column]);                         \
                CHECK(column < 1 || posted[row][column - 1]);                      \
                if ((row * columns + column) % 509 == 3) sleep_us(200);            \
                posted[row][column] = 1;                                           \
                PRAGMA(omp ordered depend(source))                                 \
            }                                                                      \
        CHECK(posted[rows - 1][columns - 1]);                                      \
    }

WAVEFRONT(row_by_row, schedule(static, 1))
WAVEFRONT(in_chunks, schedule(dynamic, 3))

int main(void) {
    const int lengths[] = {1, 3, 17, 64, 65, MOST};
    for (int threads = 2; threads <= 9; threads += threads - 1)
        for (int shape = 0; shape < LENGTH(lengths) * LENGTH(lengths); shape++) {
            int rows = lengths[shape / LENGTH(lengths)], columns = lengths[shape % LENGTH(lengths)];
            row_by_row(rows, columns, threads);
            in_chunks(rows, columns, threads);
        }
}
