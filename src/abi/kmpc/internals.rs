//! Routines that ask about, or reach into, the workings of libomp and libiomp5.

use crate::team::pool;
use core::ffi::c_int;

export! {
    fn kmp_get_num_known_threads() -> c_int as fortran { pool::known_threads() as c_int }

    /// It says how many `nowait` loops a thread may run ahead of its team, and here there is no such limit.
    fn kmp_set_disp_num_buffers | kmp_set_disp_num_buffers_ | kmpc_set_disp_num_buffers() {}
}

unsupported!("libomp's own table of threadprivate variables":
    kmp_threadprivate_insert, kmp_threadprivate_insert_private_data);
