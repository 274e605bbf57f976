// OpenACC on a machine with no accelerator.
//@ only: gcc
//@ flags: -fopenacc
//@ env:
//@ env:
//@ args: accelerator
//@ status: 1
//@ stderr: is an accelerator
//@ env:
//@ args: profile
//@ status: 1
//@ stderr: acc_prof_register needs the OpenACC profiling interface
//@ stderr-lines: 1
#include "check.h"
// The linter is Clang, which has no OpenACC.
#ifdef _OPENACC
#include <openacc.h>

void acc_prof_register(int event, void *callback, int how);

int main(int count, char **arguments) {
    if (strcmp(arguments[count - 1], "accelerator") == 0) acc_set_device_type(acc_device_nvidia);
    if (strcmp(arguments[count - 1], "profile") == 0) acc_prof_register(1, NULL, 0);

    acc_init(acc_device_default);
    CHECK(acc_get_num_devices(acc_device_not_host) == 0 && acc_get_num_devices(acc_device_nvidia) == 0);
    CHECK(acc_get_num_devices(acc_device_host) == 1 && acc_get_device_type() == acc_device_host);
    CHECK(acc_get_device_num(acc_device_host) == 0 && acc_get_device_num(acc_device_nvidia) == -1);
    int (*volatile on_device)(acc_device_t) = acc_on_device;
    CHECK(on_device(acc_device_host) && !on_device(acc_device_not_host));
    CHECK(acc_get_property_string(0, acc_device_host, acc_property_name));
    CHECK(!acc_get_property_string(0, acc_device_nvidia, acc_property_name) && !acc_get_current_cuda_device());

    int squares[100], sum = 0;
#pragma acc data copyout(squares)
    {
#pragma acc parallel loop async(1)
        for (int index = 0; index < 100; index++) squares[index] = index * index;
#pragma acc parallel loop reduction(+ : sum) wait(1)
        for (int index = 0; index < 100; index++) sum += squares[index];
#pragma acc update self(squares)
    }
    acc_wait_all();
    CHECK(sum == 328350 && acc_async_test_all());

    CHECK(acc_copyin(squares, sizeof squares) == squares && acc_deviceptr(squares) == squares);
    CHECK(acc_is_present(squares, sizeof squares));
    int *block = acc_malloc(sizeof squares);
    acc_memcpy_to_device(block, squares, sizeof squares);
    acc_memcpy_from_device(&sum, block + 9, sizeof sum);
    CHECK_EQ(sum, 81);
    acc_free(block), acc_delete(squares, sizeof squares), acc_shutdown(acc_device_host);
}
#endif
