//! The routines for places, affinity and settings.

mod describe;
mod format;
mod masks;
mod places;
mod strings;
mod tuning;
