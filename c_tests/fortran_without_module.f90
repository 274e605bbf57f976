! Older programs declare the routines themselves, so every compiler calls the underscore names, by reference.
program fortran_without_module
   implicit none(type, external)
   interface
      subroutine omp_set_num_threads(threads)
         implicit none(type, external)
         integer, intent(in) :: threads
      end subroutine omp_set_num_threads
      integer function omp_get_team_size(level)
         implicit none(type, external)
         integer, intent(in) :: level
      end function omp_get_team_size
      logical function omp_in_parallel()
         implicit none(type, external)
      end function omp_in_parallel
   end interface
   integer :: members

   members = 0
   call omp_set_num_threads(5)
   !$omp parallel reduction(+:members)
   ! A true that is not 1 would fail this comparison under gfortran.
   if (omp_in_parallel() .neqv. .true.) error stop "omp_in_parallel"
   members = members + omp_get_team_size(1)
   !$omp end parallel
   if (members /= 25) error stop "the team has the wrong size"
end program fortran_without_module
