// With -DIMAGE, registers code for plugin.c's devices as GCC's offload linker would. The code is the host's own.
#pragma once
#ifdef IMAGE

void GOMP_offload_register_ver(unsigned version, const void *table, int kind, const void *code);
void GOMP_offload_unregister_ver(unsigned version, const void *table, int kind, const void *code);

// GCC's start-up files put these around each file's list of regions.
extern void *const first_region[] __asm__("__offload_func_table") __attribute__((visibility("hidden")));
extern void *const end_of_regions[] __asm__("__offload_funcs_end") __attribute__((visibility("hidden")));

enum { IMAGE_VERSION = 1 << 16, IMAGE_KIND = 5 };
static const void *const table[6] = {first_region, end_of_regions};

__attribute__((constructor)) static void add_image(void) {
    GOMP_offload_register_ver(IMAGE_VERSION, table, IMAGE_KIND, table);
}

__attribute__((destructor)) static void remove_image(void) {
    GOMP_offload_unregister_ver(IMAGE_VERSION, table, IMAGE_KIND, table);
}
#endif
