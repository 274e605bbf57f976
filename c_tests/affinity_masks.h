// CPU masks for the placement tests. They use two of the machine's CPUs, whatever their numbers are.
#pragma once
#include "process.h"

enum { LOW = 1, HIGH = 2, BOTH = LOW | HIGH };

static int low_cpu, high_cpu;

#ifdef _WIN32
// New threads there get the process's mask, so that is what a program sets.
typedef DWORD_PTR cpu_set_t;
#define CPU_ZERO(set) (*(set) = 0)
#define CPU_SET(cpu, set) (*(set) |= (cpu_set_t)1 << (cpu))
#define CPU_ISSET(cpu, set) (*(set) >> (cpu) & 1)
#define CPU_COUNT(set) __builtin_popcountll(*(set))
#define sched_setaffinity(thread, size, set) (!SetProcessAffinityMask(GetCurrentProcess(), *(set)))
#define sched_getaffinity(thread, size, set) read_mask(set)

static inline int read_mask(cpu_set_t *set) {
    GROUP_AFFINITY own;
    const bool failed = !GetThreadGroupAffinity(GetCurrentThread(), &own);
    *set = own.Mask;
    return failed;
}
#endif

static inline void set_mask(int which) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    if (which & LOW) CPU_SET(low_cpu, &cpus);
    if (which & HIGH) CPU_SET(high_cpu, &cpus);
    CHECK_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

// LOW, HIGH or BOTH.
static inline int mask(void) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    int which = (CPU_ISSET(low_cpu, &cpus) ? LOW : 0) | (CPU_ISSET(high_cpu, &cpus) ? HIGH : 0);
    CHECK_EQ(CPU_COUNT(&cpus), __builtin_popcount(which));
    return which;
}

// Narrows the mask to its first two CPUs, and puts their numbers for $low and $high in the placement variables.
static inline void use_two_cpus(void) {
    cpu_set_t cpus;
    REQUIRE(sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) >= 2, "two CPUs");
    for (low_cpu = 0; !CPU_ISSET(low_cpu, &cpus);) low_cpu++;
    for (high_cpu = low_cpu + 1; !CPU_ISSET(high_cpu, &cpus);) high_cpu++;
    set_mask(BOTH);

    const char *names[] = {"OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};
    for (int n = 0; n < LENGTH(names); n++) {
        char value[512] = "", *end = value;
        for (const char *rest = getenv(names[n]); rest && *rest;) {
            if (*rest != '$') {
                *end++ = *rest++;
                continue;
            }
            bool low = rest[1] == 'l';
            end += sprintf(end, "%d", low ? low_cpu : high_cpu);
            rest += strlen(low ? "$low" : "$high");
        }
        if (*value) setenv(names[n], value, 1);
    }
}

// Each thread's mask in a team of this size, as a digit: "12" is LOW, then HIGH.
__attribute__((noinline, unused)) static const char *team_masks(int size) {
    static char masks[16];
    memset(masks, 0, sizeof masks);
#pragma omp parallel num_threads(size)
    masks[omp_get_thread_num()] = (char)('0' + mask());
    return masks;
}
