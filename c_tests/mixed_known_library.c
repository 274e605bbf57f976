// A library that exports OpenBLAS's names gets the team that it has planned for, whatever would have cut it.
//@ link: monomp
//@ plugin: other -DPLUGIN
//@ env: OMP_NUM_THREADS=2
#include "process.h"
#include "work.h"

#include <monomp.h>

void exec_blas(void);

#ifdef PLUGIN
int blas_cpu_number = 3;

void exec_blas(void) {
    int started = 0;
#pragma omp parallel for schedule(static)
    for (int job = 0; job < 3; job++) meet(&started, 3);
}
#else
int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    void (*multiply)(void) = IN(open_plugin(argv[1]), exec_blas);
#pragma omp parallel num_threads(2)
    {
        CHECK_EQ(default_size(), 1);
        multiply();
        CHECK_EQ(default_size(), 1);
    }
    omp_set_num_threads(1);
    multiply();
    omp_set_num_threads(3);
    monomp_set_max_threads(2);
    multiply();
    CHECK_EQ(default_size(), 2);
}
#endif
