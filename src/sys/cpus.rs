//! Affinity masks of any size.
