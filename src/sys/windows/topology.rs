//! The CPUs that belong together. Each answer is a list in Linux's notation, such as `0,1,8`.

use super::groups;
pub use crate::sys::common::machine::{List, Reader};
use alloc::{boxed::Box, string::String, string::ToString, vec, vec::Vec};
use core::ptr::null_mut;
use core::slice::from_raw_parts;
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use windows_sys::Win32::System::SystemInformation::*;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Package,
    Die,
    /// With its efficiency class, which is highest for the fastest cores.
    Core(u8),
    /// A data cache, with its level.
    Cache(u32),
    Node(u32),
}

struct Unit {
    kind: Kind,
    cpus: Vec<u32>,
}

/// # Safety
/// The system wrote the whole record, which may be longer than its type.
#[allow(non_upper_case_globals, reason = "the system's names")]
unsafe fn decode(record: *const SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX) -> Option<Unit> {
    // SAFETY: the relationship says which member holds. Before Windows 11, a cache or a node has one mask and no count.
    unsafe {
        let about = &raw const (*record).Anonymous;
        let (processor, cache, node) =
            (&raw const (*about).Processor, &raw const (*about).Cache, &raw const (*about).NumaNode);
        let of_processor = |kind| (kind, (&raw const (*processor).GroupMask).cast(), (*processor).GroupCount);
        let (kind, masks, count): (_, *const GROUP_AFFINITY, _) = match (*record).Relationship {
            RelationProcessorPackage => of_processor(Kind::Package),
            RelationProcessorDie => of_processor(Kind::Die),
            RelationProcessorCore => of_processor(Kind::Core((*processor).EfficiencyClass)),
            RelationCache if (*cache).Type != CacheInstruction => {
                (Kind::Cache((*cache).Level.into()), (&raw const (*cache).Anonymous).cast(), (*cache).GroupCount)
            }
            RelationNumaNode => {
                (Kind::Node((*node).NodeNumber), (&raw const (*node).Anonymous).cast(), (*node).GroupCount)
            }
            _ => return None,
        };
        Some(Unit { kind, cpus: groups::numbers(from_raw_parts(masks, count.max(1).into())) })
    }
}

fn read() -> Vec<Unit> {
    let (mut size, mut offset, mut units) = (0, 0, Vec::new());
    // SAFETY: the first call only says how much room the second needs. Each record starts with its own size.
    unsafe {
        GetLogicalProcessorInformationEx(RelationAll, null_mut(), &mut size);
        let mut words = vec![0u64; size.div_ceil(8) as usize];
        let first = words.as_mut_ptr().cast::<SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX>();
        let is_read = GetLogicalProcessorInformationEx(RelationAll, first, &mut size) != 0;
        while is_read && offset < size {
            let record = first.byte_add(offset as usize);
            units.extend(decode(record));
            offset += (*record).Size;
        }
    }
    units
}

/// Read once. Threads that race may each leave a copy.
fn units() -> &'static [Unit] {
    static KNOWN: AtomicPtr<Vec<Unit>> = AtomicPtr::new(null_mut());
    if KNOWN.load(SeqCst).is_null() {
        KNOWN.store(Box::into_raw(Box::new(read())), SeqCst);
    }
    // SAFETY: what is stored there is never freed.
    unsafe { &*KNOWN.load(SeqCst) }
}

/// The CPUs of the cores whose efficiency class passes, ascending.
fn cores(passes: impl Fn(u8) -> bool) -> Vec<u32> {
    let chosen = units().iter().filter(|unit| matches!(unit.kind, Kind::Core(class) if passes(class)));
    let mut cpus: Vec<u32> = chosen.flat_map(|unit| unit.cpus.clone()).collect();
    cpus.sort_unstable();
    cpus
}

pub(super) fn online() -> Vec<u32> {
    cores(|_| true)
}

/// Each memory node's number and CPUs.
pub(super) fn nodes() -> Vec<(u32, &'static [u32])> {
    let node =
        |unit: &'static Unit| if let Kind::Node(number) = unit.kind { Some((number, &*unit.cpus)) } else { None };
    units().iter().filter_map(node).collect()
}

pub fn list(_: Reader, which: List) -> Option<String> {
    // The CPU's unit that ranks highest, of those that have a rank.
    let around = |cpu, rank: &dyn Fn(Kind) -> Option<u32>| {
        let ranked = units().iter().filter_map(|unit| Some((rank(unit.kind)?, &unit.cpus)));
        Some(ranked.filter(|(_, cpus)| cpus.contains(&cpu)).max()?.1.clone())
    };
    let numbers = match which {
        List::OnlineCpus => online(),
        List::EfficiencyCpus => {
            let class = |unit: &Unit| if let Kind::Core(class) = unit.kind { Some(class) } else { None };
            let fastest = units().iter().filter_map(class).max()?;
            cores(|class| class < fastest)
        }
        List::OnlineNodes => nodes().into_iter().map(|(number, _)| number).collect(),
        List::Node(node) => nodes().into_iter().filter(|it| it.0 == node).flat_map(|it| it.1.to_vec()).collect(),
        List::Package(cpu) => around(cpu, &|kind| (kind == Kind::Package).then_some(0))?,
        List::Die(cpu) => around(cpu, &|kind| (kind == Kind::Die).then_some(0))?,
        List::Core(cpu) => around(cpu, &|kind| matches!(kind, Kind::Core(_)).then_some(0))?,
        List::Cache(cpu, highest) => around(cpu, &|kind| match kind {
            Kind::Cache(level) if level <= highest => Some(level),
            _ => None,
        })?,
    };
    Some(numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
}
