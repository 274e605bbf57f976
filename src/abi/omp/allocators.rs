//! The allocator routines, and what the compilers call for the `allocate` clause and directive.

use super::depobjs;
use crate::abi::export::narrow;
use crate::device::allocators as on_device;
use crate::memory::Contents::{Any, Zeros};
use crate::memory::{self, address_set::AddressSet, handles, traits::Trait};
use crate::process::current_thread;
use core::ffi::{c_int, c_void};

/// A scalar has no descriptor to say that an OpenMP allocator made it, so gfortran has the runtime remember.
static FORTRAN_SCALARS: AddressSet = AddressSet::new();

/// # Safety
/// `traits` holds `count` of them.
unsafe fn create(space: usize, count: c_int, traits: *const Trait) -> usize {
    if count < 0 || count > 0 && traits.is_null() {
        warn!("cannot make an allocator from {count} traits at {traits:p}");
        return handles::NULL_ALLOCATOR;
    }
    // SAFETY: the caller's promise.
    memory::create(space, if count == 0 { &[] } else { unsafe { core::slice::from_raw_parts(traits, count as usize) } })
}

#[inline(always)]
unsafe fn allocate(handle: usize, size: usize, alignment: usize) -> *mut c_void {
    // SAFETY: the program vouches for the handle.
    let on_host = || unsafe { memory::allocate(current_thread, handle, size, alignment, Any) };
    on_device::allocate(current_thread, handle, size).unwrap_or_else(on_host)
}

#[inline(always)]
unsafe fn free(block: *mut c_void, owner: usize) {
    // SAFETY: the program has finished with the block.
    unsafe {
        if !on_device::free(current_thread, owner, block) {
            memory::free(block);
        }
    }
}

export! {
    fn omp_init_allocator @"OMP_5.0.1"(space: usize, count: c_int, traits: *const Trait) -> usize {
        create(space, count, traits)
    }
    fn omp_init_allocator_ @"OMP_5.0.1"(space: &usize, count: &c_int, traits: *const Trait) -> usize {
        create(*space, *count, traits)
    }
    fn omp_init_allocator_8_ @"OMP_5.0.1"(space: &usize, count: &i64, traits: *const Trait) -> usize {
        create(*space, narrow(*count), traits)
    }
    fn omp_destroy_allocator @"OMP_5.0.1"(handle: usize) as fortran { memory::destroy(handle) }
    fn omp_set_default_allocator @"OMP_5.0.1"(handle: usize) as fortran { memory::set_default_allocator(current_thread(), handle) }
    fn omp_get_default_allocator @"OMP_5.0.1"() -> usize as fortran { memory::default_allocator(current_thread()) }
    fn omp_alloc @"OMP_5.0.1"(size: usize, handle: usize) -> *mut c_void { allocate(handle, size, 1) }
    fn omp_aligned_alloc @"OMP_5.0.2"(alignment: usize, size: usize, handle: usize) -> *mut c_void {
        allocate(handle, size, alignment)
    }

    /// A product that overflows is a size that no allocator has, so its fallback decides what happens.
    fn omp_calloc @"OMP_5.0.2"(count: usize, size: usize, handle: usize) -> *mut c_void {
        memory::allocate(current_thread, handle, count.saturating_mul(size), 1, Zeros)
    }
    fn omp_aligned_calloc @"OMP_5.0.2"(alignment: usize, count: usize, size: usize, handle: usize) -> *mut c_void {
        memory::allocate(current_thread, handle, count.saturating_mul(size), alignment, Zeros)
    }
    fn omp_realloc @"OMP_5.0.2"(block: *mut c_void, size: usize, handle: usize, _owner: usize) -> *mut c_void {
        memory::reallocate(current_thread, block, size, handle)
    }
    fn omp_free @"OMP_5.0.1" | GOMP_free @"GOMP_5.0.1"(block: *mut c_void, owner: usize) { free(block, owner) }

    /// GCC's code does not look for null.
    fn GOMP_alloc @"GOMP_5.0.1"(alignment: usize, size: usize, handle: usize) -> *mut c_void {
        let block = memory::allocate(current_thread, handle, size, alignment, Any);
        if block.is_null() && size != 0 {
            fatal!("the allocator of an allocate clause or directive cannot allocate {size} bytes");
        }
        block
    }
    fn GOMP_add_alloc @"GOMP_5.1.2"(address: usize) { FORTRAN_SCALARS.insert(address) }

    /// It is asked just before the scalar is freed, so it also forgets the address.
    fn GOMP_is_alloc @"GOMP_5.1.2"(address: usize) -> bool { FORTRAN_SCALARS.remove(address) }
    fn __kmpc_init_allocator(_thread: c_int, space: usize, count: c_int, traits: *const Trait) -> usize {
        create(space, count, traits)
    }
    fn __kmpc_destroy_allocator(_thread: c_int, handle: usize) { memory::destroy(handle) }
    fn __kmpc_set_default_allocator(_thread: c_int, handle: usize) { memory::set_default_allocator(current_thread(), handle) }
    fn __kmpc_get_default_allocator(_thread: c_int) -> usize { memory::default_allocator(current_thread()) }
    fn __kmpc_alloc(_thread: c_int, size: usize, handle: usize) -> *mut c_void {
        let block = allocate(handle, size, 1);
        depobjs::note_allocation(block, size, handle);
        block
    }

    /// An alignment of 0 asks for none.
    fn __kmpc_aligned_alloc(_thread: c_int, alignment: usize, size: usize, handle: usize) -> *mut c_void {
        allocate(handle, size, alignment.max(1))
    }
    fn __kmpc_calloc(_thread: c_int, count: usize, size: usize, handle: usize) -> *mut c_void {
        memory::allocate(current_thread, handle, count.saturating_mul(size), 1, Zeros)
    }
    fn __kmpc_realloc(_thread: c_int, block: *mut c_void, size: usize, handle: usize, _owner: usize) -> *mut c_void {
        memory::reallocate(current_thread, block, size, handle)
    }
    fn __kmpc_free(_thread: c_int, block: *mut c_void, owner: usize) {
        depobjs::note_release(block);
        free(block, owner)
    }
}

/// Some of LLVM's and Intel's headers declare the predefined handles as variables.
macro_rules! handle_variables {
    ($($name:ident = $value:expr),+ $(,)?) => {
        $(export_data!(stringify!($name), usize, $value);)+
        #[cfg(test)]
        pub const HANDLES: &[(&str, usize)] = &[$((stringify!($name), $value)),+];
    };
}

handle_variables! {
    omp_null_allocator = handles::NULL_ALLOCATOR, omp_default_mem_alloc = handles::DEFAULT_ALLOCATOR,
    omp_large_cap_mem_alloc = 2, omp_const_mem_alloc = 3, omp_high_bw_mem_alloc = 4, omp_low_lat_mem_alloc = 5,
    omp_cgroup_mem_alloc = 6, omp_pteam_mem_alloc = 7, omp_thread_mem_alloc = 8,
    omp_target_host_mem_alloc = 100, omp_target_shared_mem_alloc = 101, omp_target_device_mem_alloc = 102,
    omp_null_mem_space = handles::NULL_SPACE, omp_default_mem_space = handles::DEFAULT_SPACE,
    omp_large_cap_mem_space = 1, omp_const_mem_space = 2, omp_high_bw_mem_space = 3, omp_low_lat_mem_space = 4,
    omp_cgroup_mem_space = 5,
    omp_target_host_mem_space = 100, omp_target_shared_mem_space = 101, omp_target_device_mem_space = 102,
}
export_data!("kmp_max_mem_alloc", usize, handles::LAST_RESERVED);
export_data!("kmp_max_mem_space", usize, handles::LAST_RESERVED);
