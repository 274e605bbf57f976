// With -DNAME, a plug-in whose one function has that name. Otherwise a host, which obeys its arguments in turn:
//   open PATH, run FUNCTION, close, cd DIRECTORY
#ifdef NAME
volatile int sink;

void NAME(void) {
#pragma omp parallel num_threads(2)
#pragma omp task
    sink = 1;
}
#else
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    void *library = NULL;
    for (int index = 1; index < argc; index++) {
        if (strcmp(argv[index], "open") == 0) {
            library = dlopen(argv[++index], RTLD_NOW);
            if (!library) return 1;
        } else if (strcmp(argv[index], "run") == 0) {
            void *function = dlsym(library, argv[++index]);
            if (!function) return 1;
            printf("%p\n", function);
            ((void (*)(void))function)();
        } else if (strcmp(argv[index], "cd") == 0) {
            if (chdir(argv[++index]) != 0) return 1;
        } else if (library) {
            dlclose(library);
        }
    }
    return 0;
}
#endif
