//! Names that LLVM's and Intel's runtimes export only on Windows. build/windows.rs adds Fortran's, in capitals.

use core::ffi::c_int;

export_data!("_You_must_link_with_Microsoft_OpenMP_library", c_int, 1);

// Their omp.h has these handles as variables there, and as constants elsewhere.
export_data!("llvm_omp_target_host_mem_alloc", usize, 100);
export_data!("llvm_omp_target_shared_mem_alloc", usize, 101);
export_data!("llvm_omp_target_device_mem_alloc", usize, 102);
export_data!("llvm_omp_target_host_mem_space", usize, 100);
export_data!("llvm_omp_target_shared_mem_space", usize, 101);
export_data!("llvm_omp_target_device_mem_space", usize, 102);

/// Windows has no libatomic, so MKL takes its generic routines from the runtime. Each is an export under another name,
/// which ignores the arguments that differ.
macro_rules! aliases {
    ($($name:literal => $export:literal,)+) => {$(
        export_code!([($name, ["VERSION"])], default "@@", missing "", entry,
            #[unsafe(naked)]
            unsafe extern "C" fn entry() {
                core::arch::naked_asm!(concat!("jmp ", $export))
            }
        );
    )+};
}

aliases! {
    "__atomic_load" => "__kmpc___atomic_load_n",
    "__atomic_store" => "__kmpc___atomic_store_n",
    "__atomic_compare_exchange" => "__kmpc___atomic_compare_exchange_n",
}
