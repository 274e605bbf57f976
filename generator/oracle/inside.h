// What the oracle's own files share.
#pragma once
#include "oracle.h"
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
// Returns the value from before the addition.
#define ADD(variable, amount) __atomic_fetch_add(&(variable), amount, __ATOMIC_SEQ_CST)

#define DEMAND(condition, line, ...) ((condition) ? (void)0 : fail(line, __VA_ARGS__))

__attribute__((noreturn, format(printf, 2, 3))) void fail(word line, const char *format, ...);
void *zeroed(size_t count, size_t size);
// Another number at each call, from any thread.
uint64_t scrambled(void);
