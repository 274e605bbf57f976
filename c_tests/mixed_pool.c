// Libraries from the two compilers share workers, settings and one view of the nest.
//@ host: plain
//@ plugin: same -DPLUGIN
//@ plugin: other -DPLUGIN
#include "process.h"
#include "work.h"

enum { SIZE = 4 };
void identify(int ids[SIZE]);
void configure(int value);
void check_configuration(int value);
void nest(int level, int active, void *here, void *there);

#ifdef PLUGIN
void identify(int ids[SIZE]) {
#pragma omp parallel num_threads(SIZE)
    ids[omp_get_thread_num()] = thread_id();
}

void configure(int value) {
    omp_set_num_threads(value);
    omp_set_max_active_levels(value);
    omp_set_schedule(omp_sched_static, value);
}

void check_configuration(int value) {
    CHECK_EQ(omp_get_max_active_levels(), value);
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < 50; i++) CHECK_EQ(omp_get_thread_num(), i / value % value);
}

// Opens a region of two threads, and has the other library open the next.
void nest(int level, int active, void *here, void *there) {
    int limit = omp_get_max_active_levels(), outer = omp_get_thread_num();
    CHECK_EQ(omp_get_level(), level);
    CHECK_EQ(omp_get_active_level(), active);
    if (level == 4) return;
#pragma omp parallel num_threads(2)
    {
        CHECK_EQ(omp_get_num_threads(), active < limit ? 2 : 1);
        CHECK_EQ(omp_get_ancestor_thread_num(level), outer);
        IN(there, nest)(level + 1, active + (active < limit), there, here);
    }
}
#else
int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    void *first = open_plugin(argv[1]), *second = open_plugin(argv[2]);
    int ids[2][SIZE], others = live_threads() - 1;
    IN(first, identify)(ids[0]);
    IN(second, identify)(ids[1]);
    CHECK(memcmp(ids[0], ids[1], sizeof ids[0]) == 0);
    CHECK_EQ(live_threads() - others, SIZE);

    for (int value = 1; value <= 3; value++) {
        IN(first, configure)(value);
        IN(second, check_configuration)(value);
        IN(second, nest)(0, 0, second, first);
    }
}
#endif
