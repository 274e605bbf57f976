//! A pause as long as a cache line takes to move between cores. One `spin_loop` lasts from 1 to 50 ns, by processor.

use super::clock;
use core::hint::spin_loop;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

const TRANSFER_NS: u64 = 90;
/// A timing is of this many pauses, which is also the most that stand for a transfer.
const TIMED: u64 = 64;

/// 0 until it has been measured. Relaxed: it guards no other data, and any thread's measurement will do.
static PAUSES: AtomicU32 = AtomicU32::new(0);

/// The first call takes a few microseconds.
pub fn calibrate() {
    let time = |_| {
        let start = clock::now();
        (0..TIMED).for_each(|_| spin_loop());
        clock::now().saturating_sub(start)
    };
    if PAUSES.load(Relaxed) == 0 {
        // The slower timing may have been interrupted, and a coarse clock reads 0.
        let pauses = (0..2).map(time).min().and_then(|took| (TIMED * TRANSFER_NS + took / 2).checked_div(took));
        PAUSES.store(pauses.unwrap_or(1).clamp(1, TIMED) as u32, Relaxed);
    }
}

#[inline(always)]
pub fn for_a_transfer() {
    (0..PAUSES.load(Relaxed)).for_each(|_| spin_loop());
}
