// Shows which pool runs a region, and which files are mapped.
//
// With -fopenmp it has a region of its own. As a program it runs that, then the region of each library named by
// an argument, and prints "worker ID" for each, then "mapped PATH" for each file of code.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>

long worker(void) {
    long id = 0;
    // libgomp and libomp give this routine no version in common.
    if (omp_get_max_teams() < 0) return 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) id = syscall(SYS_gettid);
    return id;
}
#endif

#ifdef PROGRAM
int main(int argc, char **argv) {
#ifdef _OPENMP
    printf("worker %ld\n", worker());
#endif
    for (int index = 1; index < argc; index++) {
        if (strcmp(argv[index], "--wait") == 0) {
            puts("waiting");
            fflush(stdout);
            getchar();
            continue;
        }
        void *library = dlopen(argv[index], RTLD_NOW | RTLD_LOCAL);
        if (!library) return fprintf(stderr, "%s\n", dlerror()), 1;
        long (*region)(void) = (long (*)(void))dlsym(library, "worker");
        if (region) printf("worker %ld\n", region());
    }
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[8192]; fgets(line, sizeof line, maps);)
        if (strstr(line, " r-xp ") && strchr(line, '/')) printf("mapped %s", strchr(line, '/'));
    return 0;
}
#endif
