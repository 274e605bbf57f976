//! Loops that the compiler steps through itself, once it has been told its first chunk and the stride to the next.

use crate::events::{self, Work, WorkKind};
use crate::schedule;
use crate::team::Member;
use core::ops::Range;

#[derive(Clone, Copy)]
pub enum Among {
    Threads,
    /// The teams of a `teams` construct.
    Teams,
}

#[derive(Clone, Copy)]
pub enum Chunking {
    /// One block each.
    Blocks,
    /// One block each, of a multiple of this many iterations.
    Multiples(u64),
    /// Chunks of this size, in turn.
    Size(u64),
}

impl Member {
    /// Tells listeners of a construct whose first chunk came from `static_part`.
    #[inline(always)]
    pub fn report_static(self, kind: impl FnOnce() -> WorkKind, trips: u64, first: Range<u64>) {
        if events::are_heard() {
            events::out_of_line(move || {
                self.report_construct(|| Work::new(kind(), trips));
                self.report_chunk(&first);
            });
        }
    }

    /// The caller's first chunk, the iterations from there to its next, and whether it has the final iteration.
    #[inline(always)]
    pub fn static_part(self, among: Among, chunking: Chunking, trips: u64) -> (Range<u64>, u64, bool) {
        let (number, parts): (u64, u64) = match among {
            Among::Threads => (self.number().into(), self.size().into()),
            Among::Teams => (self.league().number.into(), self.league().count.into()),
        };
        let chunk = match chunking {
            Chunking::Size(size) if trips != 0 => size.min(trips),
            Chunking::Multiples(width) if trips != 0 => schedule::guided_chunk(trips, parts, width, true),
            _ => {
                let part = schedule::block(trips, parts, number);
                return (part.clone(), trips.max(1), part.end == trips && !part.is_empty());
            }
        };
        let start = number.saturating_mul(chunk);
        // A stride of the whole loop leaves it as surely as a longer one, which might not fit the type.
        let stride = parts.saturating_mul(chunk).min(trips);
        (start..start.saturating_add(chunk).min(trips), stride, (trips - 1) / chunk % parts == number)
    }
}
