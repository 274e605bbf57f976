//! What an application thread and the monitor know of each other.

use super::planner::UNLIMITED;
use core::sync::atomic::{AtomicU8, AtomicU32, Ordering::SeqCst};

/// When a caller takes up a new share.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// It has not joined.
    Never,
    /// Its default teams follow the share, and `omp_get_max_threads` stays an upper bound.
    AtEachRegion,
    /// Both follow at the safe points that it declares.
    WhenDeclared,
    /// Both follow at the safe points that Python is asked for.
    InPython,
}

pub struct Caller {
    timing: AtomicU8,
    /// The monitor's latest verdict.
    share: AtomicU32,
    /// The share that it took up at its last safe point.
    held: AtomicU32,
    /// The size of its default teams, were there no share.
    wanted: AtomicU32,
}

impl Caller {
    pub const fn new() -> Self {
        let [share, held, wanted] = [const { AtomicU32::new(UNLIMITED) }; 3];
        Self { timing: AtomicU8::new(Timing::Never as u8), share, held, wanted }
    }

    pub fn reset(&self) {
        self.set_timing(Timing::Never);
        [&self.share, &self.held, &self.wanted].into_iter().for_each(|count| count.store(UNLIMITED, SeqCst));
    }

    pub fn is(&self, timing: Timing) -> bool {
        self.timing.load(SeqCst) == timing as u8
    }

    pub fn set_timing(&self, timing: Timing) {
        self.timing.store(timing as u8, SeqCst);
    }

    pub fn share(&self) -> u32 {
        self.share.load(SeqCst)
    }

    /// Whether that is a change.
    pub(super) fn set_share(&self, share: u32) -> bool {
        self.share.swap(share, SeqCst) != share
    }

    /// The most that `omp_get_max_threads` may say until the next safe point.
    pub fn held(&self) -> u32 {
        self.held.load(SeqCst)
    }

    fn has_safe_points(&self) -> bool {
        self.is(Timing::WhenDeclared) || self.is(Timing::InPython)
    }

    pub fn take_up_share(&self) {
        if self.has_safe_points() {
            self.held.store(self.share(), SeqCst);
        }
    }

    /// Holds no more than `size` until the next safe point, which the monitor then sees to be due.
    pub fn hold_at_most(&self, size: u32) {
        if self.has_safe_points() {
            self.held.fetch_min(size, SeqCst);
        }
    }

    pub(super) fn wanted(&self) -> u32 {
        self.wanted.load(SeqCst)
    }

    pub fn set_wanted(&self, size: u32) {
        self.wanted.store(size.max(1), SeqCst);
    }
}
