// Two busy jobs find each other through their records, and each gives up some of the CPUs.
//@ only: windows
//@ link: monomp
//@ env: MONOMP_BALANCE=true MONOMP_BALANCE_DIR=records
#include "process.h"
#include "work.h"

#include <monomp.h>

static int records(void) {
    WIN32_FIND_DATAA entry;
    HANDLE search = FindFirstFileA("records\\*", &entry);
    int count = 0;
    for (BOOL more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileA(search, &entry))
        count += entry.cFileName[0] != '.' && !strchr(entry.cFileName, '~');
    FindClose(search);
    return count;
}

static int share_after_work(void) {
#pragma omp parallel
    for (const double end = now() + 0.02; now() < end;) {}
    monomp_safe_point();
    return monomp_get_share();
}

int main(int argc, char **argv) {
    const int cpus = omp_get_num_procs();
    REQUIRE(cpus >= 2, "two CPUs");
    if (argc > 1) {
        WAIT_UNTIL(share_after_work() && access("done", 0) == 0);
        return 0;
    }
    STARTUPINFOA start = {.cb = sizeof start};
    PROCESS_INFORMATION other;
    DWORD status;
    CHECK(CreateProcessA(argv[0], (char[]){"job other"}, NULL, NULL, 0, 0, NULL, NULL, &start, &other));
    WAIT_UNTIL(share_after_work() < cpus && records() == 2);
    CHECK(omp_get_max_threads() < cpus);
    fclose(fopen("done", "w"));
    WaitForSingleObject(other.hProcess, INFINITE);
    CHECK(GetExitCodeProcess(other.hProcess, &status) && status == 0);
    WAIT_UNTIL(records() == 1);
}
