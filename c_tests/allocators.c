// Allocators, their traits and the allocate clause.
#include "check.h"
#ifndef _WIN32
#include <sys/resource.h>
#include <sys/syscall.h>
#endif

#define MAKE(...)                                                                                                      \
    omp_init_allocator(omp_default_mem_space, LENGTH(((omp_alloctrait_t[]){__VA_ARGS__})),                             \
                       (omp_alloctrait_t[]){__VA_ARGS__})
#define NULL_FALLBACK {omp_atk_fallback, omp_atv_null_fb}

// Compilers believe what the header says of a result, so they are not shown where this one came from.
static void *opaque(void *volatile block) { return block; }

static bool is_aligned(void *block, size_t alignment) {
    return opaque(block) && (uintptr_t)opaque(block) % alignment == 0;
}

static bool is_filled(void *block, int byte, size_t size) {
    const unsigned char *bytes = opaque(block);
    return bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static bool has_room(omp_allocator_handle_t allocator, size_t size) {
    void *block = opaque(omp_alloc(size, allocator));
    omp_free(block, allocator);
    return block != NULL;
}

static void predefined_handles_of_both_vendors(void) {
    const uintptr_t allocators[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 100, 101, 102, 201};
    const uintptr_t spaces[] = {0, 1, 2, 3, 4, 5, 99, 200};
    for (int index = 0; index < LENGTH(allocators); index++) {
        omp_allocator_handle_t allocator = (omp_allocator_handle_t)allocators[index];
        void *block = omp_calloc(25, 40, allocator);
        CHECK(is_aligned(block, 16) && is_filled(block, 0, 1000));
        omp_free(memset(block, 1, 1000), omp_null_allocator);
        omp_destroy_allocator(allocator);
        CHECK(!has_room(allocator, 0));
    }
    for (int index = 0; index < LENGTH(spaces); index++) {
        omp_alloctrait_t all[] = {{omp_atk_access, 7}, {omp_atk_access, 19}, {omp_atk_pool_size, omp_atv_default}};
        omp_allocator_handle_t allocator = omp_init_allocator((omp_memspace_handle_t)spaces[index], LENGTH(all), all);
        CHECK(allocator != omp_null_allocator && has_room(allocator, 100));
        omp_destroy_allocator(allocator);
    }
    volatile size_t huge = SIZE_MAX / 2 + 2;
    CHECK(!opaque(omp_calloc(huge, 2, omp_default_mem_alloc)) && !has_room(omp_high_bw_mem_alloc, huge * 2 - 9));
}

static void alignment_survives_reallocation(void) {
    for (size_t alignment = 1; alignment <= 1 << 16; alignment *= 4) {
        omp_allocator_handle_t allocator = MAKE({omp_atk_alignment, alignment});
        void *block = omp_aligned_calloc(64, 8, 8, allocator);
        CHECK(is_aligned(block, alignment) && is_aligned(block, 64) && is_filled(block, 0, 64));
        memset(block, 7, 64);
        for (size_t size = 64, next = 200; next < 3000000; size = next, next *= 3) {
            block = omp_realloc(block, next, omp_null_allocator, omp_null_allocator);
            CHECK(is_aligned(block, alignment) && is_filled(block, 7, size));
            memset(block, 7, next);
        }
        block = omp_realloc(block, 10, allocator, allocator);
        CHECK(is_aligned(block, alignment) && is_filled(block, 7, 10));
        block = omp_realloc(block, 20, omp_low_lat_mem_alloc, allocator);
        CHECK(is_filled(block, 7, 10));
        CHECK(!opaque(omp_realloc(block, 0, allocator, omp_low_lat_mem_alloc)));
        omp_destroy_allocator(allocator);
    }
}

static void pools_and_fallbacks(void) {
    omp_allocator_handle_t last = MAKE({omp_atk_pool_size, 10000}, NULL_FALLBACK);
    omp_allocator_handle_t first = MAKE({omp_atk_pool_size, 4000}, {omp_atk_alignment, 256},
                                        {omp_atk_fallback, omp_atv_allocator_fb}, {omp_atk_fb_data, last});
    omp_allocator_handle_t lenient = MAKE({omp_atk_pool_size, 100});
    CHECK(has_room(lenient, 5000));

    void *block = omp_alloc(6000, first);
    CHECK(is_aligned(block, 256) && !has_room(last, 6000) && has_room(first, 3000) && !has_room(first, 6000));
    memset(block, 5, 6000);
    // Growing is charged only for the difference, and a failure leaves the block alone.
    block = omp_realloc(block, 9000, last, last);
    CHECK(block && !has_room(last, 2000));
    CHECK(!opaque(omp_realloc(opaque(block), 20000, last, last)) && is_filled(block, 5, 6000));
    block = omp_realloc(block, 1000, last, last);
    CHECK(has_room(last, 8000));
    omp_destroy_allocator(first), omp_destroy_allocator(last), omp_destroy_allocator(lenient);
    omp_free(block, omp_null_allocator);
}

// Four threads, in two teams, each ask for most of a pool.
static int blocks_granted(omp_uintptr_t access) {
    omp_allocator_handle_t allocator = MAKE({omp_atk_pool_size, 1000}, {omp_atk_access, access}, NULL_FALLBACK);
    int granted = 0, arrived = 0;
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    {
        void *block = opaque(omp_alloc(600, allocator));
        ADD(granted, block != NULL);
        meet(&arrived, 4);
        omp_free(block, allocator);
    }
    omp_destroy_allocator(allocator);
    return granted;
}

static void a_pool_balances_under_contention(void) {
    omp_allocator_handle_t allocator = MAKE({omp_atk_pool_size, 4096}, NULL_FALLBACK);
#pragma omp parallel for num_threads(4)
    for (int step = 0; step < rounds(40000); step++) has_room(allocator, 1 + step % 3000);
    CHECK(has_room(allocator, 4000) && !has_room(allocator, 4097));
    omp_destroy_allocator(allocator);
}

static void the_default_belongs_to_the_task(void) {
    omp_allocator_handle_t aligned = MAKE({omp_atk_alignment, 4096});
    CHECK_EQ(omp_get_default_allocator(), omp_default_mem_alloc);
    omp_set_default_allocator(aligned);
    int variable = 3;
#pragma omp parallel num_threads(3) firstprivate(variable) allocate(aligned : variable)
    {
        CHECK(is_aligned(&variable, 4096) && variable == 3);
        void *block = omp_alloc(1, omp_null_allocator);
        CHECK(is_aligned(block, 4096));
        omp_free(block, omp_null_allocator);
        omp_set_default_allocator(omp_const_mem_alloc);
        CHECK_EQ(omp_get_default_allocator(), omp_const_mem_alloc);
    }
    CHECK_EQ(omp_get_default_allocator(), aligned);
    omp_set_default_allocator(omp_default_mem_alloc);
    omp_destroy_allocator(aligned);
}

#ifdef _WIN32
// Nothing there tells whether a page is locked, or which nodes it may come from.
static void pinned_and_partitioned_blocks_work(void) {
    const omp_allocator_handle_t allocators[] = {MAKE({omp_atk_pinned, omp_atv_true}),
                                                 MAKE({omp_atk_partition, omp_atv_nearest}),
                                                 MAKE({omp_atk_partition, omp_atv_interleaved})};
    for (int index = 0; index < LENGTH(allocators); index++) {
        void *block = memset(omp_alloc(100, allocators[index]), 9, 100);
        block = omp_realloc(block, 1 << 20, omp_null_allocator, omp_null_allocator);
        CHECK(is_filled(block, 9, 100));
        omp_free(block, omp_null_allocator), omp_destroy_allocator(allocators[index]);
    }
}
#else
static long locked_kilobytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    long kilobytes = -1;
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "VmLck: %ld", &kilobytes);
    fclose(status);
    return kilobytes;
}

static void pinned_blocks_are_locked(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (limit.rlim_cur < 1 << 20 || locked_kilobytes() != 0) return;
    omp_allocator_handle_t allocators[] = {MAKE({omp_atk_pinned, omp_atv_true}), (omp_allocator_handle_t)200};
    for (int index = 0; index < LENGTH(allocators); index++) {
        void *block = memset(omp_alloc(100, allocators[index]), 9, 100);
        block = omp_realloc(block, 100000, omp_null_allocator, omp_null_allocator);
        CHECK(is_filled(block, 9, 100) && locked_kilobytes() >= 98);
        omp_free(block, omp_null_allocator);
        CHECK_EQ(locked_kilobytes(), 0);
        omp_destroy_allocator(allocators[index]);
    }
}

static void partitions_set_a_numa_policy(void) {
    enum { PREFERRED = 1, INTERLEAVE = 3, OF_ADDRESS = 2, SIZE = 1 << 20 };
    const int cases[][2] = {
        {omp_atv_nearest, PREFERRED}, {omp_atv_blocked, PREFERRED}, {omp_atv_interleaved, INTERLEAVE}};
    for (int index = 0; index < LENGTH(cases); index++) {
        omp_allocator_handle_t allocator = MAKE({omp_atk_partition, cases[index][0]});
        char *block = omp_calloc(1, SIZE, allocator);
        CHECK(is_filled(block, 0, SIZE));
        int policy;
        // Containers often forbid the call.
        if (syscall(SYS_get_mempolicy, &policy, NULL, 0L, block + SIZE - 1, (long)OF_ADDRESS) == 0)
            CHECK_EQ(policy, cases[index][1]);
        omp_free(block, allocator), omp_destroy_allocator(allocator);
    }
}
#endif

int main(void) {
    predefined_handles_of_both_vendors();
    alignment_survives_reallocation();
    pools_and_fallbacks();
    CHECK_EQ(blocks_granted(omp_atv_all), 1);
    CHECK_EQ(blocks_granted(omp_atv_cgroup), 1);
    CHECK_EQ(blocks_granted(omp_atv_pteam), 2);
    CHECK_EQ(blocks_granted(omp_atv_thread), 4);
    a_pool_balances_under_contention();
    the_default_belongs_to_the_task();
#ifdef _WIN32
    pinned_and_partitioned_blocks_work();
#else
    pinned_blocks_are_locked();
    partitions_set_a_numa_policy();
#endif
}
