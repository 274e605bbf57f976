//! The process's cap on default teams. `size` decides when it reaches each thread.

use crate::config;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// Until the program sets the cap, MONOMP_MAX_THREADS does.
const UNSET: u32 = 0;
static CAP: AtomicU32 = AtomicU32::new(UNSET);

/// 0 lifts the cap.
pub(super) fn store(cap: u32) {
    CAP.store(if cap == 0 { u32::MAX } else { cap }, SeqCst);
}

/// What the program last gave `size::set_cap`. This is not a first use.
pub fn chosen_cap() -> Option<u32> {
    Some(CAP.load(SeqCst)).filter(|&cap| cap != UNSET).map(|cap| if cap == u32::MAX { 0 } else { cap })
}

/// `u32::MAX` if there is none.
pub(super) fn cap() -> u32 {
    match CAP.load(SeqCst) {
        UNSET => config::get().settings.max_threads.wrapping_sub(1).saturating_add(1),
        cap => cap,
    }
}
