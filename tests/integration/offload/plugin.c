// A plug-in for libgomp, with two devices. Each has memory of its own, and runs the host's copy of a region on that
// memory, in a thread of its own. MOCK_DEVICES gives another count. With -DNATIVE it needs no image.
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { NVIDIA = 5, NATIVE_EXECUTION = 2, OPENMP = 4, OPENACC = 8, JUNK = 0x5a };

// Only the real libgomp has this.
void *GOMP_PLUGIN_malloc(size_t size);

// The start of the table that a program registers.
struct table {
    void **first, **end;
};

struct range {
    uintptr_t start, end;
};

unsigned GOMP_OFFLOAD_version(void) { return __GNUC__ < 13 ? 1 : __GNUC__ < 14 ? 2 : 3; }
const char *GOMP_OFFLOAD_get_name(void) { return "nvptx"; }
int GOMP_OFFLOAD_get_type(void) { return NVIDIA; }
bool GOMP_OFFLOAD_init_device(void) { return true; }
bool GOMP_OFFLOAD_fini_device(void) { return true; }
bool GOMP_OFFLOAD_unload_image(void) { return true; }

unsigned GOMP_OFFLOAD_get_caps(void) {
#ifdef NATIVE
    return OPENMP | OPENACC | NATIVE_EXECUTION;
#else
    return OPENMP | OPENACC;
#endif
}

int GOMP_OFFLOAD_get_num_devices(void) {
    const char *count = getenv("MOCK_DEVICES");
    return count ? (int)strtol(count, NULL, 10) : 2;
}

int GOMP_OFFLOAD_load_image(int device, unsigned version, const struct table *image, struct range **entries) {
    (void)device, (void)version;
    int count = (int)(image->end - image->first);
    *entries = GOMP_PLUGIN_malloc((count + 1) * sizeof **entries);
    for (int i = 0; i < count; i++)
        (*entries)[i] = (struct range){(uintptr_t)image->first[i], (uintptr_t)image->first[i] + 1};
    return count;
}

void *GOMP_OFFLOAD_alloc(int device, size_t size) {
    (void)device;
    return memset(GOMP_PLUGIN_malloc(size + 1), JUNK, size);
}

bool GOMP_OFFLOAD_free(int device, void *block) {
    (void)device;
    free(block);
    return true;
}

static bool copy(int device, void *to, const void *from, size_t size) {
    (void)device;
    memcpy(to, from, size);
    return true;
}

#define COPY(name) bool name(int, void *, const void *, size_t) __attribute__((alias("copy")))
COPY(GOMP_OFFLOAD_dev2host);
COPY(GOMP_OFFLOAD_host2dev);
COPY(GOMP_OFFLOAD_dev2dev);
COPY(GOMP_OFFLOAD_openacc_async_dev2host);
COPY(GOMP_OFFLOAD_openacc_async_host2dev);

typedef void *Region(void *);

void GOMP_OFFLOAD_run(int device, Region *region, void *data) {
    (void)device;
    pthread_t thread;
    if (pthread_create(&thread, NULL, region, data) != 0) abort();
    pthread_join(thread, NULL);
}

void GOMP_OFFLOAD_openacc_exec(Region *region, size_t count, void **on_host, void **on_device) {
    (void)count, (void)on_host;
    GOMP_OFFLOAD_run(0, region, (void *)on_device);
}

// A queue does its work at once, so it is always empty.
void GOMP_OFFLOAD_openacc_async_exec(Region *region, size_t count, void **on_host, void **on_device) {
    GOMP_OFFLOAD_openacc_exec(region, count, on_host, on_device);
}

void GOMP_OFFLOAD_openacc_async_queue_callback(void *queue, void (*callback)(void *), void *data) {
    (void)queue;
    callback(data);
}

static char nothing;
void *GOMP_OFFLOAD_openacc_async_construct(void) { return &nothing; }
bool GOMP_OFFLOAD_openacc_async_destruct(void) { return true; }
int GOMP_OFFLOAD_openacc_async_test(void) { return 1; }
bool GOMP_OFFLOAD_openacc_async_synchronize(void) { return true; }
bool GOMP_OFFLOAD_openacc_async_serialize(void) { return true; }
void *GOMP_OFFLOAD_openacc_create_thread_data(void) { return &nothing; }
void GOMP_OFFLOAD_openacc_destroy_thread_data(void) {}
const char *GOMP_OFFLOAD_openacc_get_property(void) { return "mock"; }
