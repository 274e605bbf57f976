! The omp_lib module for monomp, in standard Fortran 2018, for gfortran and flang.
!
! The compiler's own module works with monomp too. To use this one, compile it with the program and link its object.
! Where the vendors disagree on a kind or a value, it follows the compiler's own.

module omp_lib_kinds
  use, intrinsic :: iso_c_binding, only: c_int, c_intptr_t
  use, intrinsic :: iso_fortran_env, only: compiler_version
  implicit none
  private :: c_int, c_intptr_t, compiler_version

  logical, parameter, private :: gnu = index(compiler_version(), "GCC") == 1

  integer, parameter :: omp_lock_kind = merge(c_int, c_intptr_t, gnu)
  integer, parameter :: omp_depend_kind = merge(2 * c_intptr_t, c_intptr_t, gnu)
  integer, parameter :: omp_sched_kind = c_int, omp_proc_bind_kind = c_int, omp_sync_hint_kind = c_int, &
      omp_lock_hint_kind = c_int, omp_pause_resource_kind = c_int, omp_control_tool_kind = c_int, &
      omp_control_tool_result_kind = c_int, omp_alloctrait_key_kind = c_int, omp_interop_fr_kind = c_int, &
      omp_interop_property_kind = c_int, omp_interop_rc_kind = c_int
  integer, parameter :: omp_nest_lock_kind = c_intptr_t, omp_event_handle_kind = c_intptr_t, &
      omp_allocator_handle_kind = c_intptr_t, omp_memspace_handle_kind = c_intptr_t, &
      omp_alloctrait_val_kind = c_intptr_t, omp_interop_kind = c_intptr_t

  integer(omp_sched_kind), parameter :: omp_sched_static = 1, omp_sched_dynamic = 2, omp_sched_guided = 3, &
      omp_sched_auto = 4, omp_sched_monotonic = ibset(0_c_int, 31)

  integer(omp_proc_bind_kind), parameter :: omp_proc_bind_false = 0, omp_proc_bind_true = 1, &
      omp_proc_bind_primary = 2, omp_proc_bind_master = 2, omp_proc_bind_close = 3, omp_proc_bind_spread = 4

  integer(omp_sync_hint_kind), parameter :: omp_sync_hint_none = 0, omp_sync_hint_uncontended = 1, &
      omp_sync_hint_contended = 2, omp_sync_hint_nonspeculative = 4, omp_sync_hint_speculative = 8

  integer(omp_lock_hint_kind), parameter :: omp_lock_hint_none = 0, omp_lock_hint_uncontended = 1, &
      omp_lock_hint_contended = 2, omp_lock_hint_nonspeculative = 4, omp_lock_hint_speculative = 8

  integer(omp_pause_resource_kind), parameter :: omp_pause_soft = 1, omp_pause_hard = 2

  integer(omp_control_tool_kind), parameter :: omp_control_tool_start = 1, omp_control_tool_pause = 2, &
      omp_control_tool_flush = 3, omp_control_tool_end = 4

  integer(omp_control_tool_result_kind), parameter :: omp_control_tool_notool = -2, &
      omp_control_tool_nocallback = -1, omp_control_tool_success = 0, omp_control_tool_ignored = 1

  integer(omp_memspace_handle_kind), parameter :: omp_null_mem_space = 0, omp_default_mem_space = merge(0, 99, gnu), &
      omp_large_cap_mem_space = 1, omp_const_mem_space = 2, omp_high_bw_mem_space = 3, omp_low_lat_mem_space = 4

  integer(omp_allocator_handle_kind), parameter :: omp_null_allocator = 0, omp_default_mem_alloc = 1, &
      omp_large_cap_mem_alloc = 2, omp_const_mem_alloc = 3, omp_high_bw_mem_alloc = 4, omp_low_lat_mem_alloc = 5, &
      omp_cgroup_mem_alloc = 6, omp_pteam_mem_alloc = 7, omp_thread_mem_alloc = 8

  integer(omp_alloctrait_key_kind), parameter :: omp_atk_sync_hint = 1, omp_atk_alignment = 2, omp_atk_access = 3, &
      omp_atk_pool_size = 4, omp_atk_fallback = 5, omp_atk_fb_data = 6, omp_atk_pinned = 7, omp_atk_partition = 8, &
      omp_atk_pin_device = 9, omp_atk_preferred_device = 10, omp_atk_device_access = 11, omp_atk_target_access = 12, &
      omp_atk_atomic_scope = 13, omp_atk_part_size = 14

  integer(omp_alloctrait_val_kind), parameter :: omp_atv_default = -1, omp_atv_false = 0, omp_atv_true = 1, &
      omp_atv_contended = 3, omp_atv_uncontended = 4, omp_atv_sequential = 5, omp_atv_serialized = 5, &
      omp_atv_private = 6, omp_atv_device = 7, omp_atv_thread = 8, omp_atv_pteam = 9, omp_atv_cgroup = 10, &
      omp_atv_default_mem_fb = 11, omp_atv_null_fb = 12, omp_atv_abort_fb = 13, omp_atv_allocator_fb = 14, &
      omp_atv_environment = 15, omp_atv_nearest = 16, omp_atv_blocked = 17, omp_atv_interleaved = 18, &
      omp_atv_all = merge(7, 19, gnu), omp_atv_single = 20, omp_atv_multiple = 21, omp_atv_memspace = 22

  integer(c_int), parameter :: omp_initial_device = -1, omp_invalid_device = merge(-4, -2, gnu)

  integer(omp_interop_kind), parameter :: omp_interop_none = 0

  integer(omp_interop_fr_kind), parameter :: omp_ifr_cuda = 1, omp_ifr_cuda_driver = 2, omp_ifr_opencl = 3, &
      omp_ifr_sycl = 4, omp_ifr_hip = 5, omp_ifr_level_zero = 6, omp_ifr_hsa = 7, omp_ifr_last = 7

  integer(omp_interop_property_kind), parameter :: omp_ipr_fr_id = -1, omp_ipr_fr_name = -2, omp_ipr_vendor = -3, &
      omp_ipr_vendor_name = -4, omp_ipr_device_num = -5, omp_ipr_platform = -6, omp_ipr_device = -7, &
      omp_ipr_device_context = -8, omp_ipr_targetsync = -9, omp_ipr_first = -9

  integer(omp_interop_rc_kind), parameter :: omp_irc_no_value = 1, omp_irc_success = 0, omp_irc_empty = -1, &
      omp_irc_out_of_range = -2, omp_irc_type_int = -3, omp_irc_type_ptr = -4, omp_irc_type_str = -5, &
      omp_irc_other = -6

  type, bind(c) :: omp_alloctrait
    integer(omp_alloctrait_key_kind) :: key
    integer(omp_alloctrait_val_kind) :: value
  end type omp_alloctrait
end module omp_lib_kinds

module omp_lib
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_intptr_t, c_ptr, c_size_t
  use omp_lib_kinds
  implicit none
  private :: c_char, c_int, c_intptr_t, c_ptr, c_size_t, text_at

  integer, parameter :: openmp_version = 202111

  ! Queries without arguments
  interface
    integer(4) function omp_get_num_threads()
    end function omp_get_num_threads
    integer(4) function omp_get_max_threads()
    end function omp_get_max_threads
    integer(4) function omp_get_thread_num()
    end function omp_get_thread_num
    integer(4) function omp_get_thread_limit()
    end function omp_get_thread_limit
    integer(4) function omp_get_num_procs()
    end function omp_get_num_procs
    integer(4) function omp_get_max_active_levels()
    end function omp_get_max_active_levels
    integer(4) function omp_get_supported_active_levels()
    end function omp_get_supported_active_levels
    integer(4) function omp_get_level()
    end function omp_get_level
    integer(4) function omp_get_active_level()
    end function omp_get_active_level
    integer(4) function omp_get_num_teams()
    end function omp_get_num_teams
    integer(4) function omp_get_team_num()
    end function omp_get_team_num
    integer(4) function omp_get_max_teams()
    end function omp_get_max_teams
    integer(4) function omp_get_teams_thread_limit()
    end function omp_get_teams_thread_limit
    integer(4) function omp_get_proc_bind()
    end function omp_get_proc_bind
    integer(4) function omp_get_num_places()
    end function omp_get_num_places
    integer(4) function omp_get_place_num()
    end function omp_get_place_num
    integer(4) function omp_get_partition_num_places()
    end function omp_get_partition_num_places
    integer(4) function omp_get_max_task_priority()
    end function omp_get_max_task_priority
    integer(4) function omp_get_default_device()
    end function omp_get_default_device
    integer(4) function omp_get_num_devices()
    end function omp_get_num_devices
    integer(4) function omp_get_device_num()
    end function omp_get_device_num
    integer(4) function omp_get_initial_device()
    end function omp_get_initial_device
    logical(4) function omp_in_parallel()
    end function omp_in_parallel
    logical(4) function omp_get_dynamic()
    end function omp_get_dynamic
    logical(4) function omp_get_nested()
    end function omp_get_nested
    logical(4) function omp_get_cancellation()
    end function omp_get_cancellation
    logical(4) function omp_in_explicit_task()
    end function omp_in_explicit_task
    logical(4) function omp_in_final()
    end function omp_in_final
    logical(4) function omp_is_free_agent()
    end function omp_is_free_agent
    logical(4) function omp_is_initial_device()
    end function omp_is_initial_device
    real(8) function omp_get_wtime()
    end function omp_get_wtime
    real(8) function omp_get_wtick()
    end function omp_get_wtick
  end interface

  ! Routines that take default integers or logicals of either size
  interface omp_set_num_threads
    subroutine omp_set_num_threads(num_threads)
      integer(4), intent(in) :: num_threads
    end subroutine omp_set_num_threads
    subroutine omp_set_num_threads_8(num_threads)
      integer(8), intent(in) :: num_threads
    end subroutine omp_set_num_threads_8
  end interface

  interface omp_set_dynamic
    subroutine omp_set_dynamic(dynamic_threads)
      logical(4), intent(in) :: dynamic_threads
    end subroutine omp_set_dynamic
    subroutine omp_set_dynamic_8(dynamic_threads)
      logical(8), intent(in) :: dynamic_threads
    end subroutine omp_set_dynamic_8
  end interface

  interface omp_set_nested
    subroutine omp_set_nested(nested)
      logical(4), intent(in) :: nested
    end subroutine omp_set_nested
    subroutine omp_set_nested_8(nested)
      logical(8), intent(in) :: nested
    end subroutine omp_set_nested_8
  end interface

  interface omp_set_schedule
    subroutine omp_set_schedule(kind, chunk_size)
      import
      integer(omp_sched_kind), intent(in) :: kind
      integer(4), intent(in) :: chunk_size
    end subroutine omp_set_schedule
    subroutine omp_set_schedule_8(kind, chunk_size)
      import
      integer(omp_sched_kind), intent(in) :: kind
      integer(8), intent(in) :: chunk_size
    end subroutine omp_set_schedule_8
  end interface

  interface omp_get_schedule
    subroutine omp_get_schedule(kind, chunk_size)
      import
      integer(omp_sched_kind), intent(out) :: kind
      integer(4), intent(out) :: chunk_size
    end subroutine omp_get_schedule
    subroutine omp_get_schedule_8(kind, chunk_size)
      import
      integer(omp_sched_kind), intent(out) :: kind
      integer(8), intent(out) :: chunk_size
    end subroutine omp_get_schedule_8
  end interface

  interface omp_set_max_active_levels
    subroutine omp_set_max_active_levels(max_levels)
      integer(4), intent(in) :: max_levels
    end subroutine omp_set_max_active_levels
    subroutine omp_set_max_active_levels_8(max_levels)
      integer(8), intent(in) :: max_levels
    end subroutine omp_set_max_active_levels_8
  end interface

  interface omp_get_ancestor_thread_num
    integer(4) function omp_get_ancestor_thread_num(level)
      integer(4), intent(in) :: level
    end function omp_get_ancestor_thread_num
    integer(4) function omp_get_ancestor_thread_num_8(level)
      integer(8), intent(in) :: level
    end function omp_get_ancestor_thread_num_8
  end interface

  interface omp_get_team_size
    integer(4) function omp_get_team_size(level)
      integer(4), intent(in) :: level
    end function omp_get_team_size
    integer(4) function omp_get_team_size_8(level)
      integer(8), intent(in) :: level
    end function omp_get_team_size_8
  end interface

  interface omp_set_num_teams
    subroutine omp_set_num_teams(num_teams)
      integer(4), intent(in) :: num_teams
    end subroutine omp_set_num_teams
    subroutine omp_set_num_teams_8(num_teams)
      integer(8), intent(in) :: num_teams
    end subroutine omp_set_num_teams_8
  end interface

  interface omp_set_teams_thread_limit
    subroutine omp_set_teams_thread_limit(thread_limit)
      integer(4), intent(in) :: thread_limit
    end subroutine omp_set_teams_thread_limit
    subroutine omp_set_teams_thread_limit_8(thread_limit)
      integer(8), intent(in) :: thread_limit
    end subroutine omp_set_teams_thread_limit_8
  end interface

  interface omp_get_place_num_procs
    integer(4) function omp_get_place_num_procs(place_num)
      integer(4), intent(in) :: place_num
    end function omp_get_place_num_procs
    integer(4) function omp_get_place_num_procs_8(place_num)
      integer(8), intent(in) :: place_num
    end function omp_get_place_num_procs_8
  end interface

  interface omp_get_place_proc_ids
    subroutine omp_get_place_proc_ids(place_num, ids)
      integer(4), intent(in) :: place_num
      integer(4), intent(out) :: ids(*)
    end subroutine omp_get_place_proc_ids
    subroutine omp_get_place_proc_ids_8(place_num, ids)
      integer(8), intent(in) :: place_num
      integer(8), intent(out) :: ids(*)
    end subroutine omp_get_place_proc_ids_8
  end interface

  interface omp_get_partition_place_nums
    subroutine omp_get_partition_place_nums(place_nums)
      integer(4), intent(out) :: place_nums(*)
    end subroutine omp_get_partition_place_nums
    subroutine omp_get_partition_place_nums_8(place_nums)
      integer(8), intent(out) :: place_nums(*)
    end subroutine omp_get_partition_place_nums_8
  end interface

  interface omp_set_default_device
    subroutine omp_set_default_device(device_num)
      integer(4), intent(in) :: device_num
    end subroutine omp_set_default_device
    subroutine omp_set_default_device_8(device_num)
      integer(8), intent(in) :: device_num
    end subroutine omp_set_default_device_8
  end interface

  interface omp_display_env
    subroutine omp_display_env(verbose)
      logical(4), intent(in) :: verbose
    end subroutine omp_display_env
    subroutine omp_display_env_8(verbose)
      logical(8), intent(in) :: verbose
    end subroutine omp_display_env_8
  end interface

  interface omp_init_allocator
    function omp_init_allocator(memspace, ntraits, traits)
      import
      integer(omp_memspace_handle_kind), intent(in) :: memspace
      integer(4), intent(in) :: ntraits
      type(omp_alloctrait), intent(in) :: traits(*)
      integer(omp_allocator_handle_kind) :: omp_init_allocator
    end function omp_init_allocator
    function omp_init_allocator_8(memspace, ntraits, traits)
      import
      integer(omp_memspace_handle_kind), intent(in) :: memspace
      integer(8), intent(in) :: ntraits
      type(omp_alloctrait), intent(in) :: traits(*)
      integer(omp_allocator_handle_kind) :: omp_init_allocator_8
    end function omp_init_allocator_8
  end interface

  ! Locks
  interface
    subroutine omp_init_lock(svar)
      import
      integer(omp_lock_kind), intent(out) :: svar
    end subroutine omp_init_lock
    subroutine omp_init_lock_with_hint(svar, hint)
      import
      integer(omp_lock_kind), intent(out) :: svar
      integer(omp_sync_hint_kind), intent(in) :: hint
    end subroutine omp_init_lock_with_hint
    subroutine omp_destroy_lock(svar)
      import
      integer(omp_lock_kind), intent(inout) :: svar
    end subroutine omp_destroy_lock
    subroutine omp_set_lock(svar)
      import
      integer(omp_lock_kind), intent(inout) :: svar
    end subroutine omp_set_lock
    subroutine omp_unset_lock(svar)
      import
      integer(omp_lock_kind), intent(inout) :: svar
    end subroutine omp_unset_lock
    logical(4) function omp_test_lock(svar)
      import
      integer(omp_lock_kind), intent(inout) :: svar
    end function omp_test_lock
    subroutine omp_init_nest_lock(nvar)
      import
      integer(omp_nest_lock_kind), intent(out) :: nvar
    end subroutine omp_init_nest_lock
    subroutine omp_init_nest_lock_with_hint(nvar, hint)
      import
      integer(omp_nest_lock_kind), intent(out) :: nvar
      integer(omp_sync_hint_kind), intent(in) :: hint
    end subroutine omp_init_nest_lock_with_hint
    subroutine omp_destroy_nest_lock(nvar)
      import
      integer(omp_nest_lock_kind), intent(inout) :: nvar
    end subroutine omp_destroy_nest_lock
    subroutine omp_set_nest_lock(nvar)
      import
      integer(omp_nest_lock_kind), intent(inout) :: nvar
    end subroutine omp_set_nest_lock
    subroutine omp_unset_nest_lock(nvar)
      import
      integer(omp_nest_lock_kind), intent(inout) :: nvar
    end subroutine omp_unset_nest_lock
    integer(4) function omp_test_nest_lock(nvar)
      import
      integer(omp_nest_lock_kind), intent(inout) :: nvar
    end function omp_test_nest_lock
  end interface

  ! Affinity, tasks, pausing and tools
  interface
    subroutine omp_set_affinity_format(format)
      character(len=*), intent(in) :: format
    end subroutine omp_set_affinity_format
    integer(4) function omp_get_affinity_format(buffer)
      character(len=*), intent(out) :: buffer
    end function omp_get_affinity_format
    subroutine omp_display_affinity(format)
      character(len=*), intent(in) :: format
    end subroutine omp_display_affinity
    integer(4) function omp_capture_affinity(buffer, format)
      character(len=*), intent(out) :: buffer
      character(len=*), intent(in) :: format
    end function omp_capture_affinity
    subroutine omp_fulfill_event(event) bind(c)
      import
      integer(omp_event_handle_kind), value :: event
    end subroutine omp_fulfill_event
    logical(4) function omp_ancestor_is_free_agent(level)
      integer(4), value :: level
    end function omp_ancestor_is_free_agent
    function omp_pause_resource(kind, device_num) bind(c)
      import
      integer(omp_pause_resource_kind), value :: kind
      integer(c_int), value :: device_num
      integer(c_int) :: omp_pause_resource
    end function omp_pause_resource
    function omp_pause_resource_all(kind) bind(c)
      import
      integer(omp_pause_resource_kind), value :: kind
      integer(c_int) :: omp_pause_resource_all
    end function omp_pause_resource_all
    integer(4) function omp_control_tool(command, modifier)
      import
      integer(omp_control_tool_kind), value :: command
      integer(4), value :: modifier
    end function omp_control_tool
  end interface

  ! Allocators
  interface
    subroutine omp_destroy_allocator(allocator) bind(c)
      import
      integer(omp_allocator_handle_kind), value :: allocator
    end subroutine omp_destroy_allocator
    subroutine omp_set_default_allocator(allocator) bind(c)
      import
      integer(omp_allocator_handle_kind), value :: allocator
    end subroutine omp_set_default_allocator
    function omp_get_default_allocator() bind(c)
      import
      integer(omp_allocator_handle_kind) :: omp_get_default_allocator
    end function omp_get_default_allocator
    function omp_alloc(size, allocator) bind(c)
      import
      integer(c_size_t), value :: size
      integer(omp_allocator_handle_kind), value :: allocator
      type(c_ptr) :: omp_alloc
    end function omp_alloc
    function omp_aligned_alloc(alignment, size, allocator) bind(c)
      import
      integer(c_size_t), value :: alignment, size
      integer(omp_allocator_handle_kind), value :: allocator
      type(c_ptr) :: omp_aligned_alloc
    end function omp_aligned_alloc
    function omp_calloc(nmemb, size, allocator) bind(c)
      import
      integer(c_size_t), value :: nmemb, size
      integer(omp_allocator_handle_kind), value :: allocator
      type(c_ptr) :: omp_calloc
    end function omp_calloc
    function omp_aligned_calloc(alignment, nmemb, size, allocator) bind(c)
      import
      integer(c_size_t), value :: alignment, nmemb, size
      integer(omp_allocator_handle_kind), value :: allocator
      type(c_ptr) :: omp_aligned_calloc
    end function omp_aligned_calloc
    function omp_realloc(ptr, size, allocator, free_allocator) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: size
      integer(omp_allocator_handle_kind), value :: allocator, free_allocator
      type(c_ptr) :: omp_realloc
    end function omp_realloc
    subroutine omp_free(ptr, allocator) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(omp_allocator_handle_kind), value :: allocator
    end subroutine omp_free
    function omp_get_device_memspace(dev, memspace) bind(c)
      import
      integer(c_int), value :: dev
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_memspace_handle_kind) :: omp_get_device_memspace
    end function omp_get_device_memspace
    function omp_get_device_and_host_memspace(dev, memspace) bind(c)
      import
      integer(c_int), value :: dev
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_memspace_handle_kind) :: omp_get_device_and_host_memspace
    end function omp_get_device_and_host_memspace
    function omp_get_devices_memspace(ndevs, devs, memspace) bind(c)
      import
      integer(c_int), value :: ndevs
      integer(c_int), intent(in) :: devs(*)
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_memspace_handle_kind) :: omp_get_devices_memspace
    end function omp_get_devices_memspace
    function omp_get_devices_and_host_memspace(ndevs, devs, memspace) bind(c)
      import
      integer(c_int), value :: ndevs
      integer(c_int), intent(in) :: devs(*)
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_memspace_handle_kind) :: omp_get_devices_and_host_memspace
    end function omp_get_devices_and_host_memspace
    function omp_get_devices_all_memspace(memspace) bind(c)
      import
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_memspace_handle_kind) :: omp_get_devices_all_memspace
    end function omp_get_devices_all_memspace
    function omp_get_device_allocator(dev, memspace) bind(c)
      import
      integer(c_int), value :: dev
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_allocator_handle_kind) :: omp_get_device_allocator
    end function omp_get_device_allocator
    function omp_get_device_and_host_allocator(dev, memspace) bind(c)
      import
      integer(c_int), value :: dev
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_allocator_handle_kind) :: omp_get_device_and_host_allocator
    end function omp_get_device_and_host_allocator
    function omp_get_devices_allocator(ndevs, devs, memspace) bind(c)
      import
      integer(c_int), value :: ndevs
      integer(c_int), intent(in) :: devs(*)
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_allocator_handle_kind) :: omp_get_devices_allocator
    end function omp_get_devices_allocator
    function omp_get_devices_and_host_allocator(ndevs, devs, memspace) bind(c)
      import
      integer(c_int), value :: ndevs
      integer(c_int), intent(in) :: devs(*)
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_allocator_handle_kind) :: omp_get_devices_and_host_allocator
    end function omp_get_devices_and_host_allocator
    function omp_get_devices_all_allocator(memspace) bind(c)
      import
      integer(omp_memspace_handle_kind), value :: memspace
      integer(omp_allocator_handle_kind) :: omp_get_devices_all_allocator
    end function omp_get_devices_all_allocator
    function omp_get_memspace_num_resources(memspace) bind(c)
      import
      integer(omp_memspace_handle_kind), value :: memspace
      integer(c_int) :: omp_get_memspace_num_resources
    end function omp_get_memspace_num_resources
    function omp_get_submemspace(memspace, num_resources, resources) bind(c)
      import
      integer(omp_memspace_handle_kind), value :: memspace
      integer(c_int), value :: num_resources
      integer(c_int), intent(in) :: resources(*)
      integer(omp_memspace_handle_kind) :: omp_get_submemspace
    end function omp_get_submemspace
  end interface

  ! Devices
  interface
    function omp_target_alloc(size, device_num) bind(c)
      import
      integer(c_size_t), value :: size
      integer(c_int), value :: device_num
      type(c_ptr) :: omp_target_alloc
    end function omp_target_alloc
    subroutine omp_target_free(device_ptr, device_num) bind(c)
      import
      type(c_ptr), value :: device_ptr
      integer(c_int), value :: device_num
    end subroutine omp_target_free
    function omp_target_is_present(ptr, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: device_num
      integer(c_int) :: omp_target_is_present
    end function omp_target_is_present
    function omp_target_is_accessible(ptr, size, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: size
      integer(c_int), value :: device_num
      integer(c_int) :: omp_target_is_accessible
    end function omp_target_is_accessible
    function omp_get_mapped_ptr(ptr, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: device_num
      type(c_ptr) :: omp_get_mapped_ptr
    end function omp_get_mapped_ptr
    function omp_target_associate_ptr(host_ptr, device_ptr, size, device_offset, device_num) bind(c)
      import
      type(c_ptr), value :: host_ptr, device_ptr
      integer(c_size_t), value :: size, device_offset
      integer(c_int), value :: device_num
      integer(c_int) :: omp_target_associate_ptr
    end function omp_target_associate_ptr
    function omp_target_disassociate_ptr(ptr, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: device_num
      integer(c_int) :: omp_target_disassociate_ptr
    end function omp_target_disassociate_ptr
    function omp_target_memset(ptr, val, count, device_num) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: val
      integer(c_size_t), value :: count
      integer(c_int), value :: device_num
      type(c_ptr) :: omp_target_memset
    end function omp_target_memset
    function omp_target_memset_async(ptr, val, count, device_num, depobj_count, depobj_list) bind(c)
      import
      type(c_ptr), value :: ptr
      integer(c_int), value :: val
      integer(c_size_t), value :: count
      integer(c_int), value :: device_num
      integer(c_int), value :: depobj_count
      type(*), intent(in), optional :: depobj_list(*)
      type(c_ptr) :: omp_target_memset_async
    end function omp_target_memset_async
    function omp_target_memcpy(dst, src, length, dst_offset, src_offset, dst_device_num, src_device_num) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: length, dst_offset, src_offset
      integer(c_int), value :: dst_device_num, src_device_num
      integer(c_int) :: omp_target_memcpy
    end function omp_target_memcpy
    function omp_target_memcpy_async(dst, src, length, dst_offset, src_offset, dst_device_num, src_device_num, &
        depobj_count, depobj_list) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: length, dst_offset, src_offset
      integer(c_int), value :: dst_device_num, src_device_num
      integer(c_int), value :: depobj_count
      type(*), intent(in), optional :: depobj_list(*)
      integer(c_int) :: omp_target_memcpy_async
    end function omp_target_memcpy_async
    function omp_target_memcpy_rect(dst, src, element_size, num_dims, volume, dst_offsets, src_offsets, &
        dst_dimensions, src_dimensions, dst_device_num, src_device_num) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: element_size
      integer(c_int), value :: num_dims
      integer(c_size_t), intent(in) :: volume(*), dst_offsets(*), src_offsets(*), dst_dimensions(*), &
          src_dimensions(*)
      integer(c_int), value :: dst_device_num, src_device_num
      integer(c_int) :: omp_target_memcpy_rect
    end function omp_target_memcpy_rect
    function omp_target_memcpy_rect_async(dst, src, element_size, num_dims, volume, dst_offsets, src_offsets, &
        dst_dimensions, src_dimensions, dst_device_num, src_device_num, depobj_count, depobj_list) bind(c)
      import
      type(c_ptr), value :: dst, src
      integer(c_size_t), value :: element_size
      integer(c_int), value :: num_dims
      integer(c_size_t), intent(in) :: volume(*), dst_offsets(*), src_offsets(*), dst_dimensions(*), &
          src_dimensions(*)
      integer(c_int), value :: dst_device_num, src_device_num
      integer(c_int), value :: depobj_count
      type(*), intent(in), optional :: depobj_list(*)
      integer(c_int) :: omp_target_memcpy_rect_async
    end function omp_target_memcpy_rect_async
    integer(4) function omp_get_device_from_uid(uid)
      character(len=*), intent(in) :: uid
    end function omp_get_device_from_uid
  end interface

  ! Interoperability
  interface
    function omp_get_num_interop_properties(interop) bind(c)
      import
      integer(omp_interop_kind), value :: interop
      integer(c_int) :: omp_get_num_interop_properties
    end function omp_get_num_interop_properties
    function omp_get_interop_int(interop, property_id, ret_code) bind(c)
      import
      integer(omp_interop_kind), value :: interop
      integer(omp_interop_property_kind), value :: property_id
      integer(omp_interop_rc_kind), intent(out), optional :: ret_code
      integer(c_intptr_t) :: omp_get_interop_int
    end function omp_get_interop_int
    function omp_get_interop_ptr(interop, property_id, ret_code) bind(c)
      import
      integer(omp_interop_kind), value :: interop
      integer(omp_interop_property_kind), value :: property_id
      integer(omp_interop_rc_kind), intent(out), optional :: ret_code
      type(c_ptr) :: omp_get_interop_ptr
    end function omp_get_interop_ptr
  end interface

contains

  ! Each compiler returns a character pointer in its own way, so these functions wrap the C routines.

  function omp_get_uid_from_device(device_num) result(text)
    integer(c_int), intent(in) :: device_num
    character(:), pointer :: text
    interface
      function in_c(device_num) bind(c, name="omp_get_uid_from_device")
        import
        integer(c_int), value :: device_num
        type(c_ptr) :: in_c
      end function in_c
    end interface
    text => text_at(in_c(device_num))
  end function omp_get_uid_from_device

  function omp_get_interop_str(interop, property_id, ret_code) result(text)
    integer(omp_interop_kind), intent(in) :: interop
    integer(omp_interop_property_kind), intent(in) :: property_id
    integer(omp_interop_rc_kind), intent(out), optional :: ret_code
    character(:), pointer :: text
    interface
      function in_c(interop, property_id, ret_code) bind(c, name="omp_get_interop_str")
        import
        integer(omp_interop_kind), value :: interop
        integer(omp_interop_property_kind), value :: property_id
        integer(omp_interop_rc_kind), intent(out), optional :: ret_code
        type(c_ptr) :: in_c
      end function in_c
    end interface
    text => text_at(in_c(interop, property_id, ret_code))
  end function omp_get_interop_str

  function omp_get_interop_name(interop, property_id) result(text)
    integer(omp_interop_kind), intent(in) :: interop
    integer(omp_interop_property_kind), intent(in) :: property_id
    character(:), pointer :: text
    interface
      function in_c(interop, property_id) bind(c, name="omp_get_interop_name")
        import
        integer(omp_interop_kind), value :: interop
        integer(omp_interop_property_kind), value :: property_id
        type(c_ptr) :: in_c
      end function in_c
    end interface
    text => text_at(in_c(interop, property_id))
  end function omp_get_interop_name

  function omp_get_interop_type_desc(interop, property_id) result(text)
    integer(omp_interop_kind), intent(in) :: interop
    integer(omp_interop_property_kind), intent(in) :: property_id
    character(:), pointer :: text
    interface
      function in_c(interop, property_id) bind(c, name="omp_get_interop_type_desc")
        import
        integer(omp_interop_kind), value :: interop
        integer(omp_interop_property_kind), value :: property_id
        type(c_ptr) :: in_c
      end function in_c
    end interface
    text => text_at(in_c(interop, property_id))
  end function omp_get_interop_type_desc

  function omp_get_interop_rc_desc(interop, ret_code) result(text)
    integer(omp_interop_kind), intent(in) :: interop
    integer(omp_interop_rc_kind), intent(in) :: ret_code
    character(:), pointer :: text
    interface
      function in_c(interop, ret_code) bind(c, name="omp_get_interop_rc_desc")
        import
        integer(omp_interop_kind), value :: interop
        integer(omp_interop_rc_kind), value :: ret_code
        type(c_ptr) :: in_c
      end function in_c
    end interface
    text => text_at(in_c(interop, ret_code))
  end function omp_get_interop_rc_desc

  ! The C string at `address`, or a null pointer.
  function text_at(address) result(text)
    use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_null_char
    type(c_ptr), intent(in) :: address
    character(:), pointer :: text
    character(len=huge(0)), pointer :: unbounded
    integer :: length
    text => null()
    if (.not. c_associated(address)) return
    call c_f_pointer(address, unbounded)
    length = 0
    do while (unbounded(length + 1:length + 1) /= c_null_char)
      length = length + 1
    end do
    text => unbounded(1:length)
  end function text_at
end module omp_lib
