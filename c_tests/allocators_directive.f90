! gfortran's allocators construct, which has the runtime remember scalars.
!@ only: gcc>=14
!@ flags: -fopenmp-allocators
program allocators_directive
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_loc
  use omp_lib, only: omp_allocator_handle_kind, omp_alloctrait, omp_atk_alignment, omp_atk_fallback, &
      omp_atk_pool_size, omp_atv_abort_fb, omp_default_mem_space, omp_init_allocator
  implicit none (type, external)
  integer(omp_allocator_handle_kind) :: allocator
  integer, allocatable, target :: scalar
  integer :: round

  allocator = omp_init_allocator(omp_default_mem_space, 3, [omp_alloctrait(omp_atk_alignment, 1024), &
      omp_alloctrait(omp_atk_pool_size, 2000), omp_alloctrait(omp_atk_fallback, omp_atv_abort_fb)])
  ! The pool holds one scalar, so each must go back to it; a plain one must go back to the C library.
  do round = 1, 3
    !$omp allocators allocate(allocator: scalar)
    allocate (scalar)
    if (mod(transfer(c_loc(scalar), 0_c_intptr_t), 1024_c_intptr_t) /= 0) error stop "not aligned"
    deallocate (scalar)
    allocate (scalar)
    deallocate (scalar)
  end do
end program allocators_directive
