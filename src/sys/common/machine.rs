//! The terms in which a back end describes the machine.

use alloc::string::String;

/// Gives the text of a file under /proc or /sys, so that tests can supply a machine.
pub type Reader<'a> = &'a dyn Fn(&str) -> Option<String>;

pub enum List {
    OnlineCpus,
    EfficiencyCpus,
    /// The numbers of the memory nodes, and the CPUs of one.
    OnlineNodes,
    Node(u32),
    /// The CPUs that share a package, a die or a core with this one.
    Package(u32),
    Die(u32),
    Core(u32),
    /// Those that share the CPU's outermost data cache, up to a level.
    Cache(u32, u32),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quota {
    /// Of a CPU, rounded up.
    pub thousandths: u32,
    /// The cgroup that sets it. Empty for a job object.
    pub directory: String,
}
