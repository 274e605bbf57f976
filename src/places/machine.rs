//! What the settings come to on one machine.

use super::topology::{self, Topology};
use super::{Places, cpu_list, subset};
use crate::dialect::Dialect;
use crate::settings::{Affinity, Layer};
use crate::sys::sysfs::Reader;
use alloc::{format, string::String, vec, vec::Vec};

pub struct Machine {
    /// The CPUs that threads may use, ascending.
    pub cpus: Vec<u32>,
    pub places: Places,
    pub shortfalls: Vec<Shortfall>,
    /// The lines of KMP_AFFINITY's `verbose`.
    pub map: Vec<String>,
}

/// Something that was asked for and that this machine lacks.
#[derive(Debug, PartialEq, Eq)]
pub enum Shortfall {
    EmptySubset,
    MissingCpus(Vec<u32>),
}

impl Machine {
    /// `mask` is ascending and not empty. Nothing is read unless `affinity` asks for something.
    pub fn survey(read: Reader, mask: &[u32], affinity: &Affinity) -> Self {
        let cpus = affinity.ignore_mask.then(|| topology::online(read)).flatten().unwrap_or_else(|| mask.to_vec());
        let mut topology = Topology::new(read, cpus);
        let mut shortfalls = Vec::new();
        if !affinity.subset.is_empty() {
            match subset::select(&mut topology, &affinity.subset) {
                none if none.is_empty() => shortfalls.push(Shortfall::EmptySubset),
                chosen => topology = Topology::new(read, chosen),
            }
        }
        let request = affinity.places.as_ref();
        let (places, missing) =
            request.map(|request| Places::new(&mut topology, request, affinity.distinct)).unwrap_or_default();
        if !missing.is_empty() {
            shortfalls.push(Shortfall::MissingCpus(missing));
        }
        let map = if affinity.verbose { map(&mut topology) } else { Vec::new() };
        Self { cpus: topology.cpus, places, shortfalls, map }
    }
}

/// One thread for each CPU, but no more than the quota, rounded up.
pub fn default_team(cpus: usize, quota: Option<u32>) -> u32 {
    (cpus as u32).min(quota.map_or(u32::MAX, |quota| quota.div_ceil(1000))).max(1)
}

fn map(topology: &mut Topology) -> Vec<String> {
    let count = topology.cpus.len();
    let (sockets, cores) = (topology.units(Layer::Socket), topology.units(Layer::Core));
    let [socket, core, thread] = topology.addresses();
    let total = |units: &[u32]| (0..).zip(units).filter(|(cpu, unit)| cpu == *unit).count();
    let (all, sockets, cores) = (cpu_list::show(&topology.cpus, Dialect::Gnu), total(&sockets), total(&cores));
    let mut lines = vec![format!("sockets: {sockets}, cores: {cores}, available OS procs: {count} ({all})")];
    lines.extend(topology.nearby_order().into_iter().map(|cpu| cpu as usize).map(|cpu| {
        let (number, socket, core, thread) = (topology.cpus[cpu], socket[cpu], core[cpu], thread[cpu]);
        format!("OS proc {number} maps to socket {socket} core {core} thread {thread}")
    }));
    lines
}
