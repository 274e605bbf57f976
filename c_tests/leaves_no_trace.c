// The runtime keeps no file open, maps none of its own, makes none, and leaves the environment and errno alone.
//@ skip: valgrind qemu windows
//@ env: TMPDIR=. HOME=. XDG_CACHE_HOME=.
#include "process.h"
#include "work.h"

static int entries_in(const char *path) {
    DIR *directory = opendir(path);
    REQUIRE(directory, path);
    int count = -2;
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

static int variables(void) {
    int count = 0;
    while (environ[count]) count++;
    return count;
}

static void check_no_shared_mapping(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps, "/proc");
    for (char line[1024]; fgets(line, sizeof line, maps);)
        if (strstr(line, " rw-s ")) FAIL("a shared mapping: %s", line);
    fclose(maps);
}

int main(void) {
    const int descriptors = entries_in("/proc/self/fd"), settings = variables();
    errno = EDOM;
    CHECK(omp_get_max_threads() >= 1);
    CHECK_EQ(errno, EDOM);
#pragma omp parallel num_threads(4)
    {
        if (omp_get_thread_num() == 1) sleep_us(20000);
        errno = ERANGE;
#pragma omp barrier
        CHECK_EQ(errno, ERANGE);
    }
    CHECK_EQ(errno, ERANGE);
    CHECK_EQ(exercise(4), 4);
    CHECK_EQ(entries_in("/proc/self/fd"), descriptors);
    CHECK_EQ(variables(), settings);
    CHECK_EQ(entries_in("."), 0);
    check_no_shared_mapping();
}
