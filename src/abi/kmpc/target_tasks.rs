//! The task of a `target` construct with `nowait`. Its routine waits for the device, so a helper thread runs it.

use super::tasks::{Head, Routine, allocate, decode, task_of};
use super::{Id, LocationPtr};
use crate::device::{self, helpers, libomptarget};
use crate::events;
use crate::process::{current_member, current_thread};
use crate::task::Flags;
use core::ffi::c_int;

export! {
    /// Its device comes as a further argument.
    fn __kmpc_omp_target_task_alloc(
        _at: LocationPtr, _id: Id, flags: c_int, size: usize, shareds: usize, routine: Option<Routine>
    ) -> *mut Head {
        let (scheduler, flags) = (current_member().scheduler(), decode(flags));
        // A task's private objects are destroyed as soon as its routine returns, and a proxy has an event of its own.
        let is_special = flags.intersects(Flags::DESTRUCTORS | Flags::DETACHED);
        // A tool would hear of an event that the program does not have.
        if is_special || events::has_tool() || !libomptarget::blocks_in_target_tasks() {
            return allocate(scheduler, flags, size, shareds, routine);
        }
        let head = allocate(scheduler, flags | helpers::HANDS_OVER, size, shareds + size_of::<Routine>(), routine);
        own_routine(head).write_unaligned((*head).routine.replace(hand_over));
        head
    }
}

/// Where the compiler's routine is kept: at the end of the task's block.
unsafe fn own_routine(head: *mut Head) -> *mut Option<Routine> {
    // SAFETY: the head is a task's.
    unsafe { head.byte_add(task_of(head).size() - size_of::<Routine>()).cast() }
}

unsafe extern "C" fn hand_over(_: Id, head: *mut Head) -> c_int {
    let default_device = device::default(current_thread());
    // SAFETY: the entry point above made the task, which lasts until the work is done.
    unsafe {
        let routine = own_routine(head).read_unaligned();
        helpers::hand_over(task_of(head), move || {
            let thread = current_thread();
            thread.change_icvs(|icvs| icvs.default_device = default_device);
            routine.map(|routine| routine(thread.id as Id, head));
        });
    }
    0
}
