// The C library changes a process's user by signalling every thread, which a sleeping worker must let through.
//@ skip: windows
//@ env: OMP_WAIT_POLICY=passive
#include "work.h"

int main(void) {
    for (int round = 0; round < 3; round++) {
        CHECK_EQ(exercise(3), 3);
        sleep_us(100000);
        CHECK_EQ(setuid(getuid()), 0);
    }
}
