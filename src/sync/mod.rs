//! Waiting, locks, and the signals that start and end regions and barriers.
//!
//! Every sleep follows one rule. The sleeper announces itself, fences, and looks again; the signaller
//! publishes, fences, and looks for sleepers. One of the two must see the other.

mod event_count;
mod mutex;
mod mailbox;
mod cpu_sharing;
mod parker;
mod policy;
mod signals;
pub mod tree;
mod turns;
pub mod wait;
mod raw_lock;

pub use event_count::EventCount;
pub use mutex::Mutex;
pub use mailbox::Mailbox;
pub use parker::{Parker, Sleep};
use signals::IdleSignals;
pub use raw_lock::RawLock;

/// Keeps a value on cache lines of its own. Processors fetch lines in pairs, hence 128.
#[derive(Default)]
#[repr(C, align(128))]
pub struct Padded<T>(pub T);

impl<T> core::ops::Deref for Padded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
