! The place and format routines take their arguments by reference, in both integer kinds.
!@ only: gcc
!@ env: OMP_PLACES=threads(1) OMP_PROC_BIND=close
!@ stderr: shown 0
program affinity_fortran
   use, intrinsic :: iso_fortran_env, only: int64
   ! allow(use-all)
  use omp_lib
   implicit none(type, external)
   integer :: cpus(1), places(1)
   integer(int64) :: wide_cpus(2), wide_places(2)
   character(12) :: text, wanted

   if (omp_get_num_places() /= 1 .or. omp_get_num_procs() < 1) stop 2
   if (omp_get_proc_bind() /= omp_proc_bind_close) stop 3
   if (omp_get_place_num() /= 0 .or. omp_get_partition_num_places() /= 1) stop 4
   if (omp_get_place_num_procs(0) /= 1 .or. omp_get_place_num_procs(2_int64**32) /= 0) stop 5
   wide_cpus = -1
   wide_places = -1
   call omp_get_place_proc_ids(0, cpus)
   call omp_get_place_proc_ids(0_int64, wide_cpus)
   call omp_get_partition_place_nums(places)
   call omp_get_partition_place_nums(wide_places)
   if (wide_cpus(1) /= cpus(1) .or. wide_cpus(2) /= -1) stop 6
   if (places(1) /= 0 .or. wide_places(1) /= 0 .or. wide_places(2) /= -1) stop 7

   call omp_set_affinity_format("on %A")
   text = repeat("x", len(text))
   if (omp_get_affinity_format(text) /= 5 .or. text /= "on %A") stop 8
   write (wanted, "(a, i0)") "on ", cpus(1)
   if (omp_capture_affinity(text, "") /= len_trim(wanted) .or. text /= wanted) stop 9
   if (omp_capture_affinity(text, "%0.20n") /= 20 .or. text /= repeat("0", len(text))) stop 10
   call omp_display_affinity("shown %L")
end program affinity_fortran
