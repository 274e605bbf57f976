//! Waiting, locks, and the signals that start and end regions and barriers.
//!
//! Every sleep follows one rule. The sleeper announces itself, fences, and looks again; the signaller
//! publishes, fences, and looks for sleepers. One of the two must see the other.

mod bell;
mod locked;
mod mailbox;
mod neighbours;
mod parker;
mod policy;
mod signals;
pub mod tree;
mod turns;
pub mod wait;
mod word;

pub use bell::Bell;
pub use locked::Locked;
pub use mailbox::Mailbox;
pub use parker::{Parker, Sleep};
use signals::IdleSignals;
pub use word::Word;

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
