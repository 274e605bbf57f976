//! What the environment asks of placement, before the machine is known.

use alloc::vec::Vec;

/// CPU numbers are below this.
pub const MAX_CPUS: u32 = 32_768;
/// The most places in a list.
pub const MAX_PLACES: u32 = 32_768;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum ProcBind {
    #[default]
    False = 0,
    True = 1,
    Primary = 2,
    Close = 3,
    Spread = 4,
}

/// A layer of the machine, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Socket,
    Die,
    NumaDomain,
    LastCache,
    SecondCache,
    Core,
    Thread,
}

impl Layer {
    /// Takes every vendor's names, in the singular or the plural.
    pub(super) fn named(word: &str) -> Option<Self> {
        Some(match word.strip_suffix('s').unwrap_or(word) {
            "socket" | "package" => Self::Socket,
            "die" | "dice" => Self::Die,
            "numa_domain" | "numa" | "node" => Self::NumaDomain,
            "ll_cache" | "l3_cache" | "l3" => Self::LastCache,
            "l2_cache" | "l2" | "tile" | "module" => Self::SecondCache,
            "core" | "l1_cache" | "l1" => Self::Core,
            "thread" | "fine" => Self::Thread,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        ["socket", "die", "numa_domain", "ll_cache", "l2_cache", "core", "thread"][self as usize]
    }
}

/// How KMP_AFFINITY orders the machine's hardware threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Compact,
    Scatter,
    Balanced,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlaceRequest {
    /// A place for every `stride`-th unit of a layer, up to `count` of them.
    Units { layer: Layer, count: u32, stride: u32 },
    /// OMP_PLACES's own list. Each place is in ascending order.
    Listed(Vec<Vec<u32>>),
    /// A vendor's list, which threads take in turn. Each entry widens to whole units of `granularity`.
    InTurn { list: Vec<Vec<u32>>, granularity: Layer },
    /// A place for each hardware thread, widened likewise.
    Sorted { order: Order, permute: u32, offset: Offset, granularity: Layer },
}

impl PlaceRequest {
    pub const CORES: Self = Self::Units { layer: Layer::Core, count: MAX_PLACES, stride: 1 };
}

/// How far into the sorted list the first thread starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    Threads(u32),
    Cores(u32),
}

/// The two kinds of core in a hybrid processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoreKind {
    Performance,
    Efficiency,
}

/// One term of KMP_HW_SUBSET: `count` units of a layer, after skipping `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portion {
    pub layer: Layer,
    pub count: u32,
    pub offset: u32,
    pub kind: Option<CoreKind>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affinity {
    pub places: Option<PlaceRequest>,
    /// Outermost layer first; empty for the whole machine.
    pub subset: Vec<Portion>,
    /// How the teams of a league are placed; `None` is `Spread`.
    pub teams: Option<ProcBind>,
    pub verbose: bool,
    /// Say nothing about CPUs that cannot be used.
    pub quiet: bool,
    /// Use every online CPU, whatever the mask.
    pub ignore_mask: bool,
    /// Unbind an application thread after each outermost region.
    pub reset: bool,
    /// Keep only the first of equal places.
    pub distinct: bool,
    /// The kmp_*_affinity routines report that there is no support.
    pub disabled: bool,
}
