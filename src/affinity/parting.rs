//! Moving a worker off the CPU of a team-mate, which the kernel does only if some CPU is idle.

use crate::config;
use crate::sync::wait::Waiter;
use crate::sys::{cpus, errno::Errno};

/// Moves the calling thread to a CPU that its team does not use, if that should pay. `team` is in order of number.
/// Only the higher-numbered of two threads moves, so never one of the application's own.
pub fn part_from_mates<'a>(waiter: &Waiter, number: u32, team: impl Iterator<Item = &'a Waiter> + Clone) {
    let config = config::get();
    let may_move = !config.sets_masks() && !config.settings.affinity.disabled;
    let has_room = || team.clone().count() <= config.cpus.len();
    if may_move && has_room() && team.clone().take(number as usize).any(|mate| waiter.gains_by_leaving(mate)) {
        Errno::preserved(|| leave(|cpu| team.clone().any(|mate| mate.pace().cpu == cpu)));
        waiter.moved();
    }
}

/// Narrows the thread's mask for as long as the move takes. If that fails, the thread just stays.
fn leave(is_taken: impl Fn(u32) -> bool) {
    if cpus::calls_are_filtered() {
        return;
    }
    let (mut whole, mut seen) = ([0; cpus::KERNEL_WORDS], [0; cpus::KERNEL_WORDS]);
    if !cpus::read_mask(&mut whole) {
        return;
    }
    let mut narrow = whole;
    cpus::numbers(&whole).filter(|&cpu| is_taken(cpu)).for_each(|cpu| narrow[cpu as usize / 64] &= !(1 << (cpu % 64)));
    // Any other mask is one that somebody else has set meanwhile, and stands.
    if cpus::write_mask(&narrow) && cpus::read_mask(&mut seen) && seen == narrow {
        cpus::write_mask(&whole);
    }
}
