// The C++ allocators and default arguments of our omp.h.
#include "../include/omp.h"
#include "check.h"
#include <list>
#include <numeric>
#include <vector>

struct alignas(256) Padded {
    int value;
};

int main() {
    std::vector<Padded, omp::allocator::high_bw_mem<Padded>> padded(100);
    CHECK_EQ(reinterpret_cast<uintptr_t>(padded.data()) % 256, 0);

    std::list<int, omp::allocator::default_mem<int>> numbers(10, 3), others;
    others.swap(numbers);
    CHECK_EQ(std::accumulate(others.begin(), others.end(), 0), 30);

    omp_alloctrait_t traits[] = {{omp_atk_pool_size, 1000}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_set_default_allocator(omp_init_allocator(omp_default_mem_space, 2, traits));
    omp_free(omp_realloc(omp_alloc(10), 20));
    try {
        std::vector<char, omp::allocator::null_allocator<char>> too_long(5000);
        FAIL("a pool of 1000 bytes held %zu", too_long.size());
    } catch (const std::bad_alloc &) {
    }
}
