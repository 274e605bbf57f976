//! The helpers through which a compiler can leave `collapse` to the runtime.

use crate::process::current_member;
use crate::schedule::loop_nest::{self, Loop};
use core::ffi::c_int;
use core::slice::{from_raw_parts, from_raw_parts_mut};

export! {
    fn __kmpc_process_loop_nest_rectang(_location: usize, _thread: c_int, nest: *mut Loop, depth: u32) -> u64 {
        loop_nest::measure_rectangle(from_raw_parts_mut(nest, depth as usize))
    }

    fn __kmpc_calc_original_ivs_rectang(_location: usize, index: u64, nest: *const Loop, point: *mut u64, depth: u32) {
        let depth = depth as usize;
        loop_nest::locate_in_rectangle(from_raw_parts(nest, depth), index, from_raw_parts_mut(point, depth))
    }

    /// Gives the calling thread's first and last points as the bounds of `chunk`, and returns whether it has any.
    fn __kmpc_for_collapsed_init(
        _location: usize, _thread: c_int, nest: *mut Loop, chunk: *mut Loop, depth: u32, has_last: *mut c_int
    ) -> c_int {
        let (nest, member) = (from_raw_parts_mut(nest, depth as usize), current_member());
        let share = loop_nest::share(nest, member.number().into(), member.size().into());
        nest.iter_mut().for_each(Loop::make_inclusive);
        if let Some(has_last) = has_last.as_mut() {
            *has_last = share.as_ref().is_some_and(|share| share.ends_nest).into();
        }
        let Some(share) = share else { return 0 };
        for (index, level) in nest.iter().enumerate() {
            chunk.add(index).write(level.between(share.first[index], share.last[index]));
        }
        1
    }
}
