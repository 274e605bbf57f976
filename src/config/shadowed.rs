//! Sees through a libgomp that is loaded but does no work: its constructor still pins the main thread.

use crate::places::Machine;
use crate::settings::Reading;
use crate::sys::{cpus, file, modules};
use alloc::vec::Vec;

/// The mask at load, if `now` is what libgomp would have made of it. Any other change is the application's.
pub fn mask_before_pinning(reading: &Reading, now: &[u32]) -> Option<Vec<u32>> {
    ["OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"].iter().find(|name| reading.sets(name))?;
    let at_load = cpus::at_load();
    if at_load.len() <= now.len() {
        return None;
    }
    // libgomp reads none of the KMP_* variables.
    let seen: Vec<_> = reading.environment.iter().copied().filter(|entry| !entry.name.starts_with(b"KMP_")).collect();
    let machine = Machine::survey(&file::read, &at_load, &Reading::new(Default::default(), &seen).settings.affinity);
    let first = machine.places.cpus(0)?;
    (now.iter().all(|cpu| first.contains(cpu)) && has_real_libgomp()).then_some(at_load)
}

/// Names say nothing: libgomp goes by many, and so do other copies of this library, which export LLVM's ABI too.
fn has_real_libgomp() -> bool {
    let is_libgomp = |module: &modules::Module| {
        module.address_of(b"GOMP_parallel_start").is_some() && module.address_of(b"__kmpc_fork_call").is_none()
    };
    modules::find(|module| is_libgomp(module).then_some(())).is_some()
}
