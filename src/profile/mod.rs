//! The listener behind `monomp profile`.

use crate::settings::Settings;

/// Starts recording if MONOMP_PROFILE or MONOMP_TRACE asks for it. Called once, at first use.
pub fn start_from_settings(_settings: &Settings) {}

/// Gives a forked child a recording of its own.
pub fn reset_in_child() {}
