//! The machine's topology, place lists, and which place each thread of a team gets.
#![forbid(unsafe_code)]

mod assign;
pub mod cpu_list;
pub mod format;
mod list;
mod machine;
mod subset;
#[cfg(test)]
mod tests;
mod topology;

pub use list::Places;
pub use machine::{Machine, Shortfall, default_team};

/// A thread's place and its partition, as indices into the place list. The default is "not bound".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub place: u32,
    pub first: u32,
    /// 0 when not bound.
    pub count: u32,
    /// Where threads take places in turn: how many the enclosing teams have taken.
    pub taken: u32,
    /// In GCC's code, an enclosing region's `proc_bind` clause, which libgomp hands down to nested regions.
    pub handed_down: Option<crate::settings::ProcBind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Primary,
    Close,
    Spread,
    /// The vendors' rule: thread k takes place k, and the list starts again when it runs out.
    InTurn,
    /// As few threads on a core as possible, with neighbouring numbers on the same core.
    Balanced,
}
