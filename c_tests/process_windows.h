// What process_linux.h has that Windows can do too. process.h includes this.
#pragma once
#include "check.h"

#define HAS_FORK false

static inline int status_of(void (*body)(void)) { FAIL("there is no fork to run %p in", (void *)body); }

static inline int thread_id(void) { return (int)GetCurrentThreadId(); }

static inline int live_threads(void) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry;
    entry.dwSize = sizeof entry;
    int count = 0;
    for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry))
        count += entry.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(snapshot);
    return count;
}

static inline long peak_megabytes(void) {
    PROCESS_MEMORY_COUNTERS counters;
    CHECK(K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters));
    return (long)(counters.PeakWorkingSetSize >> 20);
}

static inline void *open_plugin(const char *path) {
    HMODULE plugin = LoadLibraryA(path);
    if (!plugin) FAIL("cannot load %s: error %lu", path, GetLastError());
    return plugin;
}

static inline void close_plugin(void *plugin) { CHECK(FreeLibrary((HMODULE)plugin)); }

static inline void *symbol_in(void *plugin, const char *name) {
    void *address = (void *)GetProcAddress((HMODULE)plugin, name);
    if (!address) FAIL("there is no export %s", name);
    return address;
}
