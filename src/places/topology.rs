//! Which CPUs share a core, a cache, a memory node or a socket.

use super::cpu_list;
use crate::settings::{CoreKind, Layer};
use crate::sys::sysfs::{self, List, Reader};
use alloc::{sync::Arc, vec, vec::Vec};

/// Some of the machine's CPUs. A layer is read when it is first needed, one file for each of its units.
pub struct Topology<'a> {
    read: Reader<'a>,
    /// Ascending. Elsewhere in this module a CPU is an index into this list.
    pub cpus: Vec<u32>,
    layers: [Option<Vec<u32>>; Layer::Thread as usize + 1],
}

pub fn online(read: Reader) -> Option<Vec<u32>> {
    cpu_list::parse(&sysfs::list(read, List::OnlineCpus)?).filter(|cpus| !cpus.is_empty())
}

impl<'a> Topology<'a> {
    pub fn new(read: Reader<'a>, cpus: Vec<u32>) -> Self {
        Self { read, cpus, layers: Default::default() }
    }

    /// For each CPU, the first CPU of its unit in this layer.
    pub fn units(&mut self, layer: Layer) -> Vec<u32> {
        if let Some(units) = &self.layers[layer as usize] {
            return units.clone();
        }
        let mut found = vec![None; self.cpus.len()];
        if layer == Layer::NumaDomain {
            for node in self.list(List::OnlineNodes).unwrap_or_default() {
                self.claim(&mut found, &self.list(List::Node(node)).unwrap_or_default());
            }
        } else if layer != Layer::Thread {
            for (index, &cpu) in self.cpus.iter().enumerate() {
                if found[index].is_none() {
                    self.claim(&mut found, &self.siblings(layer, cpu).unwrap_or_default());
                }
            }
        }
        let units = self.complete(layer, found);
        self.layers[layer as usize].insert(units).clone()
    }

    /// Makes one unit of those `members` that are ours and in no unit yet.
    fn claim(&self, found: &mut [Option<u32>], members: &[u32]) {
        let mut first = None;
        for index in members.iter().filter_map(|cpu| self.cpus.binary_search(cpu).ok()) {
            found[index].get_or_insert_with(|| *first.get_or_insert(index as u32));
        }
    }

    /// Where sysfs is silent, each CPU is a core, and one socket holds one of everything else.
    fn complete(&mut self, layer: Layer, found: Vec<Option<u32>>) -> Vec<u32> {
        let stand_in = match layer {
            _ if !found.contains(&None) => return found.into_iter().flatten().collect(),
            Layer::Thread | Layer::Core => (0..found.len() as u32).collect(),
            Layer::SecondCache => self.units(Layer::Core),
            Layer::Die | Layer::LastCache => self.units(Layer::Socket),
            Layer::Socket | Layer::NumaDomain => vec![0; found.len()],
        };
        let mut firsts = vec![None; found.len()];
        let units = (0..).zip(found).zip(stand_in);
        units.map(|((cpu, unit), group)| unit.unwrap_or_else(|| *firsts[group as usize].get_or_insert(cpu))).collect()
    }

    fn list(&self, which: List) -> Option<Vec<u32>> {
        cpu_list::parse(&sysfs::list(self.read, which)?)
    }

    fn siblings(&self, layer: Layer, cpu: u32) -> Option<Vec<u32>> {
        self.list(match layer {
            Layer::Socket => List::Package(cpu),
            Layer::Die => List::Die(cpu),
            Layer::LastCache => List::Cache(cpu, u32::MAX),
            Layer::SecondCache => List::Cache(cpu, 2),
            _ => List::Core(cpu),
        })
    }

    /// Each CPU's kind of core. A processor that is not hybrid has only performance cores.
    pub fn kinds(&self) -> Vec<CoreKind> {
        let small = self.list(List::EfficiencyCpus).unwrap_or_default();
        let kind = |cpu| if small.binary_search(cpu).is_ok() { CoreKind::Efficiency } else { CoreKind::Performance };
        self.cpus.iter().map(kind).collect()
    }

    /// The CPUs, ordered so that those near each other in the machine are near each other in the list.
    pub fn nearby_order(&mut self) -> Vec<u32> {
        let [sockets, nodes, cores] = [Layer::Socket, Layer::NumaDomain, Layer::Core].map(|layer| self.units(layer));
        sorted_by(self.cpus.len(), |cpu| [sockets[cpu], nodes[cpu], cores[cpu]])
    }

    /// For each CPU, how many units of `layer` come before its own in the same parent.
    pub fn ranks(&mut self, layer: Layer, parents: &[u32]) -> Vec<u32> {
        let (units, count) = (self.units(layer), self.cpus.len());
        let (mut next, mut known) = (vec![0; count], vec![None; count]);
        let mut ranks = vec![0; count];
        for cpu in self.nearby_order().into_iter().map(|cpu| cpu as usize) {
            ranks[cpu] = *known[units[cpu] as usize].get_or_insert_with(|| {
                let next = &mut next[parents[cpu] as usize];
                core::mem::replace(next, *next + 1)
            });
        }
        ranks
    }

    /// For each CPU: its socket, its core within the socket, and its thread within the core.
    pub fn addresses(&mut self) -> [Vec<u32>; 3] {
        let (machine, sockets, cores) = (vec![0; self.cpus.len()], self.units(Layer::Socket), self.units(Layer::Core));
        [self.ranks(Layer::Socket, &machine), self.ranks(Layer::Core, &sockets), self.ranks(Layer::Thread, &cores)]
    }

    /// For each CPU that is the first of its unit, the numbers of the unit's CPUs; for the others, nothing.
    pub fn members(&mut self, layer: Layer) -> Vec<Arc<[u32]>> {
        let mut members = vec![Vec::new(); self.cpus.len()];
        for (unit, &cpu) in self.units(layer).into_iter().zip(&self.cpus) {
            members[unit as usize].push(cpu);
        }
        members.into_iter().map(Arc::from).collect()
    }
}

/// The numbers below `count`, by key and then by value.
pub fn sorted_by(count: usize, key: impl Fn(usize) -> [u32; 3]) -> Vec<u32> {
    let mut keyed: Vec<_> = (0..count).map(|index| (key(index), index as u32)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, index)| index).collect()
}
