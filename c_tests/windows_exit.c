// Windows ends the other threads before a DLL's destructors run. A region there must not wait for them, wherever they
// were stopped. Nor may one wait for a new thread while the loader's lock is held, as a thread starts or ends.
//@ only: windows
//@ skip: peer
//@ library: same -DLIBRARY
//@ stdout: ended
//@ env:
//@ args: return
//@ env:
//@ args: ExitProcess
//@ env:
//@ args: worker
#include "process.h"
#include "work.h"

int use(void);

#ifdef LIBRARY
int use(void) { return exercise(3); }

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
    (void)library, (void)reserved;
    CHECK_EQ(exercise(4), 1);
    if (reason == DLL_PROCESS_DETACH) dprintf(STDOUT_FILENO, "ended");
    return 1;
}
#else
static void *keep_busy(void *started) {
    for (;;) STORE(*(int *)started, use());
    return NULL;
}

int main(int argc, char **argv) {
    static int started;
    CHECK_EQ(argc, 2);
    CHECK_EQ(use(), 3);
    spawn(keep_busy, &started);
    WAIT_UNTIL(LOAD(started));
    if (strcmp(argv[1], "ExitProcess") == 0) ExitProcess(0);
#pragma omp parallel num_threads(3)
    if (strcmp(argv[1], "worker") == 0 && omp_get_thread_num() == 1) exit(0);
}
#endif
