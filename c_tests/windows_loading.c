// The core is loaded late and away from its base. Every peer's name, and a second core, then lead to one pool.
//@ only: windows
//@ skip: peer
//@ host: plain
#include "process.h"

enum { TEAM = 3 };
static const char CORE[] = "libgomp-monomp-0.dll";
static int (*thread_number)(void);
static int ids[TEAM], members;
static void *core;

#define CALL(dll, type, name) ((type)symbol_in(dll, name))
typedef int (*Query)(void);
typedef void (*Setter)(int);

static void same_threads(void) {
    int *id = &ids[thread_number()];
    if (*id == 0) *id = thread_id();
    CHECK_EQ(*id, thread_id());
    ADD(members, 1);
}

static void run_each_abi(void *dll) {
    const size_t location[3] = {0};
    thread_number = CALL(dll, Query, "omp_get_thread_num");
    members = 0;
    void (*gnu)(void (*)(void), void *, unsigned, unsigned) = symbol_in(dll, "GOMP_parallel");
    void (*llvm)(const void *, int, void (*)(void)) = symbol_in(dll, "__kmpc_fork_call");
    void (*microsoft)(int, int, void (*)(void)) = symbol_in(dll, "_vcomp_fork");
    SetLastError(12345);
    gnu(same_threads, NULL, 0, 0);
    llvm(location, 0, same_threads);
    microsoft(1, 0, same_threads);
    CHECK_EQ(GetLastError(), 12345);
    CHECK_EQ(members, 3 * TEAM);
}

static void *older_than_the_library(void *unused) {
    WAIT_UNTIL(LOAD(core));
    CHECK_EQ(CALL(core, Query, "omp_get_thread_num")(), 0);
    CHECK_EQ(CALL(core, Query, "omp_get_max_threads")(), 7);
    return unused;
}

static void intels_extras(void *intel) {
    CALL(intel, void (*)(const int *), "OMP_SET_NUM_THREADS")(&(int){9});
    CHECK_EQ(CALL(intel, Query, "OMP_GET_MAX_THREADS")(), 9);
    struct Wide {
        int64_t low, high;
    } variable = {1, 2}, seen = {0, 0}, wanted = {3, 4};
    bool (*exchange)(size_t, void *, void *, void *, int, int) = symbol_in(intel, "__atomic_compare_exchange");
    CHECK(!exchange(sizeof variable, &variable, &seen, &wanted, 5, 5) && seen.high == 2);
    CHECK(exchange(sizeof variable, &variable, &seen, &wanted, 5, 5));
    CALL(intel, void (*)(size_t, void *, void *, int), "__atomic_load")(sizeof variable, &variable, &seen, 5);
    CHECK(seen.low == 3 && seen.high == 4);
}

int main(void) {
    void *const base = (void *)0x180000000;
    VirtualAlloc(base, 1 << 24, MEM_RESERVE, PAGE_NOACCESS);
    // A variable's name has no case here.
    CHECK(SetEnvironmentVariableA("omp_num_threads", "7"));
    const pthread_t older = spawn(older_than_the_library, NULL);
    void *first = open_plugin("libomp.dll");
    STORE(core, (void *)GetModuleHandleA(CORE));
    CHECK(core && core != base && !GetProcAddress(core, "DllMain"));
    join(older);
    close_plugin(first);

    char path[MAX_PATH];
    GetModuleFileNameA(core, path, sizeof path);
    CHECK(CopyFileA(path, "copy.dll", 0));
    const char *names[] = {"vcomp140.dll", "libiomp5md.dll", "libomp140.x86_64.dll", "libgomp-1.dll", ".\\copy.dll"};
    CALL(core, Setter, "omp_set_num_threads")(TEAM);
    for (int n = 0; n < LENGTH(names); n++) run_each_abi(open_plugin(names[n]));
    intels_extras(open_plugin("libiomp5md.dll"));
}
