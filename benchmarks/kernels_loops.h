/* The loop kernels of kernels.c. Each opens its own regions, and returns a checksum. They count in integers, so that
   the order of a reduction does not change it. */

enum { POINTS = 4096 };

static unsigned field[3][POINTS + 2];

static void reset_field(void) {
    for (unsigned i = 0; i < POINTS + 2; i++) field[0][i] = field[1][i] = field[2][i] = i;
}

/* One long region of short loops, reductions and `single`s. */
static long conjugate_gradient(void) {
    unsigned *direction = field[0], *product = field[1], *residual = field[2], dot = 0, scale = 1;
    reset_field();
#pragma omp parallel
    for (int step = 0; step < 300; step++) {
#pragma omp for reduction(+ : dot)
        for (int i = 1; i <= POINTS; i++) {
            product[i] = 2 * direction[i] - direction[i - 1] - direction[i + 1];
            dot += product[i] * direction[i];
        }
#pragma omp single
        scale = dot | 1, dot = 0;
#pragma omp for
        for (int i = 1; i <= POINTS; i++) {
            residual[i] -= scale * product[i];
            direction[i] = residual[i] + 3 * direction[i];
        }
    }
    return scale;
}

/* A region for each sweep, down to grids too small to share. */
static long multigrid(void) {
    reset_field();
    for (int sweep = 0; sweep < 2000; sweep++) {
        unsigned *from = field[sweep % 2], *to = field[1 - sweep % 2];
        int points = POINTS >> sweep / 2 % 10;
#pragma omp parallel for if (points > 16)
        for (int i = 1; i <= points; i++) to[i] = scramble(from[i - 1] + from[i + 1]);
    }
    return field[0][1];
}

enum { SIDE = 160 };

static unsigned grid[SIDE][SIDE];

static void reset_grid(void) {
    for (unsigned i = 0; i < SIDE * SIDE; i++) grid[i / SIDE][i % SIDE] = scramble(i) % 1000;
}

static long gauss_seidel(void) {
    reset_grid();
#pragma omp parallel for ordered(2) schedule(static, 1)
    for (int i = 1; i < SIDE; i++)
        for (int j = 1; j < SIDE; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            grid[i][j] += (compute(100), grid[i - 1][j] + grid[i][j - 1]);
#pragma omp ordered depend(source)
        }
    return grid[SIDE - 1][SIDE - 1];
}

static long shortest_paths(void) {
    reset_grid();
    for (int via = 0; via < SIDE; via++) {
#pragma omp parallel for schedule(dynamic, 4)
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                if (grid[i][via] + grid[via][j] < grid[i][j]) grid[i][j] = grid[i][via] + grid[via][j];
    }
    return grid[0][SIDE - 1];
}

/* Many levels with small frontiers, as in a road network. */
static long breadth_first(void) {
    enum { NODES = SIDE * SIDE };
    static int frontiers[2][NODES], is_seen[NODES];
    int sizes[2] = {1, 0};
    long levels = 0;
    memset(is_seen, 0, sizeof is_seen);
    frontiers[0][0] = 0, is_seen[0] = 1;
#pragma omp parallel
    for (int side = 0; sizes[side] != 0; side = 1 - side) {
#pragma omp for schedule(dynamic, 8)
        for (int i = 0; i < sizes[side]; i++) {
            int node = frontiers[side][i], next[] = {node + 1, node + SIDE};
            compute(50);
            for (int edge = node % SIDE == SIDE - 1; edge < 2 && next[edge] < NODES; edge++)
                if (!__atomic_exchange_n(&is_seen[next[edge]], 1, __ATOMIC_RELAXED))
                    frontiers[1 - side][__atomic_fetch_add(&sizes[1 - side], 1, __ATOMIC_RELAXED)] = next[edge];
        }
#pragma omp single
        sizes[side] = 0, levels++;
    }
    return levels;
}

/* Loops that shrink to nothing. */
static long elimination(void) {
    reset_grid();
#pragma omp parallel
    for (int pivot = 0; pivot < SIDE; pivot++) {
#pragma omp for schedule(guided)
        for (int i = pivot + 1; i < SIDE; i++)
            for (int j = pivot + 1; j < SIDE; j++) grid[i][j] -= grid[i][pivot] * grid[pivot][j] + 1;
    }
    return grid[SIDE - 1][SIDE - 1];
}

/* Each chunk writes a short row, next in memory to those of its neighbours. */
static long row_updates(void) {
    reset_grid();
    for (int step = 0; step < 100; step++) {
#pragma omp parallel for schedule(dynamic)
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++) grid[i][j] += j;
    }
    return grid[SIDE - 1][SIDE - 1];
}

/* A chunk for each pixel. */
static long mandelbrot(void) {
    long total = 0;
#pragma omp parallel for collapse(2) schedule(dynamic) reduction(+ : total)
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            double x = 0, y = 0;
            for (int step = 0; step < 100 && x * x + y * y < 4; step++, total++) {
                double next = x * x - y * y + 3.0 * column / SIDE - 2;
                y = 2 * x * y + 3.0 * row / SIDE - 1.5, x = next;
            }
        }
    return total;
}

static long histogram(void) {
    enum { BINS = 256 };
    long counts[BINS] = {0};
    for (int batch = 0; batch < 300; batch++) {
#pragma omp parallel for reduction(+ : counts)
        for (unsigned i = 0; i < POINTS; i++) counts[scramble(i) % BINS]++;
    }
    return counts[0];
}

/* A lock for each bucket, and a critical section for the rare new maximum. */
static long hash_table(void) {
    enum { BUCKETS = 64 };
    struct {
        _Alignas(64) omp_lock_t lock;
        long count;
    } buckets[BUCKETS];
    long fullest = 0;
    for (int i = 0; i < BUCKETS; i++) omp_init_lock(&buckets[i].lock), buckets[i].count = 0;
#pragma omp parallel for
    for (unsigned key = 0; key < 40000; key++) {
        unsigned bucket = (compute(30), scramble(key) % BUCKETS);
        omp_set_lock(&buckets[bucket].lock);
        long count = ++buckets[bucket].count;
        omp_unset_lock(&buckets[bucket].lock);
        if (count % 16 != 0) continue;
#pragma omp critical(fullest)
        if (count > fullest) fullest = count;
    }
    for (int i = 0; i < BUCKETS; i++) omp_destroy_lock(&buckets[i].lock);
    return fullest;
}

static long ordered_output(void) {
    unsigned digest = 0;
#pragma omp parallel for ordered schedule(dynamic)
    for (unsigned block = 0; block < 3000; block++) {
        compute(scramble(block) % 2000);
#pragma omp ordered
        digest = 3 * digest + block;
    }
    return digest;
}

/* Each iteration calls a library that has a region of its own, which gets one thread. */
static long nested_calls(void) {
    long total = 0;
#pragma omp parallel for reduction(+ : total) schedule(dynamic, 16)
    for (int call = 0; call < 10000; call++) {
#pragma omp parallel for reduction(+ : total) schedule(dynamic)
        for (unsigned i = 0; i < 16; i++) total += scramble(i) % 16;
    }
    return total;
}
