//! Where sysfs lists the CPUs that belong together. Each answer is in the kernel's notation, such as `0-3,8`.

pub use super::super::common::machine::{List, Reader};
use alloc::{format, string::String};

const CPUS: &str = "/sys/devices/system/cpu";
const NODES: &str = "/sys/devices/system/node";
const MOST_CACHES: u32 = 16;

pub fn list(read: Reader, which: List) -> Option<String> {
    let siblings = |cpu, name| read(&format!("{CPUS}/cpu{cpu}/topology/{name}_list"));
    match which {
        List::OnlineCpus => read(&format!("{CPUS}/online")),
        List::EfficiencyCpus => read("/sys/devices/cpu_atom/cpus"),
        List::OnlineNodes => read(&format!("{NODES}/online")),
        List::Node(node) => read(&format!("{NODES}/node{node}/cpulist")),
        List::Package(cpu) => siblings(cpu, "package_cpus").or_else(|| siblings(cpu, "core_siblings")),
        List::Die(cpu) => siblings(cpu, "die_cpus"),
        List::Core(cpu) => siblings(cpu, "core_cpus").or_else(|| siblings(cpu, "thread_siblings")),
        List::Cache(cpu, highest) => {
            let file = |index: u32, name: &str| read(&format!("{CPUS}/cpu{cpu}/cache/index{index}/{name}"));
            let levels = (0..MOST_CACHES).map_while(|index| Some((file(index, "level")?.trim().parse().ok()?, index)));
            let holds_data = |index| file(index, "type").is_none_or(|kind| kind.trim() != "Instruction");
            let (_, index): (u32, _) = levels.filter(|&(level, index)| level <= highest && holds_data(index)).max()?;
            file(index, "shared_cpu_list")
        }
    }
}
