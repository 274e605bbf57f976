! flang's routine that copies a taskloop's task expects the shared variables directly after the task's 40 bytes.
program taskloop_firstprivate
   implicit none(type, external)
   integer, parameter :: trips = 100
   integer :: found(trips), i, offset

   offset = 7
   !$omp parallel num_threads(2)
   !$omp single
   !$omp taskloop grainsize(10) firstprivate(offset) shared(found)
   do i = 1, trips
      found(i) = i + offset
   end do
   !$omp end single
   !$omp end parallel
   if (any(found /= [(i + 7, i = 1, trips)])) error stop "a task's copy of the offset was wrong"
end program taskloop_firstprivate
