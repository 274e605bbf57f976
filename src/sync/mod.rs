//! Waiting, locks, and the signals that start and end regions and barriers.
