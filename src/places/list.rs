//! Turns a request for places into a list of them.

use super::topology::{Topology, sorted_by};
use super::{Placement, Policy};
use crate::settings::{Layer, Offset, Order, PlaceRequest};
use alloc::{sync::Arc, vec, vec::Vec};

#[derive(Clone, Debug, Default)]
pub struct Places {
    /// Each place's CPUs, ascending and never empty. Equal places may share their list.
    list: Vec<Arc<[u32]>>,
    /// The policy that a vendor's variable implies, for regions that ask for no other.
    pub own_policy: Option<Policy>,
    /// For `Policy::Balanced`: how many places each core has, in the list's order.
    pub(super) cores: Vec<u32>,
}

impl Places {
    /// The places, and the CPUs that were named but cannot be used.
    pub(super) fn new(topology: &mut Topology, request: &PlaceRequest, distinct: bool) -> (Self, Vec<u32>) {
        let (mut places, mut missing) = (Self::default(), Vec::new());
        match *request {
            PlaceRequest::Units { layer, count, stride } => {
                let all = without_repeats(widened(topology, layer, Topology::nearby_order));
                places.list = all.into_iter().step_by(stride as usize).take(count as usize).collect();
            }
            PlaceRequest::Listed(ref list) => places.list = named(topology, list, Layer::Thread, &mut missing),
            PlaceRequest::InTurn { ref list, granularity } => {
                places.list = named(topology, list, granularity, &mut missing);
                places.own_policy = Some(Policy::InTurn);
            }
            PlaceRequest::Sorted { order: Order::Balanced, granularity, .. } => {
                places.list = widened(topology, granularity, Topology::nearby_order);
                let cores = topology.units(Layer::Core);
                let order = topology.nearby_order();
                let runs = order.chunk_by(|&a, &b| cores[a as usize] == cores[b as usize]);
                places.cores = runs.map(|core| core.len() as u32).collect();
                places.own_policy = Some(Policy::Balanced);
            }
            PlaceRequest::Sorted { order, permute, offset, granularity } => {
                places.list = widened(topology, granularity, |topology| sorted(topology, order, permute, offset));
                if distinct {
                    places.list = without_repeats(places.list);
                }
                places.own_policy = Some(Policy::InTurn);
            }
        }
        (places, missing)
    }

    pub fn count(&self) -> u32 {
        self.list.len() as u32
    }

    pub fn cpus(&self, place: u32) -> Option<&[u32]> {
        self.list.get(place as usize).map(|cpus| &**cpus)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.list.iter().map(|cpus| &**cpus)
    }

    /// `placement` if it fits this list, which a fork may have changed; otherwise that of an initial thread.
    pub fn or_initial(&self, placement: Placement) -> Placement {
        let Placement { place, first, count, .. } = placement;
        if (first..first + count).contains(&place) && first + count <= self.count() {
            placement
        } else {
            Placement { count: self.count(), ..Placement::default() }
        }
    }
}

/// For each CPU in the order given, its whole unit.
fn widened<'a>(
    topology: &mut Topology<'a>,
    layer: Layer,
    order: impl FnOnce(&mut Topology<'a>) -> Vec<u32>,
) -> Vec<Arc<[u32]>> {
    let (units, members) = (topology.units(layer), topology.members(layer));
    order(topology).into_iter().map(|cpu| members[units[cpu as usize] as usize].clone()).collect()
}

/// Keeps the first of each unit. Units do not overlap, so a unit's first CPU identifies it.
fn without_repeats(mut units: Vec<Arc<[u32]>>) -> Vec<Arc<[u32]>> {
    let mut seen = vec![false; units.iter().map(|unit| unit[0] as usize + 1).max().unwrap_or(0)];
    units.retain(|unit| !core::mem::replace(&mut seen[unit[0] as usize], true));
    units
}

/// The listed places, without the CPUs that cannot be used, which go to `missing`.
fn named(topology: &mut Topology, list: &[Vec<u32>], layer: Layer, missing: &mut Vec<u32>) -> Vec<Arc<[u32]>> {
    let (units, members) = (topology.units(layer), topology.members(layer));
    let mut places = Vec::new();
    for place in list {
        let found =
            place.iter().filter_map(|cpu| topology.cpus.binary_search(cpu).map_err(|_| missing.push(*cpu)).ok());
        let mut firsts: Vec<u32> = found.map(|cpu| units[cpu]).collect();
        firsts.sort_unstable();
        firsts.dedup();
        match firsts[..] {
            [] => {}
            [first] => places.push(members[first as usize].clone()),
            _ => {
                let mut cpus: Vec<u32> = firsts.iter().flat_map(|&first| &*members[first as usize]).copied().collect();
                cpus.sort_unstable();
                places.push(cpus.into());
            }
        }
    }
    missing.sort_unstable();
    missing.dedup();
    places
}

/// KMP_AFFINITY's order. A CPU's address is its socket, core and thread; `permute` makes that many of the
/// innermost count most for `compact`, and that many of the outermost for `scatter`.
fn sorted(topology: &mut Topology, order: Order, permute: u32, offset: Offset) -> Vec<u32> {
    let count = topology.cpus.len();
    let [socket, core, thread] = topology.addresses();
    let innermost_first = if order == Order::Scatter { 2 - permute.min(2) } else { permute };
    let mut cpus = sorted_by(count, |cpu| match innermost_first {
        0 => [socket[cpu], core[cpu], thread[cpu]],
        1 => [thread[cpu], socket[cpu], core[cpu]],
        _ => [thread[cpu], core[cpu], socket[cpu]],
    });
    let skipped = match offset {
        Offset::Threads(threads) => threads,
        Offset::Cores(cores) if permute > 0 => cores,
        Offset::Cores(cores) => cores * thread.iter().max().map_or(1, |last| last + 1),
    };
    cpus.rotate_left(skipped as usize % count.max(1));
    cpus
}
