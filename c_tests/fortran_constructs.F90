! Regions, loops, worksharing and threadprivate data, from Fortran.
module constructs
   use, intrinsic :: iso_fortran_env, only: int64, real64
   use omp_lib, only: omp_get_num_threads, omp_get_thread_num
   implicit none(type, external)
   private
   public :: loops, worksharing, private_data

   integer, parameter :: trips = 120
   integer :: mark = 42
   !$omp threadprivate(mark)

contains

   subroutine loops()
      integer :: tallies(trips), paths(0:10, 0:10), i, j, last, next
      integer(int64) :: wide
      real(real64) :: total

      tallies = 0
      total = 0
      next = trips
      paths = 1
      !$omp parallel
      !$omp do schedule(runtime) lastprivate(last) reduction(+:total)
      do i = 1, trips
         tallies(i) = tallies(i) + 1
         total = total + i
         last = i
      end do
      !$omp do schedule(guided, 3) reduction(+:tallies)
      do wide = huge(wide) - trips, huge(wide) - 1
         tallies(huge(wide) - wide) = tallies(huge(wide) - wide) + 1
      end do
      !$omp do collapse(2) schedule(dynamic, 7)
      do i = 0, 11
         do j = 10, 1, -1
            tallies(10*i + j) = tallies(10*i + j) + 1
         end do
      end do
      !$omp do ordered schedule(dynamic)
      do i = trips, 1, -2
         !$omp ordered
         if (i /= next) error stop "an ordered block ran out of turn"
         next = next - 2
         !$omp end ordered
      end do
#ifndef __flang__
      !$omp do ordered(2) schedule(static, 1)
      do i = 1, 10
         do j = 1, 10
            !$omp ordered depend(sink: i - 1, j) depend(sink: i, j - 1)
            paths(i, j) = paths(i - 1, j) + paths(i, j - 1)
            !$omp ordered depend(source)
         end do
      end do
      if (paths(10, 10) /= 184756) error stop "a doacross iteration ran early"
#endif
      !$omp end parallel
      if (any(tallies /= 3)) error stop "an iteration did not run exactly once"
      if (nint(total) /= 7260 .or. last /= trips .or. next /= 0) error stop "a loop's result is wrong"
   end subroutine loops

   subroutine worksharing(threads)
      integer, intent(in) :: threads
      integer :: squares(trips), counts(4), i, total, copied

      counts = 0
      squares = [(i, i=1, trips)]
      !$omp parallel private(copied)
      if (omp_get_num_threads() /= threads) error stop "the team has the wrong size"
      !$omp workshare
      squares = squares*squares
      total = sum(squares)
      !$omp end workshare
      !$omp sections
      !$omp section
      counts(1) = counts(1) + 1
      !$omp section
      counts(2) = counts(2) + 1
      !$omp end sections
      !$omp single
      copied = 17
      !$omp end single copyprivate(copied)
      !$omp critical(counting)
      counts(3) = counts(3) + copied
      !$omp end critical(counting)
      !$omp atomic
      counts(4) = counts(4) + 1
      !$omp end parallel
      if (total /= 583220) error stop "workshare gave the wrong sum"
      if (any(counts /= [1, 1, 17*threads, threads])) error stop "a block ran the wrong number of times"
   end subroutine worksharing

   subroutine private_data()
      mark = 7
      !$omp parallel copyin(mark)
      mark = mark + omp_get_thread_num()
      !$omp end parallel
      !$omp parallel
      if (mark /= 7 + omp_get_thread_num()) error stop "a threadprivate value was lost"
      !$omp end parallel
   end subroutine private_data

end module constructs

program fortran_constructs
   use constructs, only: loops, worksharing, private_data
   use omp_lib, only: omp_set_num_threads, omp_set_schedule, omp_sched_kind
   implicit none(type, external)
   integer :: threads

   do threads = 1, 5
      call omp_set_num_threads(threads)
      call omp_set_schedule(int(1 + mod(threads, 4), omp_sched_kind), threads)
      call loops()
      call worksharing(threads)
      call private_data()
   end do
end program fortran_constructs
