//! The routines for places, affinity and settings.

mod describe;
mod strings;
