// OpenACC on the devices of plugin.c.
#include "check.h"
#include "image.h"
// The linter is Clang, which has no OpenACC.
#ifdef _OPENACC
#include <openacc.h>

enum { SIZE = 100 };

int main(void) {
    int values[SIZE], sum = 0;
    for (int i = 0; i < SIZE; i++) values[i] = i;
#pragma acc data copy(values)
    {
#pragma acc parallel loop present(values) async(1)
        for (int i = 0; i < SIZE; i++) values[i] *= 2;
        // So many queues reach the runtime on the stack.
#pragma acc parallel loop present(values) reduction(+ : sum) wait(1, 2, 3, 4, 5, 6, 7, 8)
        for (int i = 0; i < SIZE; i++) sum += values[i];
        CHECK(sum == SIZE * (SIZE - 1) && values[1] == 1);
#pragma acc update self(values[1 : 1]) wait(1, 2, 3)
        CHECK(values[1] == 2 && values[2] == 2);
        CHECK(acc_deviceptr(values) != values && acc_hostptr(acc_deviceptr(values)) == values);
    }
    CHECK(values[2] == 4 && !acc_is_present(values, sizeof values));

    CHECK(acc_get_device_type() == acc_device_nvidia && acc_get_num_devices(acc_device_nvidia) == 2);
    CHECK_STR(acc_get_property_string(0, acc_device_nvidia, acc_property_name), "mock");
    acc_set_device_num(1, acc_device_nvidia);
    int *copy = acc_copyin(&sum, sizeof sum), seven = 7;
    acc_memcpy_to_device(copy, &seven, sizeof seven);
    CHECK(sum != 7);
    acc_copyout(&sum, sizeof sum);
    CHECK_EQ(sum, 7);
}
#endif
