// The one function of glibc's that Debian's static unwinder needs: it finds the unwinding table for an address.
#define _GNU_SOURCE
#include <link.h>
#include <stddef.h>
#include <stdint.h>

// The start of `struct dl_find_object`.
struct object {
    uint64_t flags;
    uintptr_t start, end, link_map, table;
};

static int visit(struct dl_phdr_info *loaded, size_t size, void *data) {
    (void)size;
    struct object *object = data;
    int holds = 0;
    object->table = 0;
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &loaded->dlpi_phdr[i];
        uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
        holds |= segment->p_type == PT_LOAD && object->start - start < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME) object->table = start;
    }
    return holds;
}

__attribute__((visibility("hidden"))) int find(uintptr_t address, struct object *object) __asm__("_dl_find_object");

int find(uintptr_t address, struct object *object) {
    *object = (struct object){.start = address, .end = address + 1};
    return dl_iterate_phdr(visit, object) ? 0 : -1;
}
