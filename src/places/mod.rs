//! The machine's topology, place lists, and which place each thread of a team gets.
#![forbid(unsafe_code)]

/// A thread's place and its partition, as indices into the place list. The default is "not bound".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub place: u32,
    pub first: u32,
    /// 0 when not bound.
    pub count: u32,
}
