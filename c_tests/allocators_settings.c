// OMP_ALLOCATOR, and what is said when an allocator cannot be made or cannot allocate.
//@ env: OMP_ALLOCATOR=omp_high_bw_mem_alloc
//@ args: named
//@ env: OMP_ALLOCATOR=omp_low_lat_mem_space:alignment=1024,pool_size=8000,fallback=null_fb
//@ args: described
//@ env:
//@ args: invalid
//@ stderr: 24 is not a value of the trait alignment
//@ stderr: 77 is not the key of a trait
//@ stderr: needs an allocator in fb_data
//@ stderr: 55 is not a memory space
//@ stderr-lines: 5
//@ env:
//@ args: abort
//@ status: 1
//@ stderr: abort_fb cannot allocate 5000 bytes
#include "check.h"

static omp_allocator_handle_t with(int key, omp_uintptr_t value) {
    omp_alloctrait_t traits[] = {{omp_atk_pool_size, 1000}, {(omp_alloctrait_key_t)key, value}};
    return omp_init_allocator(omp_default_mem_space, LENGTH(traits), traits);
}

int main(int count, char **arguments) {
    const char *mode = arguments[count - 1];
    if (strcmp(mode, "named") == 0) {
#pragma omp parallel num_threads(2)
        CHECK_EQ(omp_get_default_allocator(), omp_high_bw_mem_alloc);
    } else if (strcmp(mode, "described") == 0) {
        int granted = 0, arrived = 0;
#pragma omp parallel num_threads(4)
        {
            void *volatile block = omp_alloc(5000, omp_null_allocator);
            CHECK_EQ((uintptr_t)block % 1024, 0);
            ADD(granted, block != NULL);
            meet(&arrived, 4);
            omp_free(block, omp_get_default_allocator());
        }
        CHECK_EQ(granted, 1);
    } else if (strcmp(mode, "invalid") == 0) {
        CHECK(!with(omp_atk_alignment, 24) && !with(77, 0) && !with(omp_atk_fallback, omp_atv_allocator_fb));
        CHECK(!with(omp_atk_partition, omp_atv_true) && !omp_init_allocator((omp_memspace_handle_t)55, 0, NULL));
    } else {
        FAIL("got %p", omp_alloc(5000, with(omp_atk_fallback, omp_atv_abort_fb)));
    }
}
