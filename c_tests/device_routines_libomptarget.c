// A program that carries device code, here for LLVM's emulated device, runs on the host and is told why, once.
// libomptarget's plug-ins are not on the library path. tests/integration/offload runs programs that have them.
// Of the compilers that the tests use, only Debian's Clang comes with libomptarget.
//@ only: clang<17
//@ skip: aarch64 musl windows
//@ flags: -fopenmp-targets=x86_64-pc-linux-gnu
//@ env:
//@ stderr: will run on the host
//@ stderr: has loaded no plug-in
//@ stderr-lines: 1
//@ env: OMP_TARGET_OFFLOAD=disabled
//@ env: OMP_TARGET_OFFLOAD=mandatory
//@ status: -6
//@ stderr: OMP_TARGET_OFFLOAD is mandatory, but there is no device
#include "check.h"

int main(void) {
    int on_host = 0;
    for (int round = 0; round < 2; round++) {
#pragma omp target map(tofrom : on_host)
        on_host += omp_is_initial_device();
    }
    CHECK_EQ(on_host, 2);
    CHECK_EQ(omp_get_num_devices(), 0);
}
