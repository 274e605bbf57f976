// gfortran 13 and later pass a firstprivate allocatable as its descriptor, its data, and an entry that ties the two.
//@ only: gcc
#include "check.h"

enum { TO = 0x0301, FIRSTPRIVATE = 0x030c, ATTACH = 0x50, NOWAIT = 1 };
struct Descriptor {
    long bounds, *data;
};

void GOMP_target_ext(int, void (*)(void *), size_t, void **, size_t *, unsigned short *, unsigned, void **, void **);

static void body(void *list) {
    long *sum = ((long **)list)[0];
    for (int slot = 1; slot <= 4; slot += 3) {
        struct Descriptor *array = ((struct Descriptor **)list)[slot];
        *sum += array->data[1];
        array->data[1] = 0;
    }
}

int main(void) {
    for (unsigned flags = 0; flags <= NOWAIT; flags++) {
        long sum = 0, first[] = {1, 2}, second[] = {10, 20};
        struct Descriptor arrays[] = {{2, first}, {2, second}};
        void *list[] = {&sum, &arrays[0], first, &list[1], &arrays[1], second, &list[4]};
        size_t sizes[] = {8, 16, 16, 8, 16, 16, 8};
        unsigned short kinds[] = {TO, FIRSTPRIVATE, FIRSTPRIVATE, ATTACH, FIRSTPRIVATE, FIRSTPRIVATE, ATTACH};
#pragma omp parallel num_threads(2)
#pragma omp single
        GOMP_target_ext(-1, body, LENGTH(list), list, sizes, kinds, flags, NULL, NULL);
        CHECK_EQ(sum, 22);
        CHECK(arrays[0].data == first && first[1] == 2 && second[1] == 20);
    }
}
