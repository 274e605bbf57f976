! Tasks, teams, target and cancellation, from Fortran.
!@ flags(flang): -fopenmp-version=52
!@ env: OMP_CANCELLATION=true
module tasking
   use omp_lib, only: omp_event_handle_kind, omp_fulfill_event, omp_get_num_teams, omp_in_final
   implicit none(type, external)
   private
   public :: fibonacci, dependences, groups, detached, leagues

contains

   recursive function fibonacci(n) result(value)
      integer, intent(in) :: n
      integer :: value, left, right

      value = n
      if (n < 2) return
      !$omp task shared(left) firstprivate(n)
      left = fibonacci(n - 1)
      !$omp end task
      !$omp task shared(right) firstprivate(n) final(n < 5)
      if (n < 5) then
         if (.not. omp_in_final()) error stop "a final task is not final"
      end if
      right = fibonacci(n - 2)
      !$omp end task
      !$omp taskwait
      value = left + right
   end function fibonacci

   subroutine dependences()
      integer :: chain, n
      integer, allocatable :: copied(:)

      chain = 0
      allocate (copied(50))
      do n = 1, 50
         copied(:) = n
         !$omp task depend(inout: chain) shared(chain) firstprivate(copied)
         chain = chain + 1
         if (any(copied /= chain)) error stop "a task ran out of turn, or its array was not copied"
         !$omp end task
      end do
      !$omp taskwait
      if (chain /= 50) error stop "a task did not run"
   end subroutine dependences

   subroutine groups()
      integer :: total, n

      total = 0
#ifndef __flang__
      !$omp taskloop reduction(+:total) grainsize(7)
      do n = 100, 1, -1
         total = total + n
      end do
      !$omp taskgroup task_reduction(+:total)
      do n = 1, 10
         !$omp task in_reduction(+:total)
         total = total + 1
         !$omp end task
      end do
      !$omp end taskgroup
      if (total /= 5060) error stop "a task reduction is wrong"
      total = 0
#endif
      !$omp taskgroup
      do n = 1, 10
         !$omp task depend(inout: total) shared(total) firstprivate(n)
         total = n
         !$omp cancel taskgroup if(n == 3)
         !$omp end task
      end do
      !$omp end taskgroup
      if (total /= 3) error stop "a cancelled group's tasks still ran"
   end subroutine groups

   subroutine detached()
      integer(omp_event_handle_kind) :: event
      integer :: stage

      stage = 0
      !$omp task detach(event) shared(stage)
      stage = 1
      !$omp end task
      call omp_fulfill_event(event)
      !$omp taskwait
      if (stage /= 1) error stop "a detached task did not run"
   end subroutine detached

   subroutine leagues()
      integer :: tallies(90), n

      tallies = 0
      !$omp teams distribute parallel do num_teams(3)
      do n = 1, size(tallies)
         tallies(n) = tallies(n) + omp_get_num_teams()
      end do
      !$omp target teams distribute map(tofrom: tallies)
      do n = 1, size(tallies)
         tallies(n) = tallies(n) + 1
      end do
      if (any(tallies /= 4)) error stop "a distributed iteration did not run exactly once"
   end subroutine leagues

end module tasking

program fortran_tasks
   use tasking, only: fibonacci, dependences, groups, detached, leagues
   implicit none(type, external)
   integer :: threads

   do threads = 1, 4
      !$omp parallel num_threads(threads)
      !$omp single
      if (fibonacci(14) /= 377) error stop "a tree of tasks gave the wrong sum"
      call dependences()
      call groups()
      call detached()
      !$omp end single
      !$omp end parallel
   end do
   call leagues()
end program fortran_tasks
