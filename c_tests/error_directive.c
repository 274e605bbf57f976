// The error directive prints its message; a fatal one also ends the program.
//@ flags(clang<17): -fopenmp-version=51
//@ skip: icx
//@ stderr: only a warning
//@ env:
//@ stdout: carried on
//@ env:
//@ args: fatal
//@ status: 1
//@ stderr: the end of the road
#include "check.h"

int main(int argc, char **argv) {
#pragma omp error at(execution) severity(warning) message("only a warning")
#pragma omp error at(execution) severity(warning)
    if (argc > 1) {
#pragma omp parallel num_threads(3)
        if (omp_get_thread_num() == 2) {
#pragma omp error at(execution) severity(fatal) message("the end of the road")
        }
        FAIL("a %s error was survived", argv[1]);
    }
    puts("carried on");
}
