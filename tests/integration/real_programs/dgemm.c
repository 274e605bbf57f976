// Multiplies two matrices with the OpenBLAS at argv[1], and writes the product to argv[2].
// Each later argument is a cap to set before one more product. Prints the number of threads after the first.
#include "process.h"

enum { SIDE = 420, ROW_MAJOR = 101, AS_IT_IS = 111, BUILT_WITH_OPENMP = 2 };
int openblas_get_parallel(void);
void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int, double, double *, int);
void monomp_set_max_threads(int);

static double left[SIDE * SIDE], right[SIDE * SIDE], product[SIDE * SIDE];
static void *blas;

static void multiply(void) {
    memset(product, 0, sizeof product);
    IN(blas, cblas_dgemm)(ROW_MAJOR, AS_IT_IS, AS_IT_IS, SIDE, SIDE, SIDE, 1, left, SIDE, right, SIDE, 0, product, SIDE);
    for (int row = 0; row < SIDE; row++) {
        int column = row * 37 % SIDE;
        double error = product[row * SIDE + column];
        for (int n = 0; n < SIDE; n++) error -= left[row * SIDE + n] * right[n * SIDE + column];
        CHECK(error > -1e-9 && error < 1e-9);
    }
}

int main(int argc, char **argv) {
    CHECK(argc >= 3);
    blas = open_plugin(argv[1]);
    CHECK_EQ(IN(blas, openblas_get_parallel)(), BUILT_WITH_OPENMP);
    for (int n = 0; n < SIDE * SIDE; n++) {
        left[n] = 1.0 / (1 + n % 89);
        right[n] = 1.0 / (1 + n % 97) - 0.05;
    }
    multiply();
    printf("%d\n", live_threads());
    FILE *output = fopen(argv[2], "wb");
    CHECK(output && fwrite(product, sizeof product, 1, output) == 1 && fclose(output) == 0);

    for (int n = 3; n < argc; n++) {
        IN(blas, monomp_set_max_threads)(atoi(argv[n]));
        multiply();
        CHECK_EQ(status_of(multiply), 0);
    }
}
