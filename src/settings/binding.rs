//! What the environment asks of placement, before the machine is known.

use super::values::ProcBind;
use alloc::vec::Vec;

/// CPU numbers are below this.
pub const MAX_CPUS: u32 = 32_768;
/// The most places in a list.
pub const MAX_PLACES: u32 = 32_768;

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
    /// Every vendor's names, in the singular. The first for each layer is the one that is shown.
    const NAMES: [(&str, Self); 19] = [
        ("socket", Self::Socket),
        ("package", Self::Socket),
        ("die", Self::Die),
        ("dice", Self::Die),
        ("numa_domain", Self::NumaDomain),
        ("numa", Self::NumaDomain),
        ("node", Self::NumaDomain),
        ("ll_cache", Self::LastCache),
        ("l3_cache", Self::LastCache),
        ("l3", Self::LastCache),
        ("l2_cache", Self::SecondCache),
        ("l2", Self::SecondCache),
        ("tile", Self::SecondCache),
        ("module", Self::SecondCache),
        ("core", Self::Core),
        ("l1_cache", Self::Core),
        ("l1", Self::Core),
        ("thread", Self::Thread),
        ("fine", Self::Thread),
    ];

    pub(super) fn named(word: &str) -> Option<Self> {
        super::scalars::keyword(word.strip_suffix('s').unwrap_or(word), &Self::NAMES)
    }

    pub fn name(self) -> &'static str {
        super::scalars::name_of(self, &Self::NAMES)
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
