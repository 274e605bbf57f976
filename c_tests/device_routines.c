// The device routines, where the host is the only device.
//@ link: monomp
//@ env:
//@ env: OMP_TARGET_OFFLOAD=mandatory
//@ status: 1
//@ stderr: OMP_TARGET_OFFLOAD is mandatory, but there is no device 1
#define _GNU_SOURCE
#include "../include/omp.h"
#include "check.h"
#ifdef __GLIBC__
#include <dlfcn.h>
#endif

enum { HOST = 0, ABSENT = 1 };

static void numbers_and_names(void) {
    CHECK(omp_get_num_devices() == 0 && omp_get_initial_device() == HOST && omp_get_device_num() == HOST);
    CHECK(omp_is_initial_device() && !omp_is_free_agent() && !omp_ancestor_is_free_agent(0));
    omp_set_default_device(5);
#pragma omp parallel num_threads(2)
    {
        CHECK_EQ(omp_get_default_device(), 5);
#pragma omp barrier
        omp_set_default_device(omp_initial_device);
        CHECK_EQ(omp_get_default_device(), omp_initial_device);
    }
    CHECK_EQ(omp_get_default_device(), 5);
    omp_set_default_device(HOST);

    CHECK_STR(omp_get_uid_from_device(HOST), omp_get_uid_from_device(omp_initial_device));
    CHECK_EQ(omp_get_device_from_uid(omp_get_uid_from_device(HOST)), omp_initial_device);
    CHECK(!omp_get_uid_from_device(ABSENT));
#ifdef __GLIBC__
    int (*gnu)(const char *) = dlvsym(RTLD_DEFAULT, "omp_get_device_from_uid", "GOMP_6.0");
    int (*llvm)(const char *) = dlvsym(RTLD_DEFAULT, "omp_get_device_from_uid", "OMP_6.0");
    CHECK(gnu("GPU-1") == -4 && gnu(NULL) == -4 && llvm("GPU-1") == -2);
#else
    // Without versions, every caller gets libgomp's number.
    CHECK_EQ(omp_get_device_from_uid("GPU-1"), -4);
#endif
    CHECK_EQ(omp_control_tool(omp_control_tool_flush, 0, NULL), omp_control_tool_notool);
}

static void linear_memory(void) {
    char *block = omp_target_alloc(8, omp_initial_device), text[] = "abcdefgh";
    CHECK(omp_target_memset(block, '.', 8, HOST) == block);
    CHECK_EQ(omp_target_memcpy(block, text, 3, 1, 4, HOST, omp_initial_device), 0);
    CHECK(memcmp(block, ".efg....", 8) == 0);
    CHECK(omp_target_is_present(text, HOST) && omp_target_is_accessible(text, 8, HOST));
    CHECK(omp_get_mapped_ptr(text, HOST) == text && !omp_target_alloc(0, HOST));
    CHECK(omp_target_associate_ptr(text, block, 8, 0, HOST) != 0 && omp_target_disassociate_ptr(text, HOST) != 0);
    omp_target_free(block, HOST), omp_target_free(NULL, HOST);
}

static void rectangles(void) {
    int from[3][4][5], to[4][3][6] = {0};
    for (int index = 0; index < 60; index++) from[index / 20][index / 5 % 4][index % 5] = index + 1;
    size_t volume[] = {2, 2, 3}, to_corner[] = {2, 1, 3}, from_corner[] = {1, 0, 2};
    size_t to_extents[] = {4, 3, 6}, from_extents[] = {3, 4, 5};
#define COPY(to, from, rank)                                                                                           \
    omp_target_memcpy_rect(to, from, sizeof(int), rank, volume, to_corner, from_corner, to_extents, from_extents,    \
                           HOST, HOST)
    CHECK(COPY(NULL, NULL, 0) >= 3 && COPY(to, NULL, 3) != 0 && COPY(to, from, 0) != 0);
    CHECK_EQ(COPY(to, from, 3), 0);
    volume[2] = 4;
    CHECK(COPY(to, from, 3) != 0);
    for (int x = 0; x < 4; x++)
        for (int y = 0; y < 3; y++)
            for (int z = 0; z < 6; z++)
                CHECK_EQ(to[x][y][z], x >= 2 && y >= 1 && z >= 3 ? from[x - 1][y - 1][z - 1] : 0);
}

static void copies_keep_their_place_among_tasks(void) {
    int source = 0, copy = 0, rectangle = 0, filled = 0, unused = 0;
    const size_t one = 1, zero = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_depend_t objects[2];
#pragma omp depobj(objects[0]) depend(in : unused)
#pragma omp depobj(objects[1]) depend(inout : source)
#pragma omp task depend(out : source) shared(source)
        sleep_us(20000), source = 1;
        CHECK_EQ(omp_target_memcpy_async(&copy, &source, sizeof source, 0, 0, HOST, HOST, 2, objects), 0);
#pragma omp task depend(out : source) shared(source, filled)
        sleep_us(20000), source = filled = 2;
        CHECK_EQ(omp_target_memcpy_rect_async(&rectangle, &source, sizeof source, 1, &one, &zero, &zero, &one, &one,
                                              HOST, HOST, 1, &objects[1]), 0);
        CHECK(omp_target_memset_async(&filled, 0xff, sizeof filled, HOST, 1, &objects[1]) == &filled);
#pragma omp taskwait
#pragma omp depobj(objects[0]) destroy
#pragma omp depobj(objects[1]) destroy
    }
    CHECK(copy == 1 && rectangle == 2 && filled == -1 && unused == 0);
}

// The call returns although the task that it depends on cannot have ended.
static void a_copy_does_not_wait_for_its_dependences(void) {
    int source = 0, copy = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_depend_t object;
        omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp depobj(object) depend(in : source)
#pragma omp task depend(out : source) detach(event)
        sleep_us(1);
        CHECK_EQ(omp_target_memcpy_async(&copy, &source, sizeof source, 0, 0, HOST, HOST, 1, &object), 0);
        source = 3;
        omp_fulfill_event(event);
#pragma omp depobj(object) destroy
    }
    CHECK_EQ(copy, 3);
}

static void interop_objects_are_empty(void) {
    omp_interop_t object = omp_interop_none;
#if __GNUC__ >= 15
    object = (omp_interop_t)8;
#pragma omp interop init(targetsync : object) depend(in : object)
    CHECK(object == omp_interop_none);
#pragma omp interop destroy(object) nowait
#endif
    int status = 0;
    CHECK(omp_get_interop_int(object, omp_ipr_fr_id, (void *)&status) == 0 && status == omp_irc_empty);
    CHECK(!omp_get_interop_ptr(object, (omp_interop_property_t)0, (void *)&status) && status == omp_irc_out_of_range);
    CHECK(!omp_get_interop_str(object, omp_ipr_vendor_name, NULL) && omp_get_num_interop_properties(object) == 0);
    CHECK_STR(omp_get_interop_name(object, omp_ipr_targetsync), "targetsync");
    CHECK(!omp_get_interop_name(object, (omp_interop_property_t)-10));
    CHECK(!omp_get_interop_type_desc(object, omp_ipr_device));
    CHECK(strstr(omp_get_interop_rc_desc(object, omp_irc_empty), "omp_interop_none"));
}

static void only_the_host_has_memory_spaces(void) {
    const int hosts[] = {HOST, omp_initial_device}, mixed[] = {HOST, ABSENT}, resource = 0;
    const omp_memspace_handle_t fast = omp_high_bw_mem_space;
    CHECK(omp_get_device_memspace(HOST, fast) == fast && omp_get_devices_memspace(2, hosts, fast) == fast);
    CHECK(omp_get_devices_all_memspace(omp_default_mem_space) != omp_null_mem_space);
    CHECK(!omp_get_device_and_host_memspace(ABSENT, fast) && !omp_get_devices_and_host_memspace(2, mixed, fast));
    CHECK_EQ(omp_get_devices_and_host_allocator(2, hosts, fast), omp_high_bw_mem_alloc);
    CHECK_EQ(omp_get_devices_all_allocator(omp_default_mem_space), omp_default_mem_alloc);
    CHECK(!omp_get_device_allocator(ABSENT, fast) && !omp_get_devices_allocator(0, NULL, fast));
    CHECK(omp_get_memspace_num_resources(fast) == 1 && omp_get_submemspace(fast, 1, &resource) == fast);
    CHECK(!omp_get_submemspace(fast, 2, mixed));
    CHECK(!omp_get_dyn_gprivate_ptr(0, omp_access_cgroup) && omp_get_dyn_gprivate_size(omp_access_cgroup) == 0);
}

static void an_absent_device_is_refused(void) {
    int from = 1, to = 0;
    CHECK(!omp_target_alloc(8, ABSENT) && !omp_target_memset(&to, 1, sizeof to, ABSENT));
    CHECK(omp_target_memcpy(&to, &from, sizeof to, 0, 0, HOST, omp_invalid_device) != 0 && to == 0);
    CHECK(!omp_target_is_present(&to, ABSENT) && !omp_target_is_accessible(&to, 1, ABSENT));
    CHECK(!omp_get_mapped_ptr(&to, ABSENT));
}

int main(void) {
    numbers_and_names();
    linear_memory();
    rectangles();
    copies_keep_their_place_among_tasks();
    a_copy_does_not_wait_for_its_dependences();
    interop_objects_are_empty();
    only_the_host_has_memory_spaces();
    an_absent_device_is_refused();
}
