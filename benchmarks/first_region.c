/* first_region: prints the nanoseconds taken to load libgomp.so.1 and run one region. It links no runtime. */
#include "timing.h"
#include <dlfcn.h>
#include <stdatomic.h>

static void enter(void *members) {
    atomic_fetch_add((atomic_int *)members, 1);
}

int main(void) {
    atomic_int members = 0;
    double start = now();
    void *runtime = dlopen("libgomp.so.1", RTLD_LAZY);
    require(runtime != NULL, "loading libgomp.so.1");
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned) = dlsym(runtime, "GOMP_parallel");
    parallel(enter, &members, 0, 0);
    printf("%f\n", now() - start);
    require(members > 0, "the region ran");
    return 0;
}
