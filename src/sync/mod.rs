//! Waiting, locks, and the signals that start and end regions and barriers.
//!
//! Every sleep follows one rule. The sleeper announces itself, fences, and looks again; the signaller
//! publishes, fences, and looks for sleepers. One of the two must see the other.

pub mod awake;
mod costs;
mod cpu_sharing;
mod event_count;
mod mailbox;
mod mutex;
mod parker;
mod policy;
mod raw_lock;
mod regular_gaps;
mod shared;
mod signals;
mod sleep_clock;
pub mod tree;
pub mod turns;
pub mod wait;

pub use crossbeam_utils::CachePadded;
pub use event_count::EventCount;
pub use mailbox::Mailbox;
pub use mutex::Mutex;
pub use parker::{Parker, Sleep};
pub use raw_lock::RawLock;
pub use shared::{AtomicRef, Published};
pub use sleep_clock::SleepClock;

/// The threads in a mask, from the lowest.
pub fn set_bits(mask: u64) -> impl Iterator<Item = u32> {
    core::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(u64::trailing_zeros)
}

/// Up to this many threads can all use one cache line without much queueing. A larger team works in groups of this size.
pub const SMALL_TEAM: u32 = 8;

/// `0..count`, from `home` outwards: by their exclusive or with it, so each aligned group comes before the one around it.
pub fn nearest_first(home: u32, count: u32) -> impl Iterator<Item = u32> {
    (0..count.next_power_of_two()).map(move |distance| home ^ distance).filter(move |&number| number < count)
}
