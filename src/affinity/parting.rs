//! Moving a worker off the CPU of a team-mate, which the kernel does only if some CPU is idle.

use crate::config;
use crate::sync::{turns::Pace, wait::Waiter};
use crate::sys::{cpus, errno::Errno, sandbox};
use alloc::vec::Vec;

/// Moves the calling thread to a CPU that its team does not use, if that should pay. `team` is in order of number.
/// Only the higher-numbered of two threads moves, so never one of the application's own.
pub fn leave_shared_cpu(waiter: &Waiter, number: u32, team: impl Iterator<Item = Pace> + Clone) {
    let config = config::get();
    let may_move = !config.sets_masks() && !config.settings.affinity.disabled;
    let has_room = || team.clone().count() <= config.cpus.len();
    if may_move && has_room() && team.clone().take(number as usize).any(|mate| waiter.gains_by_leaving(mate)) {
        Errno::preserved(|| leave(|cpu| team.clone().any(|mate| mate.cpu == cpu)));
        waiter.moved();
    }
}

/// Narrows the thread's mask for as long as the move takes. If that fails, the thread just stays.
fn leave(is_taken: impl Fn(u32) -> bool) {
    if sandbox::is_present() {
        return;
    }
    let whole = cpus::allowed();
    let narrow: Vec<u32> = whole.iter().copied().filter(|&cpu| !is_taken(cpu)).collect();
    // Any other mask is one that somebody else has set meanwhile, and stands.
    if !narrow.is_empty() && cpus::confine_self(&narrow).is_ok() && cpus::allowed() == narrow {
        cpus::restore_self(&whole);
    }
}
