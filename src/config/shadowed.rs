//! Sees through a libgomp that is loaded but does no work: its constructor still pins the main thread.

use crate::places::Machine;
use crate::settings::Reading;
use crate::sys::{cpus, file};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

static MASK_AT_LOAD: [AtomicU64; cpus::KERNEL_WORDS] = [const { AtomicU64::new(0) }; cpus::KERNEL_WORDS];

pub fn record_mask() {
    let mut words = [0; cpus::KERNEL_WORDS];
    if cpus::read_mask(&mut words) {
        for (slot, word) in MASK_AT_LOAD.iter().zip(words).filter(|&(_, word)| word != 0) {
            slot.store(word, SeqCst);
        }
    }
}

/// The mask at load, if `now` is what libgomp would have made of it. Any other change is the application's.
pub fn mask_before_pinning(reading: &Reading, now: &[u32]) -> Option<Vec<u32>> {
    ["OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"].iter().find(|name| reading.sets(name))?;
    let at_load = Vec::from_iter(cpus::numbers(&MASK_AT_LOAD.each_ref().map(|word| word.load(SeqCst))));
    if at_load.len() <= now.len() {
        return None;
    }
    // libgomp reads none of the KMP_* variables.
    let seen: Vec<_> = reading.environment.iter().copied().filter(|entry| !entry.name.starts_with(b"KMP_")).collect();
    let machine = Machine::survey(&file::read, &at_load, &Reading::new(Default::default(), &seen).settings.affinity);
    let first = machine.places.cpus(0)?;
    (now.iter().all(|cpu| first.contains(cpu)) && has_real_libgomp()?).then_some(at_load)
}

/// Asks the kernel, since a forked child may have inherited the loader's lock from a thread that is gone.
fn has_real_libgomp() -> Option<bool> {
    let maps = file::read("/proc/self/maps")?;
    let files = maps.lines().filter_map(|line| {
        let (start, end) = line.split_once(' ')?.0.split_once('-')?;
        let addresses = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        Some((addresses, &line[line.find('/')?..]))
    });
    let here = (record_mask as *const ()).addr();
    let (_, own) = files.clone().find(|(addresses, _)| addresses.contains(&here))?;
    let mut names = files.filter(|&(_, path)| path != own).filter_map(|(_, path)| path.rsplit('/').next());
    Some(names.any(|name| name.starts_with("libgomp") && !name.contains("monomp")))
}
