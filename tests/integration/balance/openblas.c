// What monomp sees of the OpenBLAS in SciPy's wheel.
int blas_cpu_number = 12;

int scipy_openblas_get_parallel(void) { return 1; }

int scipy_openblas_get_num_threads(void) { return blas_cpu_number; }

void scipy_openblas_set_num_threads(int size) { blas_cpu_number = size; }

// The names that an older threadpoolctl knows.
int openblas_get_num_threads(void) { return blas_cpu_number; }

void openblas_set_num_threads(int size) { blas_cpu_number = size; }

const char *openblas_get_config(void) { return "OpenBLAS 0.3.30"; }
