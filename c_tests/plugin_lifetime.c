// A host without OpenMP loads and unloads plug-ins, from threads that outlive them. The plug-ins run regions while
// the loader's lock is held, in their constructors and destructors.
//@ host: plain
//@ plugin: same -DPLUGIN
//@ plugin: other -DPLUGIN
#include "process.h"
#include "work.h"

void use(void);

#ifdef PLUGIN
// Under the lock of Windows' loader, no other thread can start.
#ifdef _WIN32
enum { UNDER_LOCK = 1 };
#else
enum { UNDER_LOCK = 3 };
#endif

static int visits;
#pragma omp threadprivate(visits)

void use(void) {
    CHECK_EQ(exercise(3), 3);
#pragma omp parallel num_threads(3)
#pragma omp critical(goes_with_the_plugin)
    CHECK(++visits <= 1000);
}

__attribute__((constructor, destructor)) static void at_either_end(void) { CHECK_EQ(exercise(3), UNDER_LOCK); }
#else
static char **paths;

static void *cycle(void *number) {
    for (int round = 0; round < rounds(30); round++) {
        void *plugin = open_plugin(paths[(*(int *)number + round / 2) % 2]);
        IN(plugin, use)();
        close_plugin(plugin);
        if (round % 10 == 0) sleep_us(5000);
    }
    return NULL;
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    paths = argv + 1;
#ifdef _WIN32
    // It has the destructor of MinGW's thread-local variables, and would otherwise be unloaded with a plug-in.
    open_plugin("libgcc_s_seh-1.dll");
#endif
    const int alone = live_threads();
    on_threads(1, cycle);
    on_threads(2, cycle);
    cycle(&(int){0});
    WAIT_UNTIL(live_threads() - alone <= 4);
}
#endif
