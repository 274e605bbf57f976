//! Barriers, single, master, critical and copyprivate.

use crate::lock::Critical;
use crate::process::{self, current_member, current_thread};
use crate::sys::{call::Arguments, futex, tls};
use alloc::boxed::Box;
use core::ffi::c_int;
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};
use crossbeam_utils::CachePadded;

type Section = CachePadded<Critical>;

/// The compiler provides only a null pointer for each critical section. What goes there is never freed.
fn section(slot: &AtomicPtr<Section>) -> *const Section {
    if slot.load(SeqCst).is_null() {
        let new = Box::into_raw(Box::new(Section::new(Critical::new())));
        if slot.compare_exchange(null_mut(), new, SeqCst, SeqCst).is_err() {
            // SAFETY: no other thread has seen it.
            drop(unsafe { Box::from_raw(new) });
        }
    }
    slot.load(SeqCst)
}

/// The primary waits until every thread has come, and the others go on at once.
fn gather() {
    let member = current_member();
    let memory = member.share_memory(size_of::<AtomicU32>(), align_of::<AtomicU32>());
    // SAFETY: the memory is zeroed, and lasts while this thread holds it.
    let arrived = unsafe { AtomicU32::from_ptr(memory.memory().cast()) };
    let mut count = arrived.fetch_add(1, SeqCst) + 1;
    if member.number() != 0 && count == member.size() {
        futex::wake(arrived, 1);
    }
    while member.number() == 0 && count != member.size() {
        futex::wait(arrived, count, None);
        count = arrived.load(SeqCst);
    }
}

export_variadic!(_vcomp_copyprivate_broadcast => broadcast);

/// The arguments are a count, and that many words. The winner of a `single` waits here for the barrier that the others
/// call once they have copied.
extern "C" fn broadcast(call: Arguments) {
    current_member().broadcast(Some(call.address_of(1).cast_mut().cast()));
    current_member().barrier();
}

export! {
    fn _vcomp_barrier() { current_member().barrier(); }
    fn _vcomp_master_barrier() { gather() }
    fn _vcomp_flush() { process::flush() }

    fn _vcomp_master_begin() -> c_int { current_member().begin_masked(0).into() }
    fn _vcomp_single_begin() -> c_int {
        tls::vcomp().next_to_receive.set(null());
        current_member().wins_single().into()
    }
    fn _vcomp_master_end() { current_member().end_masked() }
    fn _vcomp_single_end() { process::report_construct_end() }

    /// Each call gives the next of the words that the winner of the `single` broadcast.
    fn _vcomp_copyprivate_receive() -> usize {
        let cursor = &tls::vcomp().next_to_receive;
        let next = if cursor.get().is_null() { current_member().broadcast(None).cast() } else { cursor.get() };
        cursor.set(next.add(1));
        *next
    }

    fn _vcomp_enter_critsect(slot: *const AtomicPtr<Section>) { (*section(&*slot)).acquire(current_thread) }
    /// It gets what is in the slot.
    fn _vcomp_leave_critsect(section: *const Section) { (*section).release() }
}
