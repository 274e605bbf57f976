! The omp_lib routines for settings, nesting, locks and time.
!@ env: OMP_THREAD_LIMIT=50 OMP_MAX_TASK_PRIORITY=4
program fortran_routines
   ! allow(use-all)
   use omp_lib
   implicit none(type, external)

   call settings()
   call nesting()
   call locks()
   if (omp_pause_resource_all(omp_pause_soft) /= 0) error stop "omp_pause_resource_all"
   if (omp_pause_resource(omp_pause_hard, omp_get_initial_device()) /= 0) error stop "omp_pause_resource"

contains

   subroutine settings()
      integer(omp_sched_kind) :: schedule
      integer :: chunk

      call omp_set_num_threads(3)
      if (omp_get_max_threads() /= 3) error stop "omp_get_max_threads"
      call omp_set_dynamic(.true.)
      if (.not. omp_get_dynamic()) error stop "omp_set_dynamic(.true.)"
      call omp_set_dynamic(.false.)
      if (omp_get_dynamic()) error stop "omp_set_dynamic(.false.)"
      call omp_set_schedule(omp_sched_guided, 9)
      call omp_get_schedule(schedule, chunk)
      if (schedule /= omp_sched_guided .or. chunk /= 9) error stop "omp_get_schedule"
      call omp_set_num_teams(2)
      call omp_set_teams_thread_limit(5)
      if (omp_get_max_teams() /= 2 .or. omp_get_teams_thread_limit() /= 5) error stop "the settings for teams"
      if (omp_get_num_teams() /= 1 .or. omp_get_team_num() /= 0) error stop "the league outside teams"
      if (omp_get_thread_limit() /= 50 .or. omp_get_max_task_priority() /= 4) error stop "the environment's values"
      if (omp_get_cancellation() .or. omp_in_final()) error stop "a flag is set"
      if (omp_get_num_procs() < 1 .or. omp_get_supported_active_levels() < 2) error stop "the machine's limits"
      if (omp_get_wtick() <= 0 .or. omp_get_wtick() > 0.01 .or. omp_get_wtime() <= 0) error stop "the clock"
   end subroutine settings

   subroutine nesting()
      integer :: outer

      call omp_set_max_active_levels(2)
      if (omp_get_max_active_levels() /= 2 .or. omp_in_parallel()) error stop "the state outside regions"
      !$omp parallel private(outer)
      outer = omp_get_thread_num()
      !$omp parallel num_threads(2)
      if (.not. omp_in_parallel() .or. omp_get_num_threads() /= 2) error stop "the inner team"
      if (omp_get_level() /= 2 .or. omp_get_active_level() /= 2) error stop "the levels"
      if (omp_get_ancestor_thread_num(1) /= outer .or. omp_get_team_size(1) /= 3) error stop "the outer team"
      if (omp_get_ancestor_thread_num(3) /= -1 .or. omp_get_team_size(-1) /= -1) error stop "levels that do not exist"
      !$omp end parallel
      !$omp end parallel
   end subroutine nesting

   ! Each lock has a neighbour, which a runtime that took it for a larger type would overwrite.
   subroutine locks()
      integer(omp_lock_kind) :: simple(2)
      integer(omp_nest_lock_kind) :: nestable(2)
      integer :: total, n

      simple = -1
      nestable = -1
      total = 0
      call omp_init_lock(simple(1))
      call omp_init_nest_lock(nestable(1))
      !$omp parallel do
      do n = 1, 300
         if (.not. omp_test_lock(simple(1))) call omp_set_lock(simple(1))
         total = total + 1
         call omp_unset_lock(simple(1))
         call omp_set_nest_lock(nestable(1))
         if (omp_test_nest_lock(nestable(1)) /= 2) error stop "omp_test_nest_lock"
         call omp_unset_nest_lock(nestable(1))
         call omp_unset_nest_lock(nestable(1))
      end do
      call omp_destroy_lock(simple(1))
      call omp_destroy_nest_lock(nestable(1))
      if (total /= 300) error stop "a lock let two threads in"
      if (simple(2) /= -1 .or. nestable(2) /= -1) error stop "a lock overwrote its neighbour"
   end subroutine locks

end program fortran_routines
