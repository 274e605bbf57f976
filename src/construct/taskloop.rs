//! `taskloop`.

use crate::schedule::{self, Grain};
use crate::task::{NewTask, Reductions};
use crate::team::Member;
use core::ops::Range;

impl Member {
    /// Starts the task that `make` gives for each part of the loop. `group` is `None` under `nogroup`.
    pub fn taskloop(self, trips: u64, grain: Grain, group: Option<Reductions>, make: impl Fn(Range<u64>) -> NewTask) {
        if let Some(reductions) = group {
            self.scheduler().begin_group(true, reductions);
        }
        schedule::taskloop(trips, grain, self.size()).for_each(|part| self.scheduler().start(make(part)));
        if group.is_some() {
            // SAFETY: the group was begun above, and no reference to it was kept.
            unsafe { self.scheduler().end_group() };
        }
    }
}
