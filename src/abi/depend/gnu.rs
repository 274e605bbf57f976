//! GCC's arrays of dependences, and its `omp_depend_t`.

use crate::task::{Access, Dependence, Dependences, NewTask, Scheduler};
use core::ffi::{c_int, c_void};

/// An address and a kind.
type Object = [usize; 2];

fn dependence(address: usize, access: Access) -> Dependence {
    Dependence { address, access: if address == 0 && access == Access::Out { Access::AllMemory } else { access } }
}

fn from_object(&[address, kind]: &Object) -> Dependence {
    let access = match kind {
        1 => Access::In,
        2 | 3 => Access::Out,
        4 => Access::MutexInOutSet,
        5 => Access::InOutSet,
        _ => fatal!("a depend clause names a depobj that is destroyed or was never initialised"),
    };
    dependence(address, access)
}

/// The old layout is a total, a count of writes, and the addresses. The new one is 0, a total, counts of
/// writes, `mutexinoutset`s and reads, those addresses, and then pointers to objects.
///
/// # Safety
/// The array is null or as described.
#[inline(always)]
pub unsafe fn decode(array: *const usize, into: &mut Dependences) {
    // SAFETY: by the contract above.
    unsafe {
        let word = |index| *array.add(index);
        let (total, writes, exclusive, reads, start) = match array.as_ref() {
            None => return,
            Some(0) if word(1) == 0 => return,
            Some(0) => (word(1), word(2), word(3), word(4), 5),
            Some(&total) => (total, word(1), 0, total, 2),
        };
        for (index, address) in (0..total).map(|index| (index, word(start + index))) {
            into.push(match index {
                _ if index < writes => dependence(address, Access::Out),
                _ if index < writes + exclusive => dependence(address, Access::MutexInOutSet),
                _ if index < writes + exclusive + reads => dependence(address, Access::In),
                _ => from_object(&*(address as *const Object)),
            });
        }
    }
}

/// # Safety
/// The list holds `count` of GCC's `omp_depend_t`.
pub unsafe fn decode_depobjs(count: c_int, list: *const c_void) -> Dependences {
    // SAFETY: by the contract above.
    (0..count.max(0) as usize).map(|index| from_object(unsafe { &*list.cast::<Object>().add(index) })).collect()
}

/// Starts a task after the dependences in an array that may be null.
#[inline(never)]
pub unsafe fn start_after(scheduler: Scheduler, task: NewTask, array: *const usize) {
    let mut dependences = Dependences::new();
    // SAFETY: GCC passes null or an array of dependences.
    unsafe { decode(array, &mut dependences) };
    if dependences.is_empty() { scheduler.start(task) } else { scheduler.start_after(task, &dependences) }
}
