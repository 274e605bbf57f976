// Two libraries that each brought a libgomp had an unnamed critical section each. On one runtime they share a
// lock, so a call from inside one's section to the other's must not deadlock.
//@ only: gcc
//@ skip: peer
//@ library: same -DLIBRARY
#include "work.h"

void add_in_library(int *count);

#ifdef LIBRARY
void add_in_library(int *count) {
#pragma omp critical
    add_slowly(count);
}
#else
int main(void) {
    int count = 0;
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 400; i++) {
#pragma omp critical
        {
            add_in_library(&count);
            // The inner section's end must not have let go of the outer.
            add_slowly(&count);
        }
    }
    CHECK_EQ(count, 800);
}
#endif
