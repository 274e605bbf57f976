// Without ELF TLS, clang and icx ask the runtime for each thread's copy, and cache the answers by thread number.
//@ only: clang
//@ flags: -fnoopenmp-use-tls
#include "threadprivate.h"

int main() {
    check_threadprivate();
    // Enough threads to outgrow a cache's first size.
    int arrived = 0;
#pragma omp parallel num_threads(140)
    {
        plain = omp_get_thread_num();
        meet(&arrived, 140);
        CHECK_EQ(plain, omp_get_thread_num());
    }
}
