//! Task groups and their reductions.

use super::{Id, LocationPtr};
use crate::lock::Critical;
use crate::process::{current_member, current_thread};
use crate::task::{Group, Item, Privatised, Reductions};
use alloc::boxed::Box;
use core::ffi::c_int;

type Binary = unsafe extern "C" fn(*mut u8, *mut u8);

/// What both layouts end with.
#[derive(Clone, Copy)]
#[repr(C)]
struct Tail {
    size: usize,
    initialise: Option<Binary>,
    destroy: Option<unsafe extern "C" fn(*mut u8)>,
    combine: Binary,
    _flags: u32,
}

/// `kmp_taskred_input_t`, or with no originals `kmp_task_red_input_t`.
#[repr(C)]
struct Input<const ORIGINALS: usize> {
    shared: *mut u8,
    original: [*mut u8; ORIGINALS],
    tail: Tail,
}

/// Gives the innermost group these reductions, and returns it.
unsafe fn register<const N: usize>(count: c_int, inputs: *const Input<N>) -> *const Group {
    let Some(group) = innermost_group() else { fatal!("a task reduction is outside any taskgroup") };
    let items = (0..count.max(0) as usize).map(|index| {
        // SAFETY: the compiler passes `count` inputs.
        let Input { shared, original, tail: Tail { size, initialise, destroy, combine, .. } } =
            unsafe { inputs.add(index).read() };
        let original = original.first().copied().filter(|original| !original.is_null()).unwrap_or(shared);
        Item { shared, original, size, initialise, combine, destroy }
    });
    let privatised = Privatised::new(items.collect(), current_member().size());
    // SAFETY: the compiler registers reductions before it makes the group's tasks.
    unsafe { group.reductions.set(Reductions::Items(Box::into_raw(Box::new(privatised)))) };
    group
}

fn innermost_group() -> Option<&'static Group> {
    current_thread().task().group()
}

unsafe fn register_in_new_group<const N: usize>(count: c_int, inputs: *const Input<N>) -> *const Group {
    current_member().scheduler().begin_group(false, Reductions::None);
    // SAFETY: the compiler passes `count` inputs.
    unsafe { register(count, inputs) }
}

/// Ends the innermost group, and combines its copies, under the lock if there is one.
unsafe fn end_group(lock: Option<&Critical>) {
    // SAFETY: the compiler is done with the group. `register` boxed the items, and the group's tasks have ended.
    unsafe {
        if let Reductions::Items(items) = current_member().scheduler().end_group() {
            lock.into_iter().for_each(|lock| lock.acquire(current_thread));
            Box::from_raw(items.cast_mut()).combine();
            lock.into_iter().for_each(Critical::release);
        }
    }
}

export! {
    fn __kmpc_taskgroup() { current_member().scheduler().begin_group(true, Reductions::None) }
    fn __kmpc_end_taskgroup() { end_group(None) }

    fn __kmpc_taskred_init(_id: Id, count: c_int, inputs: *const Input<1>) -> *const Group { register(count, inputs) }
    fn __kmpc_task_reduction_init(_id: Id, count: c_int, inputs: *const Input<0>) -> *const Group {
        register(count, inputs)
    }

    /// `reduction(task, …)`: each thread of the team has a group of its own.
    fn __kmpc_taskred_modifier_init(_at: LocationPtr, _id: Id, _workshare: c_int, count: c_int, inputs: *const Input<1>) -> *const Group {
        register_in_new_group(count, inputs)
    }
    fn __kmpc_task_reduction_modifier_init(
        _at: LocationPtr, _id: Id, _workshare: c_int, count: c_int, inputs: *const Input<0>
    ) -> *const Group { register_in_new_group(count, inputs) }
    /// The threads may all have named the same variable.
    fn __kmpc_task_reduction_modifier_fini() {
        static COMBINING: Critical = Critical::new();
        end_group(Some(&COMBINING))
    }

    /// Searches outwards from `group`, or with null from the task's innermost.
    fn __kmpc_task_reduction_get_th_data(_id: Id, group: *const Group, address: *mut u8) -> *mut u8 {
        let number = current_member().number();
        group.as_ref().or_else(innermost_group).into_iter().flat_map(Group::reducing)
            .find_map(|group| match group.reductions.get() {
                Reductions::Items(items) => (*items).copy_of(address, number),
                _ => None,
            })
            .unwrap_or_else(|| crate::task::no_such_reduction(address.addr()))
    }
}
