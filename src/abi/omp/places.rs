//! The processor, place and partition routines.

use crate::process::current_thread;
use crate::sys::cpus;
use crate::{affinity, config};
use core::ffi::c_int;

/// libomp's answer: the process's CPUs.
fn processors() -> c_int {
    config::get().cpus.len() as c_int
}

/// libgomp's answer: the caller's mask as it is now, unless the runtime itself may have narrowed it.
fn processors_now() -> c_int {
    if config::get().sets_masks() { processors() } else { cpus::allowed().len() as c_int }
}

fn place(number: c_int) -> &'static [u32] {
    u32::try_from(number).ok().and_then(|number| config::get().places.cpus(number)).unwrap_or_default()
}

/// # Safety
/// `array` has room for all the numbers.
unsafe fn store<T: From<c_int>>(numbers: impl Iterator<Item = u32>, array: *mut T) {
    for (index, number) in numbers.enumerate() {
        // SAFETY: the caller vouches for the room.
        unsafe { array.add(index).write(T::from(number as c_int)) };
    }
}

export_function!([("omp_get_num_procs", ["OMP_1.0"]), ("omp_get_num_procs_", ["OMP_1.0"])], fn() -> c_int {
    processors_now()
});
export_function!([("omp_get_num_procs", ["VERSION"]), ("omp_get_num_procs_", ["VERSION"])], default "@", missing "",
    fn() -> c_int { processors() }
);

export! {
    fn omp_get_proc_bind @"OMP_4.0" () -> c_int as fortran {
        let thread = current_thread();
        affinity::default_binding(thread.placement(), thread.position().level) as c_int
    }
    fn omp_get_num_places @"OMP_4.5" () -> c_int as fortran { config::get().places.count() as c_int }
    fn omp_get_place_num_procs @"OMP_4.5" (number: c_int) -> c_int as fortran, fortran8 { place(number).len() as c_int }
    fn omp_get_place_proc_ids @"OMP_4.5" (number: c_int, ids: *mut c_int) { store(place(number).iter().copied(), ids) }
    fn omp_get_place_proc_ids_ @"OMP_4.5" (number: *const c_int, ids: *mut c_int) {
        store(place(*number).iter().copied(), ids)
    }
    fn omp_get_place_proc_ids_8_ @"OMP_4.5" (number: *const i64, ids: *mut i64) {
        store(place(crate::abi::export::narrow(*number)).iter().copied(), ids)
    }
    fn omp_get_place_num @"OMP_4.5" () -> c_int as fortran { current_thread().place().map_or(-1, |place| place as c_int) }
    fn omp_get_partition_num_places @"OMP_4.5" () -> c_int as fortran { current_thread().partition().len() as c_int }
    fn omp_get_partition_place_nums @"OMP_4.5" | omp_get_partition_place_nums_ @"OMP_4.5" (numbers: *mut c_int) {
        store(current_thread().partition(), numbers)
    }
    fn omp_get_partition_place_nums_8_ @"OMP_4.5" (numbers: *mut i64) { store(current_thread().partition(), numbers) }
}
