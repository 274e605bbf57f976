/* The task kernels of kernels.c. Each is the work of one thread in a team, and returns a checksum. */

#define PRAGMA(text) _Pragma(#text)

/* The clauses are the program's own cutoff. */
#define FIBONACCI(name, size, clauses)      \
    static long name##_of(int n) {          \
        if (n < 2) return n;                \
        long one, two;                      \
        PRAGMA(omp task shared(one) clauses) \
        one = name##_of(n - 1);             \
        PRAGMA(omp task shared(two) clauses) \
        two = name##_of(n - 2);             \
        PRAGMA(omp taskwait)                \
        return one + two;                   \
    }                                       \
    static long name(void) { return name##_of(size); }

FIBONACCI(fibonacci, 22, untied)
FIBONACCI(fibonacci_if, 25, if (n > 17))
FIBONACCI(fibonacci_final, 25, final(n <= 17))

enum { QUEENS = 9 };

struct board {
    int columns[QUEENS];
};

static long queens_from(const struct board *before, int row) {
    for (int other = 0; other < row - 1; other++) {
        int apart = abs(before->columns[other] - before->columns[row - 1]);
        if (apart == 0 || apart == row - 1 - other) return 0;
    }
    if (row == QUEENS) return 1;
    long found[QUEENS], total = 0;
    for (int column = 0; column < QUEENS; column++) {
        struct board board = *before;
        board.columns[row] = column;
#pragma omp task shared(found) firstprivate(board)
        found[column] = queens_from(&board, row + 1);
    }
#pragma omp taskwait
    for (int column = 0; column < QUEENS; column++) total += found[column];
    return total;
}

static long queens(void) { return queens_from(&(struct board){{0}}, 0); }

enum { KEYS = 1 << 17, FEW_KEYS = 64 };

static unsigned keys[KEYS], spare_keys[KEYS];

static void merge_sort_part(long from, long to) {
    if (to - from < 2) return;
    long middle = (from + to) / 2;
    if (to - from > FEW_KEYS) {
#pragma omp task
        merge_sort_part(from, middle);
#pragma omp task
        merge_sort_part(middle, to);
#pragma omp taskwait
    } else {
        merge_sort_part(from, middle);
        merge_sort_part(middle, to);
    }
    for (long left = from, right = middle, out = from; out < to; out++)
        spare_keys[out] = right == to || (left < middle && keys[left] <= keys[right]) ? keys[left++] : keys[right++];
    memcpy(keys + from, spare_keys + from, (size_t)(to - from) * sizeof *keys);
}

/* No task waits for its children. */
static void quicksort_part(long from, long to) {
    while (to - from > 1) {
        unsigned pivot = keys[(from + to - 1) / 2];
        long left = from - 1, right = to;
        for (;;) {
            while (keys[++left] < pivot) {}
            while (keys[--right] > pivot) {}
            if (left >= right) break;
            unsigned key = keys[left];
            keys[left] = keys[right], keys[right] = key;
        }
        if (right - from > FEW_KEYS) {
#pragma omp task
            quicksort_part(from, right + 1);
        } else {
            quicksort_part(from, right + 1);
        }
        from = right + 1;
    }
}

static long sort_with(void (*sort)(long from, long to)) {
    for (unsigned i = 0; i < KEYS; i++) keys[i] = scramble(i);
#pragma omp taskgroup
    sort(0, KEYS);
    for (long i = 1; i < KEYS; i++) require(keys[i - 1] <= keys[i], "the keys are in order");
    return keys[KEYS / 2];
}

static long merge_sort(void) { return sort_with(merge_sort_part); }
static long quicksort(void) { return sort_with(quicksort_part); }

/* A node has 0.98 children on average, so most subtrees are tiny and a few hold nearly all the work. */
static long nodes_below(unsigned seed, int children) {
    long counts[children + 1], total = 1;
    compute(200);
    for (int child = 0; child < children; child++) {
        unsigned own = scramble(seed * 31 + (unsigned)child);
#pragma omp task shared(counts)
        counts[child] = nodes_below(own, own % 1000 < 245 ? 4 : 0);
    }
#pragma omp taskwait
    for (int child = 0; child < children; child++) total += counts[child];
    return total;
}

static long unbalanced_tree(void) { return nodes_below(7, 400); }

/* One producer, whose tasks take from nothing to a few microseconds. */
static long list_walk(void) {
    enum { ITEMS = 8000 };
    static unsigned results[ITEMS];
    for (unsigned item = 0; item < ITEMS; item++) {
#pragma omp task
        compute(results[item] = scramble(item) % 2000);
    }
#pragma omp taskwait
    return results[ITEMS - 1];
}

enum { TILES = 20, TILE = 12 };

static unsigned tiles[TILES][TILES][TILE * TILE];

static void reset_tiles(void) {
    for (unsigned i = 0; i < TILES * TILES; i++)
        for (unsigned j = 0; j < TILE * TILE; j++) tiles[i / TILES][i % TILES][j] = i + j;
}

static void multiply_into(unsigned *out, const unsigned *left, const unsigned *right) {
    for (int i = 0; i < TILE; i++)
        for (int k = 0; k < TILE; k++)
            for (int j = 0; j < TILE; j++) out[i * TILE + j] += left[i * TILE + k] * right[k * TILE + j] + 1;
}

/* The steps of a blocked factorisation, with a wait after each. A third of the blocks are empty. */
static long sparse_blocks(void) {
    reset_tiles();
    for (int k = 0; k < TILES; k++) {
        for (int i = k + 1; i < TILES; i++) {
#pragma omp task
            multiply_into(tiles[i][k], tiles[k][k], tiles[k][k]);
        }
#pragma omp taskwait
        for (int i = k + 1; i < TILES; i++)
            for (int j = k + 1; j < TILES; j++) {
                if ((i + j) % 3 == 0) continue;
#pragma omp task
                multiply_into(tiles[i][j], tiles[i][k], tiles[k][j]);
            }
#pragma omp taskwait
    }
    return tiles[TILES - 1][TILES - 1][0];
}

/* The graph of a Cholesky factorisation. Priorities put the columns that are needed soonest first. */
static long factorise_tiles(int has_priorities) {
    reset_tiles();
    for (int k = 0; k < TILES; k++) {
        for (int i = k + 1; i < TILES; i++) {
#pragma omp task depend(in : tiles[k][k]) depend(inout : tiles[i][k]) priority(has_priorities * TILES)
            multiply_into(tiles[i][k], tiles[k][k], tiles[k][k]);
        }
        for (int i = k + 1; i < TILES; i++)
            for (int j = k + 1; j <= i; j++) {
#pragma omp task depend(in : tiles[i][k], tiles[j][k]) depend(inout : tiles[i][j]) priority(has_priorities * (TILES - j))
                multiply_into(tiles[i][j], tiles[i][k], tiles[j][k]);
            }
    }
#pragma omp taskwait
    return tiles[TILES - 1][TILES - 1][0];
}

static long tile_dependences(void) { return factorise_tiles(0); }
static long tile_priorities(void) { return factorise_tiles(1); }

static long stencil_dependences(void) {
    enum { BLOCKS = 32, STEPS = 100 };
    unsigned cells[2][BLOCKS + 2] = {{1}};
    for (int step = 0; step < STEPS; step++) {
        unsigned *from = cells[step % 2], *to = cells[1 - step % 2];
        for (int i = 1; i <= BLOCKS; i++) {
#pragma omp task depend(in : from[i - 1], from[i], from[i + 1]) depend(out : to[i])
            to[i] = (compute(1000), from[i - 1] + from[i] + from[i + 1]);
        }
    }
#pragma omp taskwait
    return cells[0][BLOCKS];
}

/* Items are read in order, transformed in any, and written in order. */
static long pipeline(void) {
    enum { ITEMS = 1000, BUFFERS = 16 };
    unsigned buffers[BUFFERS], input = 0, output = 0;
    for (int item = 0; item < ITEMS; item++) {
        unsigned *buffer = &buffers[item % BUFFERS];
#pragma omp task shared(input) depend(inout : input) depend(out : *buffer)
        *buffer = input++;
#pragma omp task depend(inout : *buffer)
        *buffer = (compute(3000), scramble(*buffer));
#pragma omp task shared(output) depend(in : *buffer) depend(inout : output)
        output = 3 * output + *buffer;
    }
#pragma omp taskwait
    return output;
}

static long task_reduction(void) {
    long sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
    for (long i = 0; i < 10000; i++) {
#pragma omp task in_reduction(+ : sum)
        sum += (compute(300), i);
    }
    return sum;
}

static long taskloop_steps(void) {
    long sum = 0;
    for (int step = 0; step < 300; step++) {
#pragma omp taskloop reduction(+ : sum)
        for (long i = 0; i < 256; i++) sum += (compute(40), i);
    }
    return sum;
}

/* Every thread is a producer. */
static long tasks_from_loop(void) {
    enum { SEQUENCES = 100 };
    static unsigned scores[SEQUENCES][SEQUENCES];
#pragma omp parallel for schedule(dynamic)
    for (unsigned one = 0; one < SEQUENCES; one++)
        for (unsigned other = one + 1; other < SEQUENCES; other++) {
#pragma omp task
            compute(scores[one][other] = scramble(one) % 60 * (scramble(other) % 60));
        }
    return scores[1][SEQUENCES - 1];
}
