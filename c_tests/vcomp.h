// Microsoft's entry points. No compiler that emits them runs here, so the tests make the calls that MSVC would.
// They pass on Microsoft's own DLL too.
#pragma once
#include "check.h"

void _vcomp_fork(int condition, int count, void *body, ...);
void _vcomp_set_num_threads(int count);
int _vcomp_get_thread_num(void);
void _vcomp_barrier(void);
void _vcomp_master_barrier(void);
void _vcomp_flush(void);
int _vcomp_master_begin(void);
void _vcomp_master_end(void);
int _vcomp_single_begin(int flags);
void _vcomp_single_end(void);
void _vcomp_copyprivate_broadcast(int count, ...);
void *_vcomp_copyprivate_receive(void);
void _vcomp_enter_critsect(void **slot);
void _vcomp_leave_critsect(void *section);
void _vcomp_sections_init(int count);
int _vcomp_sections_next(void);
void _vcomp_ordered_begin(void);
void _vcomp_ordered_end(void);
void _vcomp_ordered_loop_end(void);
void _vcomp_for_static_end(void);

#define DECLARE_LOOPS(type, suffix)                                                                                    \
    void _vcomp_for_static_simple_init##suffix(type first, type last, type step, int up, type *begin, type *end);      \
    void _vcomp_for_static_init##suffix(type first, type last, type step, type chunk, type *count, type *begin,        \
                                        type *end, type *stride, type *last_chunk);                                    \
    void _vcomp_for_dynamic_init##suffix(unsigned flags, type first, type last, type step, type chunk);                \
    int _vcomp_for_dynamic_next##suffix(type *begin, type *end);
DECLARE_LOOPS(int32_t, )
DECLARE_LOOPS(int64_t, _i8)

void C2VectParallel(int first, int bound, int step, int inclusive, int threads, int guided, void *body, int count, ...);

enum { STATIC = 1, DYNAMIC, GUIDED, RUNTIME, ORDERED = 0x10, CHUNKED = 0x20, UP = 0x40 };

int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void), omp_in_parallel(void);
int omp_get_dynamic(void), omp_get_nested(void);
void omp_set_num_threads(int count), omp_set_dynamic(int on), omp_set_nested(int on);

#define PARALLEL(size, count, ...) (_vcomp_set_num_threads(size), _vcomp_fork(1, count, (void *)__VA_ARGS__))
