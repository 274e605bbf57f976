//! The CPUs that KMP_HW_SUBSET leaves.

use super::topology::Topology;
use crate::settings::{Layer, Portion};
use alloc::{vec, vec::Vec};

/// Threads count within their core. Any other layer counts within the layer named before it, or else the socket.
pub fn select(topology: &mut Topology, portions: &[Portion]) -> Vec<u32> {
    let count = topology.cpus.len();
    let mut kept = vec![true; count];
    let mut outer = Layer::Socket;
    for terms in portions.chunk_by(|a, b| a.layer == b.layer) {
        let layer = terms[0].layer;
        let parents = match layer {
            Layer::Socket => vec![0; count],
            Layer::Thread => topology.units(Layer::Core),
            _ => topology.units(outer),
        };
        let mut chosen = vec![false; count];
        for term in terms {
            let (ranks, eligible) = match term.kind {
                None => (topology.ranks(layer, &parents), vec![true; count]),
                Some(kind) => {
                    let eligible: Vec<bool> = topology.kinds().into_iter().map(|own| own == kind).collect();
                    (topology.ranks(layer, &split(&parents, &eligible)), eligible)
                }
            };
            for cpu in 0..count {
                chosen[cpu] |= eligible[cpu] && (term.offset..term.offset + term.count).contains(&ranks[cpu]);
            }
        }
        kept.iter_mut().zip(chosen).for_each(|(kept, chosen)| *kept &= chosen);
        outer = layer;
    }
    topology.cpus.iter().zip(kept).filter_map(|(&cpu, kept)| kept.then_some(cpu)).collect()
}

/// Splits each unit in two by `side`, so that each kind of core is counted by itself.
fn split(units: &[u32], side: &[bool]) -> Vec<u32> {
    let mut firsts = vec![[None; 2]; units.len()];
    let cpus = (0..).zip(units).zip(side);
    cpus.map(|((cpu, &unit), &side)| *firsts[unit as usize][usize::from(side)].get_or_insert(cpu)).collect()
}
