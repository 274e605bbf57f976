//! A construct's clauses, which the LLVM ABI sends ahead of it.

use crate::settings::ProcBind;
use core::cell::Cell;
use core::ffi::CStr;
use core::ptr::NonNull;

#[derive(Clone, Copy, Default)]
pub struct Clauses {
    /// 0 when there is none.
    pub num_threads: u32,
    pub bind: ProcBind,
    /// Whether `Thread::rare_clauses` holds anything.
    pub rare: bool,
}

/// Those of the next region. Each has a cell, since reading them as one word would stall behind the store of a part.
#[derive(Default)]
pub struct PushedClauses {
    pub num_threads: Cell<u32>,
    pub bind: Cell<ProcBind>,
    pub rare: Cell<bool>,
}

impl PushedClauses {
    pub fn take(&self) -> Clauses {
        Clauses { num_threads: self.num_threads.take(), bind: self.bind.take(), rare: self.rare.take() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct RareClauses {
    /// The rest of a `num_threads` list, which outlasts the region.
    pub nested_sizes: Option<NonNull<[u32]>>,
    pub strict: Option<Strict>,
    pub teams: Teams,
}

/// What to do if the team cannot have the size asked for.
#[derive(Clone, Copy)]
pub struct Strict {
    pub fatal: bool,
    /// It lasts until the region has begun.
    pub message: Option<NonNull<CStr>>,
}

/// The number of teams and the threads in each; 0 where nothing is said.
#[derive(Clone, Copy, Default)]
pub struct Teams {
    pub count: u32,
    pub thread_limit: u32,
}
