// kmp_malloc and its kin, and the variables that libomp and libiomp5 export.
//@ link: monomp
#define _GNU_SOURCE
#include "../include/omp.h"
#include "check.h"
#ifdef _WIN32
#define dlsym(where, name) GetProcAddress(GetModuleHandleA("libgomp-monomp-0.dll"), name)
#else
#include <dlfcn.h>
#endif
#include <errno.h>

void *kmpc_malloc(size_t), *kmp_calloc_(const size_t *, const size_t *);
void kmpc_free(void *), kmp_free_(void **);
void *__kmpc_aligned_alloc(int, size_t, size_t, omp_allocator_handle_t);
void __kmpc_free(int, void *, omp_allocator_handle_t);
int kmp_get_num_known_threads(void);
#ifdef _WIN32
__declspec(dllimport)
#endif
extern int _You_must_link_with_Intel_OpenMP_library;

int main(void) {
    char *blocks[4];
#pragma omp parallel num_threads(4)
    {
        int thread = omp_get_thread_num();
        blocks[thread] = kmp_calloc(10, 10);
        CHECK_EQ(blocks[thread][99], 0);
        blocks[thread][0] = (char)thread;
#pragma omp barrier
        // A block may go back from any thread.
        char *grown = kmp_realloc(blocks[3 - thread], 100000);
        CHECK_EQ(grown[0], 3 - thread);
        kmpc_free(grown);
    }
    CHECK_EQ(kmp_get_num_known_threads(), 4);
    for (size_t alignment = 1; alignment <= 8192; alignment *= 2) {
        void *block = kmp_aligned_malloc(10, alignment);
        void *other = __kmpc_aligned_alloc(0, alignment, 10, omp_null_allocator);
        CHECK(block && other && (uintptr_t)block % alignment == 0 && (uintptr_t)other % alignment == 0);
        kmp_free(block), __kmpc_free(0, other, omp_null_allocator);
    }
    CHECK(!kmp_aligned_malloc(10, 48) && errno == EINVAL);
    kmp_free(kmpc_malloc(1)), kmp_free(NULL);

    void *from_fortran = kmp_calloc_(&(size_t){3}, &(size_t){8});
    CHECK_EQ(((long *)from_fortran)[2], 0);
    kmp_free_(&from_fortran);

    CHECK_EQ(*(uintptr_t *)dlsym(RTLD_DEFAULT, "omp_high_bw_mem_alloc"), omp_high_bw_mem_alloc);
    CHECK_EQ(_You_must_link_with_Intel_OpenMP_library, 1);
}
