// The calling thread's stack size, for the tests of settings.
#pragma once
#include "process.h"

static inline size_t stack_megabytes(void) {
#ifdef _WIN32
    MEMORY_BASIC_INFORMATION here = {0};
    VirtualQuery(&here, &here, sizeof here);
    return (size_t)((char *)here.BaseAddress + here.RegionSize - (char *)here.AllocationBase) >> 20;
#else
    size_t bytes = 0;
    pthread_attr_t attributes;
    CHECK_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes >> 20;
#endif
}
