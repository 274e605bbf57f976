! With 8-byte default integers and logicals, gfortran calls the _8_ routines. They clamp what does not fit.
!@ only: gcc
!@ flags: -fdefault-integer-8
program fortran_wide_integers
   ! allow(use-all)
   use omp_lib
   implicit none(type, external)
   integer, parameter :: beyond = 2**32 + 1
   integer(omp_sched_kind) :: schedule
   integer :: chunk

   call omp_set_num_threads(3)
   call omp_set_dynamic(.true.)
   if (.not. omp_get_dynamic()) error stop "omp_set_dynamic"
   call omp_set_dynamic(.false.)

   chunk = -1
   call omp_set_schedule(omp_sched_dynamic, beyond)
   call omp_get_schedule(schedule, chunk)
   if (schedule /= omp_sched_dynamic .or. chunk /= 2**31 - 1) error stop "omp_get_schedule"
   call omp_set_max_active_levels(beyond)
   if (omp_get_max_active_levels() /= omp_get_supported_active_levels()) error stop "omp_set_max_active_levels"
   call omp_set_num_teams(4)
   call omp_set_teams_thread_limit(6)
   if (omp_get_max_teams() /= 4 .or. omp_get_teams_thread_limit() /= 6) error stop "the settings for teams"

   !$omp parallel
   if (omp_get_team_size(1) /= 3 .or. omp_get_ancestor_thread_num(1) /= omp_get_thread_num()) error stop "level 1"
   if (omp_get_team_size(beyond) /= -1) error stop "a level was cut to 32 bits"
   if (omp_get_ancestor_thread_num(2 - beyond) /= -1) error stop "a negative level was cut to 32 bits"
   !$omp end parallel
end program fortran_wide_integers
