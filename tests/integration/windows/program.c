// Prints the size of a team. Given an argument, it then waits until its input ends.
#include <stdio.h>

__attribute__((noinline)) static int count_members(void) {
    int members = 0;
#pragma omp parallel reduction(+ : members)
    members += 1;
    return members;
}

int main(int argc, char **argv) {
    (void)argv;
    printf("team of %d\n", count_members());
    return fflush(stdout) != 0 || (argc > 1 && getchar() != EOF);
}
