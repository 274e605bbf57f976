//! Binds threads to places, and says so where that was asked for.

use crate::dialect::Dialect;
use crate::places::Placement;
use crate::settings::ProcBind;

/// What this module remembers about one OS thread. It lives in the thread's state.
#[derive(Default)]
pub struct Binding {}

/// A thread's position in the region that it is entering.
#[derive(Clone, Copy)]
pub struct Position {
    pub level: u32,
    pub number: u32,
    pub size: u32,
    /// The primary's number in the enclosing region.
    pub ancestor: u32,
    pub team_number: u32,
    pub team_count: u32,
    pub dialect: Dialect,
}

impl Binding {
    /// Called by each thread of a region, the primary and teams of one too, if `Config::places_threads`.
    /// `outer` is the primary's placement outside the region, and `clause` is `False` where there is none.
    pub fn enter(&self, _outer: Placement, _clause: ProcBind, _position: Position) -> Placement {
        Placement::default()
    }

    /// Gives a worker that has just been leased from the pool the mask that a new thread would inherit.
    pub fn adopt_callers_mask(_worker: libc::pthread_t) {}

    /// In a forked child: undoes a binding that monomp made, but not a mask that the application set.
    pub fn undo_in_child(&self) {}
}
