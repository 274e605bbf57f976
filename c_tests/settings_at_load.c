// A variable that is set around the loading of a library counts, unless the program has replaced it by first use.
//@ host: plain
//@ plugin: same -DPLUGIN
//@ env:
//@ env: _MONOMP_LOADED_AHEAD=1
#include "process.h"

int size(void), levels(void);

#ifdef PLUGIN
int size(void) { return omp_get_max_threads(); }
int levels(void) { return omp_get_max_active_levels(); }
#else
int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    setenv("OMP_NUM_THREADS", "1001", 1);
    setenv("OMP_MAX_ACTIVE_LEVELS", "3", 1);
    void *plugin = open_plugin(argv[1]);
    unsetenv("OMP_NUM_THREADS");
    setenv("OMP_MAX_ACTIVE_LEVELS", "4", 1);
    CHECK_EQ(IN(plugin, size)() == 1001, !getenv("_MONOMP_LOADED_AHEAD"));
    CHECK_EQ(IN(plugin, levels)(), 4);
}
#endif
