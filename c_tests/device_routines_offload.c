// The offload setting, and the strings of Intel's Fortran module.
//@ link: monomp
//@ env:
//@ args: 1
//@ env: OMP_TARGET_OFFLOAD=disabled
//@ args: 0
//@ env: OMP_TARGET_OFFLOAD=mandatory
//@ args: 2
#include "check.h"

struct descriptor {
    const char *text;
    size_t length, offset, flags;
};

int __kmpc_get_target_offload(void);
void omp_lib_mp_omp_get_interop_name_(struct descriptor *, const intptr_t *object, const int *property);
void omp_lib_mp_omp_get_uid_from_device_(struct descriptor *, const int *device);

int main(int count, char **arguments) {
    enum { ASSOCIATED = 1 };
    CHECK_EQ(__kmpc_get_target_offload(), atoi(arguments[count - 1]));

    struct descriptor result;
    omp_lib_mp_omp_get_interop_name_(&result, &(intptr_t){0}, &(int){-3});
    CHECK(result.flags & ASSOCIATED && result.length == 6 && memcmp(result.text, "vendor", 6) == 0);
    omp_lib_mp_omp_get_uid_from_device_(&result, &(int){1});
    CHECK(!(result.flags & ASSOCIATED) && !result.text);
}
