//! Ways to cut `0..trips` into pieces.

use core::ops::Range;

/// Part `number` of `parts` nearly equal ones. The first get the remainder, as in GCC's inlined loops.
pub fn block(trips: u64, parts: u64, number: u64) -> Range<u64> {
    let (each, extra) = (trips / parts, trips % parts);
    let start = number * each + number.min(extra);
    start..start + each + u64::from(number < extra)
}

/// A share of what remains, but at least `smallest`, and with `whole` a multiple of it.
pub fn guided_chunk(remaining: u64, shares: u64, smallest: u64, whole: bool) -> u64 {
    let chunk = remaining.div_ceil(shares).max(smallest);
    if whole { chunk.checked_next_multiple_of(smallest).unwrap_or(remaining) } else { chunk }.min(remaining)
}

/// What a `taskloop` says about the size of its tasks.
#[derive(Clone, Copy, Debug)]
pub enum Grain {
    Unspecified,
    Tasks(u64),
    /// At least this many iterations each, and fewer than twice as many.
    AtLeast(u64),
    /// This many in each but the last.
    Exactly(u64),
}

/// Enough for idle threads to even out unequal tasks.
const TASKS_PER_THREAD: u64 = 8;

/// The tasks of a `taskloop`.
#[derive(Clone, Copy)]
pub struct Parts {
    pub count: u64,
    trips: u64,
    /// The iterations of each, and how many of the first have one more.
    each: u64,
    longer: u64,
}

impl Parts {
    pub fn new(trips: u64, grain: Grain, threads: u32) -> Self {
        let count = match grain {
            Grain::Unspecified | Grain::Tasks(0) if threads == 1 => 1,
            Grain::Unspecified | Grain::Tasks(0) => TASKS_PER_THREAD * u64::from(threads),
            Grain::Tasks(tasks) => tasks,
            Grain::AtLeast(size) => (trips / size.max(1)).max(1),
            Grain::Exactly(size) => trips.div_ceil(size.max(1)),
        };
        let count = count.min(trips);
        match grain {
            Grain::Exactly(each @ 1..) => Self { count, trips, each, longer: 0 },
            _ => Self { count, trips, each: trips / count.max(1), longer: trips % count.max(1) },
        }
    }

    /// Whether there are enough that one hand-over to each thread saves some.
    pub fn are_many(self, threads: u32) -> bool {
        self.count > 2 * u64::from(threads)
    }

    pub fn iterations(self, task: u64) -> Range<u64> {
        let start = task * self.each + task.min(self.longer);
        start..self.trips.min(start.saturating_add(self.each + u64::from(task < self.longer)))
    }
}
