//! Made-up machines, as the files that the kernel would show.

use alloc::string::{String, ToString};
use alloc::{collections::BTreeMap, format, vec::Vec};

#[derive(Default)]
pub struct Tree {
    /// Those that are online.
    pub cpus: Vec<u32>,
    pub files: BTreeMap<String, String>,
}

/// Where one CPU sits. Each number is unique in the whole machine.
#[derive(Clone, Copy)]
pub struct Seat {
    pub cpu: u32,
    pub socket: u32,
    pub node: u32,
    pub last_cache: u32,
    pub second_cache: u32,
    pub core: u32,
}

impl Tree {
    pub fn read(&self, path: &str) -> Option<String> {
        self.files.get(path).map(|text| format!("{text}\n"))
    }

    pub fn without_sys(cpus: u32) -> Self {
        Self { cpus: (0..cpus).collect(), ..Self::default() }
    }

    /// Numbered as x86 firmware does: every core's first thread, then every core's second.
    /// Each half of a socket has its own memory node and last cache.
    pub fn seats(sockets: u32, cores: u32, threads: u32) -> Vec<Seat> {
        let seat = |cpu| {
            let core = cpu % (sockets * cores);
            let socket = core / cores;
            let half = 2 * socket + core % cores * 2 / cores;
            Seat { cpu, socket, node: half, last_cache: half, second_cache: core, core }
        };
        (0..sockets * cores * threads).map(seat).collect()
    }

    pub fn uniform(sockets: u32, cores: u32, threads: u32) -> Self {
        Self::new(&Self::seats(sockets, cores, threads))
    }

    /// Two large cores with two threads each (CPUs 0-3), and four small ones that share a cache (CPUs 4-7).
    pub fn hybrid() -> Self {
        let seat = |cpu: u32| {
            let core = if cpu < 4 { cpu / 2 } else { cpu };
            Seat { cpu, socket: 0, node: 0, last_cache: 0, second_cache: core.min(4), core }
        };
        let mut tree = Self::new(&(0..8).map(seat).collect::<Vec<_>>());
        tree.files.insert("/sys/devices/cpu_atom/cpus".into(), "4-7".into());
        tree
    }

    pub fn new(seats: &[Seat]) -> Self {
        let lists = |unit: fn(&Seat) -> u32| {
            let mut members = BTreeMap::<u32, Vec<String>>::new();
            seats.iter().for_each(|seat| members.entry(unit(seat)).or_default().push(seat.cpu.to_string()));
            members.into_iter().map(|(unit, cpus)| (unit, cpus.join(","))).collect::<BTreeMap<_, _>>()
        };
        let (cores, sockets, nodes) = (lists(|seat| seat.core), lists(|seat| seat.socket), lists(|seat| seat.node));
        let (second, last) = (lists(|seat| seat.second_cache), lists(|seat| seat.last_cache));
        let mut files = BTreeMap::new();
        let mut put = |path: String, text: &str| files.insert(format!("/sys/devices/system/{path}"), text.to_string());
        put("cpu/online".into(), &lists(|_| 0)[&0]);
        put("node/online".into(), &nodes.keys().map(u32::to_string).collect::<Vec<_>>().join(","));
        for (node, cpus) in &nodes {
            put(format!("node/node{node}/cpulist"), cpus);
        }
        for seat @ Seat { cpu, .. } in seats {
            put(format!("cpu/cpu{cpu}/topology/core_cpus_list"), &cores[&seat.core]);
            put(format!("cpu/cpu{cpu}/topology/package_cpus_list"), &sockets[&seat.socket]);
            let caches = [
                ("1", "Data", &cores[&seat.core]),
                ("1", "Instruction", &cores[&seat.core]),
                ("2", "Unified", &second[&seat.second_cache]),
                ("3", "Unified", &last[&seat.last_cache]),
            ];
            for (index, (level, kind, cpus)) in caches.into_iter().enumerate() {
                for (name, text) in [("level", level), ("type", kind), ("shared_cpu_list", cpus)] {
                    put(format!("cpu/cpu{cpu}/cache/index{index}/{name}"), text);
                }
            }
        }
        Self { cpus: seats.iter().map(|seat| seat.cpu).collect(), files }
    }
}
