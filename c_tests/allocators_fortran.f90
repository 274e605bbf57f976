! Allocators and device queries through the compiler's own omp_lib.
program allocators_fortran
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_intptr_t, c_ptr, c_size_t
  use omp_lib, only: omp_alloc, omp_allocator_handle_kind, omp_alloctrait, omp_atk_alignment, omp_atk_fallback, &
      omp_atk_pool_size, omp_atv_null_fb, omp_calloc, omp_default_mem_alloc, omp_default_mem_space, &
      omp_destroy_allocator, omp_free, omp_get_default_allocator, omp_get_default_device, omp_get_device_num, &
      omp_get_initial_device, omp_get_num_devices, omp_init_allocator, omp_is_initial_device, omp_null_allocator, &
      omp_set_default_allocator, omp_set_default_device
  implicit none (type, external)
  type(omp_alloctrait) :: traits(3)
  integer(omp_allocator_handle_kind) :: allocator
  type(c_ptr) :: block
  integer, pointer :: numbers(:)

  traits(1) = omp_alloctrait(omp_atk_alignment, 512)
  traits(2) = omp_alloctrait(omp_atk_pool_size, 4000)
  traits(3) = omp_alloctrait(omp_atk_fallback, omp_atv_null_fb)
  allocator = omp_init_allocator(omp_default_mem_space, 3, traits)
  if (allocator == omp_null_allocator) error stop "no allocator"

  call omp_set_default_allocator(allocator)
  if (omp_get_default_allocator() /= allocator) error stop "the default did not change"
  block = omp_calloc(100_c_size_t, 4_c_size_t, omp_null_allocator)
  if (mod(transfer(block, 0_c_intptr_t), 512_c_intptr_t) /= 0) error stop "not aligned"
  call c_f_pointer(block, numbers, [100])
  if (any(numbers /= 0)) error stop "not zeroed"
  if (c_associated(omp_alloc(3500_c_size_t, allocator))) error stop "the pool has no limit"
  call omp_free(block, allocator)
  call omp_set_default_allocator(omp_default_mem_alloc)
  call omp_destroy_allocator(allocator)

  if (omp_get_num_devices() /= 0) error stop "found a device"
  if (omp_get_initial_device() /= 0) error stop "found a device"
  if (omp_get_device_num() /= 0) error stop "not on the host"
  if (.not. omp_is_initial_device()) error stop "not on the host"
  call omp_set_default_device(3)
  if (omp_get_default_device() /= 3) error stop "the default device did not change"
end program allocators_fortran
