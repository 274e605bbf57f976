//! Variables that libomp and libiomp5 export. Programs only have to find them.

use core::ffi::c_int;

macro_rules! variables {
    ($type:ty = $value:expr; $($name:ident)+) => {$(export_data!(stringify!($name), $type, $value);)+};
}

// Objects refer to these so that linking them with the wrong library fails.
variables!(c_int = 1; _You_must_link_with_Intel_OpenMP_library _You_must_link_with_exactly_one_OpenMP_library);

// The trace levels of libomp's debug builds.
variables!(c_int = 0; kmp_a_debug kmp_b_debug kmp_c_debug kmp_d_debug kmp_e_debug kmp_f_debug kmp_diag);

// Hooks that libomptarget, Intel's Fortran library and its memory framework fill in for devices. None is called.
variables!(usize = 0;
    kmp_target_sync_cb kmp_target_task_completed_cb
    kmpc_alloc_ptr kmpc_aligned_alloc_ptr kmpc_free_ptr kmpc_global_thread_num_ptr
    kmp_ext_alloc kmp_ext_free kmp_ext_interleave_part_alloc kmp_ext_interleave_part_free
    kmp_ext_set_interleave_part_size
);

// The kinds of lock that OMPT can report: none.
variables!([usize; 8] = [0; 8]; kmp_mutex_impl_info);
