// A machine of two processor groups, and a job object's limits. Wine has neither, so the core's imports are replaced.
// Each group is a socket and a memory node of 20 cores, with two CPUs to a core.
//@ only: windows
//@ skip: peer
//@ env:
//@ args: spread 80
//@ env: OMP_PLACES=sockets OMP_PROC_BIND=spread
//@ args: sockets 80
//@ env: OMP_PLACES=cores
//@ args: cores 80
//@ env: CAP=313
//@ args: count 3
//@ env: CAP=1000
//@ args: count 8
//@ env: JOB_MASK=255
//@ args: count 8
#include "process.h"
#include "work.h"

enum { GROUPS = 2, PER_GROUP = 40 };
static const KAFFINITY WHOLE_GROUP = ((KAFFINITY)1 << PER_GROUP) - 1;
static int placed[GROUPS];
static _Thread_local GROUP_AFFINITY own;

static BOOL WINAPI describe(int relation, SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX *record, DWORD *size) {
    const DWORD room = *size;
    CHECK_EQ(relation, RelationAll);
    *size = (DWORD)sizeof *record * GROUPS * (PER_GROUP / 2 + 2);
    if (room < *size) return 0;
    memset(record, 0, *size);
    for (int group = 0; group < GROUPS; group++)
        for (int unit = -2; unit < PER_GROUP / 2; unit++, record++) {
            const GROUP_AFFINITY cpus = {.Mask = unit < 0 ? WHOLE_GROUP : (KAFFINITY)3 << 2 * unit, .Group = group};
            record->Size = sizeof *record;
            record->Relationship = unit == -2 ? RelationNumaNode : unit == -1 ? RelationProcessorPackage : 0;
            if (unit == -2) {
                record->NumaNode.NodeNumber = group;
                record->NumaNode.GroupMask = cpus;
            } else {
                record->Processor.GroupCount = 1;
                record->Processor.GroupMask[0] = cpus;
            }
        }
    return 1;
}

static WORD WINAPI count_groups(void) { return GROUPS; }

static BOOL WINAPI process_masks(HANDLE process, DWORD_PTR *mask, DWORD_PTR *system) {
    *mask = *system = WHOLE_GROUP;
    return process != NULL;
}

static BOOL WINAPI place(HANDLE thread, const GROUP_AFFINITY *cpus, GROUP_AFFINITY *before) {
    CHECK(cpus->Group < GROUPS && cpus->Mask != 0 && (cpus->Mask & ~WHOLE_GROUP) == 0);
    if (before) *before = (GROUP_AFFINITY){.Mask = WHOLE_GROUP};
    if (thread == GetCurrentThread()) own = *cpus;
    else ADD(placed[cpus->Group], 1);
    return 1;
}

static BOOL WINAPI job_limits(HANDLE job, int class, void *answer, DWORD size, DWORD *used) {
    enum { GROUP_INFORMATION = 14, RATE_CONTROL = 15, ENABLED_HARD_CAP = 5 };
    const char *cap = getenv("CAP"), *mask = getenv("JOB_MASK");
    CHECK(!job && !used && size >= 8);
    if (class == RATE_CONTROL && cap) memcpy(answer, (DWORD[]){ENABLED_HARD_CAP, atoi(cap)}, 8);
    else if (class == GROUP_INFORMATION && mask)
        *(GROUP_AFFINITY *)answer = (GROUP_AFFINITY){.Mask = atoi(mask), .Group = 1};
    else return 0;
    return 1;
}

static void replace(const char *name, void *function) {
    char *core = (char *)GetModuleHandleA("libgomp-monomp-0.dll");
    const IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(core + ((IMAGE_DOS_HEADER *)core)->e_lfanew);
    const IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    void **slots = (void **)(core + table.VirtualAddress), *real = symbol_in(open_plugin("kernel32.dll"), name);
    DWORD protection, replaced = 0;
    CHECK(VirtualProtect((void *)slots, table.Size, PAGE_READWRITE, &protection));
    for (size_t n = 0; n < table.Size / sizeof *slots; n++)
        if (slots[n] == real) slots[n] = function, replaced++;
    CHECK(replaced);
}

__attribute__((noinline)) static void check(const char *what, int threads) {
    CHECK_EQ(omp_get_max_threads(), threads);
    if (strcmp(what, "spread") == 0) {
        // The primary is in the first group, which fills before the second gets a thread.
        CHECK_EQ(exercise(PER_GROUP), PER_GROUP);
        CHECK(placed[0] == PER_GROUP - 1 && placed[1] == 0);
        CHECK_EQ(default_size(), threads);
        CHECK(placed[0] == PER_GROUP - 1 && placed[1] == PER_GROUP);
    } else if (strcmp(what, "sockets") == 0) {
        CHECK_EQ(omp_get_num_places(), GROUPS);
#pragma omp parallel num_threads(GROUPS)
        CHECK(own.Group == omp_get_thread_num() && own.Mask == WHOLE_GROUP);
    } else if (strcmp(what, "cores") == 0) {
        int cpus[2];
        CHECK_EQ(omp_get_num_places(), threads / 2);
        omp_get_place_proc_ids(PER_GROUP / 2, cpus);
        CHECK(cpus[0] == 64 && cpus[1] == 65);
    }
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    replace("GetLogicalProcessorInformationEx", (void *)describe);
    replace("GetActiveProcessorGroupCount", (void *)count_groups);
    replace("GetProcessAffinityMask", (void *)process_masks);
    replace("SetThreadGroupAffinity", (void *)place);
    replace("QueryInformationJobObject", (void *)job_limits);
    check(argv[1], atoi(argv[2]));
}
