// Workers have names, the program's threads keep theirs, and a stack can be unwound through the runtime.
#include "process.h"
#include "work.h"

#include <unwind.h>

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *outermost) {
    if (_Unwind_GetIP(frame)) *(void **)outermost = (void *)_Unwind_GetIP(frame);
    return _URC_NO_REASON;
}

// The unwinder stops early at a frame that has no table, so reaching the thread's first frame proves the rest.
static void *outermost_frame(void) {
    void *outermost = NULL;
    CHECK_EQ(_Unwind_Backtrace(note_frame, (void *)&outermost), _URC_END_OF_STACK);
    return outermost;
}

static void *main_start, *thread_start;
static int main_id;

static void *find_thread_start(void *unused) {
    thread_start = outermost_frame();
    return unused;
}

static void check_unwinding(void) { CHECK(outermost_frame() == (thread_id() == main_id ? main_start : thread_start)); }

#ifdef _WIN32
static void *described(const char *function) { return symbol_in(open_plugin("kernelbase.dll"), function); }

static void set_name(void) {
    ((HRESULT(*)(HANDLE, const wchar_t *))described("SetThreadDescription"))(GetCurrentThread(), L"the program");
}

static void get_name(char *name, size_t room) {
    wchar_t *wide;
    CHECK(((HRESULT(*)(HANDLE, wchar_t **))described("GetThreadDescription"))(GetCurrentThread(), &wide) >= 0);
    snprintf(name, room, "%ls", wide);
}
#else
static void set_name(void) { pthread_setname_np(pthread_self(), "the program"); }
static void get_name(char *name, size_t room) { pthread_getname_np(pthread_self(), name, room); }
#endif

int main(void) {
    main_start = outermost_frame();
    on_threads(1, find_thread_start);
    main_id = thread_id();
    set_name();
    omp_set_max_active_levels(2);
    int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0;
#pragma omp parallel num_threads(3)
    {
        char name[16];
        get_name(name, sizeof name);
        if (omp_get_thread_num() == 0) CHECK_STR(name, "the program");
        else if (!strstr(name, "omp")) FAIL("a worker is called \"%s\"", name);

        // Enough variables for some to be passed on the stack.
        CHECK_EQ(LOAD(a) + LOAD(b) + LOAD(c) + LOAD(d) + LOAD(e) + LOAD(f) + LOAD(g), 0);
        check_unwinding();
#pragma omp task
        check_unwinding();
#pragma omp parallel num_threads(2)
        check_unwinding();
    }
}
