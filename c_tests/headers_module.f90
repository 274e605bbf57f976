! Our omp_lib module, with a routine of each calling convention.
!@ link: monomp
include '../include/omp_lib.f90'

program headers_module
  use, intrinsic :: iso_c_binding, only: c_int64_t, c_intptr_t, c_loc, c_ptr, c_size_t
  use omp_lib, only: omp_alloc, omp_allocator_handle_kind, omp_alloctrait, omp_atk_alignment, omp_capture_affinity, &
      omp_const_mem_alloc, omp_const_mem_space, omp_control_tool, omp_control_tool_notool, omp_control_tool_start, &
      omp_default_mem_space, omp_destroy_allocator, omp_destroy_lock, omp_free, omp_get_ancestor_thread_num, &
      omp_get_device_from_uid, omp_get_devices_allocator, omp_get_interop_name, omp_get_interop_str, &
      omp_get_schedule, omp_get_team_size, omp_get_uid_from_device, omp_get_wtick, omp_in_parallel, &
      omp_init_allocator, omp_init_lock_with_hint, omp_init_nest_lock, omp_initial_device, omp_interop_none, &
      omp_interop_rc_kind, omp_ipr_fr_name, omp_ipr_vendor, omp_irc_empty, omp_lock_kind, omp_nest_lock_kind, &
      omp_pause_resource_all, omp_pause_soft, omp_sched_guided, omp_sched_kind, omp_sched_monotonic, &
      omp_set_dynamic, omp_set_lock, omp_set_nest_lock, omp_set_num_threads, omp_set_schedule, &
      omp_sync_hint_contended, omp_target_memcpy_async, omp_test_nest_lock, omp_unset_lock
  implicit none (type, external)
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest_lock
  integer(omp_sched_kind) :: kind
  integer(omp_allocator_handle_kind) :: allocator
  integer(omp_interop_rc_kind) :: status
  integer(c_int64_t) :: chunk
  integer, target :: total, copy
  character(len=10) :: text
  type(c_ptr) :: block

  call omp_set_num_threads(3_c_int64_t)
  call omp_set_dynamic(.false.)
  call omp_init_lock_with_hint(lock, omp_sync_hint_contended)
  total = 0
  !$omp parallel
  call omp_set_lock(lock)
  if (omp_in_parallel()) total = total + omp_get_ancestor_thread_num(1) + omp_get_team_size(1_c_int64_t)
  call omp_unset_lock(lock)
  !$omp end parallel
  if (total /= 12) error stop "wrong team"
  call omp_destroy_lock(lock)

  call omp_init_nest_lock(nest_lock)
  call omp_set_nest_lock(nest_lock)
  if (omp_test_nest_lock(nest_lock) /= 2) error stop "wrong depth"

  call omp_set_schedule(ior(omp_sched_guided, omp_sched_monotonic), 7)
  call omp_get_schedule(kind, chunk)
  if (iand(kind, not(omp_sched_monotonic)) /= omp_sched_guided .or. chunk /= 7) error stop "wrong schedule"
  if (omp_capture_affinity(text, "n=%n") /= 3) error stop "wrong length"
  if (text /= "n=0") error stop "wrong text"
  if (omp_get_wtick() <= 0) error stop "wrong tick"

  allocator = omp_init_allocator(omp_default_mem_space, 1, [omp_alloctrait(omp_atk_alignment, 256)])
  block = omp_alloc(8_c_size_t, allocator)
  if (mod(transfer(block, 0_c_intptr_t), 256_c_intptr_t) /= 0) error stop "not aligned"
  call omp_free(block, allocator)
  call omp_destroy_allocator(allocator)
  if (omp_get_devices_allocator(1, [0], omp_const_mem_space) /= omp_const_mem_alloc) error stop "wrong allocator"

  copy = 0
  if (omp_target_memcpy_async(c_loc(copy), c_loc(total), 4_c_size_t, 0_c_size_t, 0_c_size_t, 0, 0, 0) /= 0) error stop
  !$omp taskwait
  if (copy /= 12) error stop "not copied"
  if (omp_get_device_from_uid(omp_get_uid_from_device(0) // " ") /= omp_initial_device) error stop "wrong device"
  if (omp_get_interop_name(omp_interop_none, omp_ipr_vendor) /= "vendor") error stop "wrong name"
  if (associated(omp_get_interop_str(omp_interop_none, omp_ipr_fr_name, status))) error stop "has a value"
  if (status /= omp_irc_empty) error stop "wrong status"
  if (omp_control_tool(omp_control_tool_start, 0) /= omp_control_tool_notool) error stop "found a tool"
  if (omp_pause_resource_all(omp_pause_soft) /= 0) error stop "did not pause"
end program headers_module
