/* The OpenMP routines that monomp provides, for GCC, Clang and icx, in C and C++.
 *
 * Where the vendors' headers disagree on a size or a value, this one follows the compiler's own, so that objects
 * built with either header can share data. The library accepts both.
 */
#ifndef MONOMP_OMP_H
#define MONOMP_OMP_H
/* The vendors' guards: this header takes the place of theirs. */
#define _OMP_H 1
#define __OMP_H

#include <stddef.h>
#include <stdint.h>

/* The handles are enumerations as wide as a pointer, which the compilers require and ISO C forbids. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"

#if defined(__cplusplus) && __cplusplus >= 201103L
#define MONOMP_POINTER_SIZED : omp_uintptr_t
#else
#define MONOMP_POINTER_SIZED
#endif

#ifdef __cplusplus
#define MONOMP_API throw()
#define MONOMP_OR(value) = value
#else
#define MONOMP_API __attribute__((__nothrow__))
#define MONOMP_OR(value)
#endif

#ifdef __clang__
#define MONOMP_GNU_OR_LLVM(gnu, llvm) llvm
#else
#define MONOMP_GNU_OR_LLVM(gnu, llvm) gnu
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef intptr_t omp_intptr_t;
typedef uintptr_t omp_uintptr_t;

/* Teams of threads */

typedef enum omp_sched_t {
    omp_sched_static = 1,
    omp_sched_dynamic = 2,
    omp_sched_guided = 3,
    omp_sched_auto = 4,
    omp_sched_monotonic = 0x80000000u
} omp_sched_t;

void omp_set_num_threads(int count) MONOMP_API;
int omp_get_num_threads(void) MONOMP_API;
int omp_get_max_threads(void) MONOMP_API;
int omp_get_thread_num(void) MONOMP_API;
int omp_get_thread_limit(void) MONOMP_API;
int omp_get_num_procs(void) MONOMP_API;
int omp_in_parallel(void) MONOMP_API;
void omp_set_dynamic(int enabled) MONOMP_API;
int omp_get_dynamic(void) MONOMP_API;
int omp_get_cancellation(void) MONOMP_API;
void omp_set_schedule(omp_sched_t kind, int chunk) MONOMP_API;
void omp_get_schedule(omp_sched_t *kind, int *chunk) MONOMP_API;

/* Nesting */

void omp_set_nested(int enabled) MONOMP_API;
int omp_get_nested(void) MONOMP_API;
void omp_set_max_active_levels(int levels) MONOMP_API;
int omp_get_max_active_levels(void) MONOMP_API;
int omp_get_supported_active_levels(void) MONOMP_API;
int omp_get_level(void) MONOMP_API;
int omp_get_active_level(void) MONOMP_API;
int omp_get_ancestor_thread_num(int level) MONOMP_API;
int omp_get_team_size(int level) MONOMP_API;

/* Leagues of teams */

int omp_get_num_teams(void) MONOMP_API;
int omp_get_team_num(void) MONOMP_API;
void omp_set_num_teams(int count) MONOMP_API;
int omp_get_max_teams(void) MONOMP_API;
void omp_set_teams_thread_limit(int limit) MONOMP_API;
int omp_get_teams_thread_limit(void) MONOMP_API;

/* Affinity */

typedef enum omp_proc_bind_t {
    omp_proc_bind_false = 0,
    omp_proc_bind_true = 1,
    omp_proc_bind_primary = 2,
    omp_proc_bind_master = 2,
    omp_proc_bind_close = 3,
    omp_proc_bind_spread = 4
} omp_proc_bind_t;

#ifdef __clang__
/* These names print in libomp's format. In libomp itself, the plain ones take Fortran strings. */
#define omp_set_affinity_format ompc_set_affinity_format
#define omp_get_affinity_format ompc_get_affinity_format
#define omp_display_affinity ompc_display_affinity
#define omp_capture_affinity ompc_capture_affinity
#endif

omp_proc_bind_t omp_get_proc_bind(void) MONOMP_API;
int omp_get_num_places(void) MONOMP_API;
int omp_get_place_num(void) MONOMP_API;
int omp_get_place_num_procs(int place) MONOMP_API;
void omp_get_place_proc_ids(int place, int *cpus) MONOMP_API;
int omp_get_partition_num_places(void) MONOMP_API;
void omp_get_partition_place_nums(int *places) MONOMP_API;
void omp_set_affinity_format(const char *format) MONOMP_API;
size_t omp_get_affinity_format(char *buffer, size_t size) MONOMP_API;
void omp_display_affinity(const char *format) MONOMP_API;
size_t omp_capture_affinity(char *buffer, size_t size, const char *format) MONOMP_API;

/* Tasks */

#ifdef __clang__
typedef void *omp_depend_t;
#else
typedef struct omp_depend_t {
    void *_opaque[2];
} omp_depend_t;
#endif

typedef enum omp_event_handle_t MONOMP_POINTER_SIZED { _monomp_widest_event = UINTPTR_MAX } omp_event_handle_t;

typedef enum omp_impex_t { omp_not_impex = 0, omp_import = 1, omp_export = 2, omp_impex = 3 } omp_impex_t;

int omp_get_max_task_priority(void) MONOMP_API;
int omp_in_explicit_task(void) MONOMP_API;
int omp_in_final(void) MONOMP_API;
int omp_is_free_agent(void) MONOMP_API;
int omp_ancestor_is_free_agent(int level) MONOMP_API;
void omp_fulfill_event(omp_event_handle_t event) MONOMP_API;

/* Locks */

typedef struct omp_lock_t {
    MONOMP_GNU_OR_LLVM(uint32_t, uint64_t) _opaque;
} omp_lock_t;

typedef struct omp_nest_lock_t {
    uint64_t _opaque[MONOMP_GNU_OR_LLVM(2, 1)];
} omp_nest_lock_t;

typedef enum omp_sync_hint_t {
    omp_sync_hint_none = 0,
    omp_sync_hint_uncontended = 1,
    omp_sync_hint_contended = 2,
    omp_sync_hint_nonspeculative = 4,
    omp_sync_hint_speculative = 8,
    omp_lock_hint_none = 0,
    omp_lock_hint_uncontended = 1,
    omp_lock_hint_contended = 2,
    omp_lock_hint_nonspeculative = 4,
    omp_lock_hint_speculative = 8
} omp_sync_hint_t;

typedef omp_sync_hint_t omp_lock_hint_t;

void omp_init_lock(omp_lock_t *lock) MONOMP_API;
void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t hint) MONOMP_API;
void omp_destroy_lock(omp_lock_t *lock) MONOMP_API;
void omp_set_lock(omp_lock_t *lock) MONOMP_API;
void omp_unset_lock(omp_lock_t *lock) MONOMP_API;
int omp_test_lock(omp_lock_t *lock) MONOMP_API;

void omp_init_nest_lock(omp_nest_lock_t *lock) MONOMP_API;
void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t hint) MONOMP_API;
void omp_destroy_nest_lock(omp_nest_lock_t *lock) MONOMP_API;
void omp_set_nest_lock(omp_nest_lock_t *lock) MONOMP_API;
void omp_unset_nest_lock(omp_nest_lock_t *lock) MONOMP_API;
int omp_test_nest_lock(omp_nest_lock_t *lock) MONOMP_API;

/* The clock, pausing, settings and tools */

typedef enum omp_pause_resource_t { omp_pause_soft = 1, omp_pause_hard = 2 } omp_pause_resource_t;

typedef enum omp_control_tool_t {
    omp_control_tool_start = 1,
    omp_control_tool_pause = 2,
    omp_control_tool_flush = 3,
    omp_control_tool_end = 4
} omp_control_tool_t;

typedef enum omp_control_tool_result_t {
    omp_control_tool_notool = -2,
    omp_control_tool_nocallback = -1,
    omp_control_tool_success = 0,
    omp_control_tool_ignored = 1
} omp_control_tool_result_t;

double omp_get_wtime(void) MONOMP_API;
double omp_get_wtick(void) MONOMP_API;
int omp_pause_resource(omp_pause_resource_t kind, int device) MONOMP_API;
int omp_pause_resource_all(omp_pause_resource_t kind) MONOMP_API;
void omp_display_env(int verbose) MONOMP_API;
int omp_control_tool(int command, int modifier, void *argument) MONOMP_API;

/* Allocators */

typedef enum omp_memspace_handle_t MONOMP_POINTER_SIZED {
    omp_null_mem_space = 0,
    omp_default_mem_space = MONOMP_GNU_OR_LLVM(0, 99),
    omp_large_cap_mem_space = 1,
    omp_const_mem_space = 2,
    omp_high_bw_mem_space = 3,
    omp_low_lat_mem_space = 4,
    omp_cgroup_mem_space = 5,
    llvm_omp_target_host_mem_space = 100,
    llvm_omp_target_shared_mem_space = 101,
    llvm_omp_target_device_mem_space = 102,
    ompx_gnu_managed_mem_space = 200,
    _monomp_widest_memspace = UINTPTR_MAX
} omp_memspace_handle_t;

typedef enum omp_allocator_handle_t MONOMP_POINTER_SIZED {
    omp_null_allocator = 0,
    omp_default_mem_alloc = 1,
    omp_large_cap_mem_alloc = 2,
    omp_const_mem_alloc = 3,
    omp_high_bw_mem_alloc = 4,
    omp_low_lat_mem_alloc = 5,
    omp_cgroup_mem_alloc = 6,
    omp_pteam_mem_alloc = 7,
    omp_thread_mem_alloc = 8,
    llvm_omp_target_host_mem_alloc = 100,
    llvm_omp_target_shared_mem_alloc = 101,
    llvm_omp_target_device_mem_alloc = 102,
    ompx_gnu_pinned_mem_alloc = 200,
    ompx_gnu_managed_mem_alloc = 201,
    _monomp_widest_allocator = UINTPTR_MAX
} omp_allocator_handle_t;

typedef enum omp_alloctrait_key_t {
    omp_atk_sync_hint = 1,
    omp_atk_alignment = 2,
    omp_atk_access = 3,
    omp_atk_pool_size = 4,
    omp_atk_fallback = 5,
    omp_atk_fb_data = 6,
    omp_atk_pinned = 7,
    omp_atk_partition = 8,
    omp_atk_pin_device = 9,
    omp_atk_preferred_device = 10,
    omp_atk_device_access = 11,
    omp_atk_target_access = 12,
    omp_atk_atomic_scope = 13,
    omp_atk_part_size = 14
} omp_alloctrait_key_t;

typedef enum omp_alloctrait_value_t {
    omp_atv_false = 0,
    omp_atv_true = 1,
    omp_atv_contended = 3,
    omp_atv_uncontended = 4,
    omp_atv_serialized = 5,
    omp_atv_sequential = 5,
    omp_atv_private = 6,
    omp_atv_device = 7,
    omp_atv_thread = 8,
    omp_atv_pteam = 9,
    omp_atv_cgroup = 10,
    omp_atv_default_mem_fb = 11,
    omp_atv_null_fb = 12,
    omp_atv_abort_fb = 13,
    omp_atv_allocator_fb = 14,
    omp_atv_environment = 15,
    omp_atv_nearest = 16,
    omp_atv_blocked = 17,
    omp_atv_interleaved = 18,
    omp_atv_all = MONOMP_GNU_OR_LLVM(7, 19),
    omp_atv_single = 20,
    omp_atv_multiple = 21,
    omp_atv_memspace = 22,
    omp_atv_default = UINTPTR_MAX
} omp_alloctrait_value_t;

typedef struct omp_alloctrait_t {
    omp_alloctrait_key_t key;
    omp_uintptr_t value;
} omp_alloctrait_t;

#define MONOMP_ALLOCATOR(name) omp_allocator_handle_t name MONOMP_OR(omp_null_allocator)

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t space, int count,
                                          const omp_alloctrait_t traits[]) MONOMP_API;
void omp_destroy_allocator(omp_allocator_handle_t allocator) MONOMP_API;
void omp_set_default_allocator(omp_allocator_handle_t allocator) MONOMP_API;
omp_allocator_handle_t omp_get_default_allocator(void) MONOMP_API;

void *omp_alloc(size_t size, MONOMP_ALLOCATOR(allocator)) MONOMP_API;
void *omp_aligned_alloc(size_t alignment, size_t size, MONOMP_ALLOCATOR(allocator)) MONOMP_API;
void *omp_calloc(size_t count, size_t size, MONOMP_ALLOCATOR(allocator)) MONOMP_API;
void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, MONOMP_ALLOCATOR(allocator)) MONOMP_API;
void *omp_realloc(void *block, size_t size, MONOMP_ALLOCATOR(allocator), MONOMP_ALLOCATOR(old_allocator)) MONOMP_API;
void omp_free(void *block, MONOMP_ALLOCATOR(allocator)) MONOMP_API;

omp_memspace_handle_t omp_get_device_memspace(int device, omp_memspace_handle_t space) MONOMP_API;
omp_memspace_handle_t omp_get_device_and_host_memspace(int device, omp_memspace_handle_t space) MONOMP_API;
omp_memspace_handle_t omp_get_devices_memspace(int count, const int *devices, omp_memspace_handle_t space) MONOMP_API;
omp_memspace_handle_t omp_get_devices_and_host_memspace(int count, const int *devices,
                                                        omp_memspace_handle_t space) MONOMP_API;
omp_memspace_handle_t omp_get_devices_all_memspace(omp_memspace_handle_t space) MONOMP_API;
omp_allocator_handle_t omp_get_device_allocator(int device, omp_memspace_handle_t space) MONOMP_API;
omp_allocator_handle_t omp_get_device_and_host_allocator(int device, omp_memspace_handle_t space) MONOMP_API;
omp_allocator_handle_t omp_get_devices_allocator(int count, const int *devices, omp_memspace_handle_t space) MONOMP_API;
omp_allocator_handle_t omp_get_devices_and_host_allocator(int count, const int *devices,
                                                          omp_memspace_handle_t space) MONOMP_API;
omp_allocator_handle_t omp_get_devices_all_allocator(omp_memspace_handle_t space) MONOMP_API;
int omp_get_memspace_num_resources(omp_memspace_handle_t space) MONOMP_API;
omp_memspace_handle_t omp_get_submemspace(omp_memspace_handle_t space, int count, const int *resources) MONOMP_API;

typedef enum omp_access_t { omp_access_cgroup = 0, omp_access_pteam = 1 } omp_access_t;

void *omp_get_dyn_gprivate_ptr(size_t offset MONOMP_OR(0), omp_access_t group MONOMP_OR(omp_access_cgroup)) MONOMP_API;
void *omp_get_dyn_gprivate_nofb_ptr(size_t offset MONOMP_OR(0),
                                    omp_access_t group MONOMP_OR(omp_access_cgroup)) MONOMP_API;
size_t omp_get_dyn_gprivate_size(omp_access_t group MONOMP_OR(omp_access_cgroup)) MONOMP_API;
omp_memspace_handle_t omp_get_dyn_gprivate_memspace(omp_access_t group MONOMP_OR(omp_access_cgroup)) MONOMP_API;

/* Devices. The host is the only one. */

enum { omp_initial_device = -1, omp_invalid_device = MONOMP_GNU_OR_LLVM(-4, -2) };
#ifndef __clang__
enum { omp_default_device = -5 };
#endif

void omp_set_default_device(int device) MONOMP_API;
int omp_get_default_device(void) MONOMP_API;
int omp_get_num_devices(void) MONOMP_API;
int omp_get_device_num(void) MONOMP_API;
int omp_get_initial_device(void) MONOMP_API;
int omp_is_initial_device(void) MONOMP_API;
int omp_get_device_from_uid(const char *uid) MONOMP_API;
const char *omp_get_uid_from_device(int device) MONOMP_API;

void *omp_target_alloc(size_t size, int device) MONOMP_API;
void omp_target_free(void *block, int device) MONOMP_API;
int omp_target_is_present(const void *pointer, int device) MONOMP_API;
int omp_target_is_accessible(const void *pointer, size_t size, int device) MONOMP_API;
void *omp_get_mapped_ptr(const void *pointer, int device) MONOMP_API;
int omp_target_associate_ptr(const void *on_host, const void *on_device, size_t size, size_t offset,
                             int device) MONOMP_API;
int omp_target_disassociate_ptr(const void *on_host, int device) MONOMP_API;
void *omp_target_memset(void *to, int byte, size_t size, int device) MONOMP_API;
void *omp_target_memset_async(void *to, int byte, size_t size, int device, int dependence_count,
                              omp_depend_t *dependences MONOMP_OR(NULL)) MONOMP_API;
int omp_target_memcpy(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset, int to_device,
                      int from_device) MONOMP_API;
int omp_target_memcpy_async(void *to, const void *from, size_t size, size_t to_offset, size_t from_offset,
                            int to_device, int from_device, int dependence_count,
                            omp_depend_t *dependences MONOMP_OR(NULL)) MONOMP_API;
int omp_target_memcpy_rect(void *to, const void *from, size_t element_size, int rank, const size_t *volume,
                           const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents,
                           const size_t *from_extents, int to_device, int from_device) MONOMP_API;
int omp_target_memcpy_rect_async(void *to, const void *from, size_t element_size, int rank, const size_t *volume,
                                 const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents,
                                 const size_t *from_extents, int to_device, int from_device, int dependence_count,
                                 omp_depend_t *dependences MONOMP_OR(NULL)) MONOMP_API;

/* Interoperability. With no device, every object is omp_interop_none. */

#ifdef __clang__
typedef void *omp_interop_t;
#define omp_interop_none ((omp_interop_t)0)
#else
typedef enum omp_interop_t MONOMP_POINTER_SIZED {
    omp_interop_none = 0,
    _monomp_widest_interop = UINTPTR_MAX
} omp_interop_t;
#endif

typedef enum omp_interop_fr_t {
    omp_ifr_cuda = 1,
    omp_ifr_cuda_driver = 2,
    omp_ifr_opencl = 3,
    omp_ifr_sycl = 4,
    omp_ifr_hip = 5,
    omp_ifr_level_zero = 6,
    omp_ifr_hsa = 7,
    omp_ifr_last = 7
} omp_interop_fr_t;

typedef enum omp_interop_property_t {
    omp_ipr_fr_id = -1,
    omp_ipr_fr_name = -2,
    omp_ipr_vendor = -3,
    omp_ipr_vendor_name = -4,
    omp_ipr_device_num = -5,
    omp_ipr_platform = -6,
    omp_ipr_device = -7,
    omp_ipr_device_context = -8,
    omp_ipr_targetsync = -9,
    omp_ipr_first = -9
} omp_interop_property_t;

typedef enum omp_interop_rc_t {
    omp_irc_no_value = 1,
    omp_irc_success = 0,
    omp_irc_empty = -1,
    omp_irc_out_of_range = -2,
    omp_irc_type_int = -3,
    omp_irc_type_ptr = -4,
    omp_irc_type_str = -5,
    omp_irc_other = -6
} omp_interop_rc_t;

#define MONOMP_STATUS MONOMP_GNU_OR_LLVM(omp_interop_rc_t, int) *status MONOMP_OR(NULL)

int omp_get_num_interop_properties(omp_interop_t interop) MONOMP_API;
omp_intptr_t omp_get_interop_int(omp_interop_t interop, omp_interop_property_t property, MONOMP_STATUS) MONOMP_API;
void *omp_get_interop_ptr(omp_interop_t interop, omp_interop_property_t property, MONOMP_STATUS) MONOMP_API;
const char *omp_get_interop_str(omp_interop_t interop, omp_interop_property_t property, MONOMP_STATUS) MONOMP_API;
const char *omp_get_interop_name(omp_interop_t interop, omp_interop_property_t property) MONOMP_API;
const char *omp_get_interop_type_desc(omp_interop_t interop, omp_interop_property_t property) MONOMP_API;
const char *omp_get_interop_rc_desc(omp_interop_t interop, omp_interop_rc_t status) MONOMP_API;

/* The extensions of libomp and libiomp5 */

typedef void *kmp_affinity_mask_t;

int kmp_get_stacksize(void) MONOMP_API;
void kmp_set_stacksize(int bytes) MONOMP_API;
size_t kmp_get_stacksize_s(void) MONOMP_API;
void kmp_set_stacksize_s(size_t bytes) MONOMP_API;
int kmp_get_blocktime(void) MONOMP_API;
void kmp_set_blocktime(int milliseconds) MONOMP_API;
int kmp_get_library(void) MONOMP_API;
void kmp_set_library(int mode) MONOMP_API;
void kmp_set_library_serial(void) MONOMP_API;
void kmp_set_library_turnaround(void) MONOMP_API;
void kmp_set_library_throughput(void) MONOMP_API;
void kmp_set_defaults(const char *settings) MONOMP_API;
void kmp_set_disp_num_buffers(int count) MONOMP_API;
void kmp_set_warnings_on(void) MONOMP_API;
void kmp_set_warnings_off(void) MONOMP_API;

int kmp_set_affinity(kmp_affinity_mask_t *mask) MONOMP_API;
int kmp_get_affinity(kmp_affinity_mask_t *mask) MONOMP_API;
int kmp_get_affinity_max_proc(void) MONOMP_API;
void kmp_create_affinity_mask(kmp_affinity_mask_t *mask) MONOMP_API;
void kmp_destroy_affinity_mask(kmp_affinity_mask_t *mask) MONOMP_API;
int kmp_set_affinity_mask_proc(int cpu, kmp_affinity_mask_t *mask) MONOMP_API;
int kmp_unset_affinity_mask_proc(int cpu, kmp_affinity_mask_t *mask) MONOMP_API;
int kmp_get_affinity_mask_proc(int cpu, kmp_affinity_mask_t *mask) MONOMP_API;

void *kmp_malloc(size_t size) MONOMP_API;
void *kmp_aligned_malloc(size_t size, size_t alignment) MONOMP_API;
void *kmp_calloc(size_t count, size_t size) MONOMP_API;
void *kmp_realloc(void *block, size_t size) MONOMP_API;
void kmp_free(void *block) MONOMP_API;

#ifdef __cplusplus
}
#endif

/* The predefined allocators, for the containers of C++. */
#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
#include <new>

namespace omp {
namespace allocator {

template <typename T, omp_allocator_handle_t Handle> struct _with_handle {
    using value_type = T;
    template <typename U> struct rebind {
        using other = _with_handle<U, Handle>;
    };

    _with_handle() = default;
    template <typename U> _with_handle(const _with_handle<U, Handle> &) noexcept {}

    T *allocate(size_t count) {
        void *block = count > SIZE_MAX / sizeof(T) ? nullptr : omp_aligned_alloc(alignof(T), count * sizeof(T), Handle);
        if (!block && count) {
#ifdef __cpp_exceptions
            throw std::bad_alloc();
#else
            __builtin_abort();
#endif
        }
        return static_cast<T *>(block);
    }

    void deallocate(T *block, size_t) noexcept { omp_free(block, Handle); }

    template <typename U, omp_allocator_handle_t Other> bool operator==(const _with_handle<U, Other> &) const noexcept {
        return Handle == Other;
    }

    template <typename U, omp_allocator_handle_t Other> bool operator!=(const _with_handle<U, Other> &) const noexcept {
        return Handle != Other;
    }
};

template <typename T> using null_allocator = _with_handle<T, omp_null_allocator>;
template <typename T> using default_mem = _with_handle<T, omp_default_mem_alloc>;
template <typename T> using large_cap_mem = _with_handle<T, omp_large_cap_mem_alloc>;
template <typename T> using const_mem = _with_handle<T, omp_const_mem_alloc>;
template <typename T> using high_bw_mem = _with_handle<T, omp_high_bw_mem_alloc>;
template <typename T> using low_lat_mem = _with_handle<T, omp_low_lat_mem_alloc>;
template <typename T> using cgroup_mem = _with_handle<T, omp_cgroup_mem_alloc>;
template <typename T> using pteam_mem = _with_handle<T, omp_pteam_mem_alloc>;
template <typename T> using thread_mem = _with_handle<T, omp_thread_mem_alloc>;

} /* namespace allocator */
} /* namespace omp */
}
#endif

#undef MONOMP_ALLOCATOR
#undef MONOMP_API
#undef MONOMP_GNU_OR_LLVM
#undef MONOMP_OR
#undef MONOMP_POINTER_SIZED
#undef MONOMP_STATUS

#pragma GCC diagnostic pop

#endif
