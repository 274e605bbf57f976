//! Memory that the allocator gives back to the kernel, only to fault it in again.

use super::{Finding, Kind, Subject};
use crate::profile::totals::to_f64;
use crate::terminal::duration;

/// Repeated faults must be this many, and take this share of the run.
const LEAST: (f64, f64) = (10_000.0, 0.05);
/// In nanoseconds. The kernel's time may also have gone in other things, such as reading files.
const DEAREST_FAULT: f64 = 2000.0;
const KEEP_HEAP: &str = "MALLOC_TRIM_THRESHOLD_=1099511627776";
const MAP_NOTHING: &str = "MALLOC_MMAP_MAX_=0";

/// `promised` is what the other advice would already save.
pub fn finding(Subject { pool, recording, .. }: &Subject, promised: f64) -> Option<Finding> {
    // The remedies are glibc's.
    let (run, _) = recording.run().filter(|_| cfg!(all(target_os = "linux", target_env = "gnu")))?;
    let (faults, run_time) = (to_f64(&run.page_faults), pool.elapsed_ns as f64);
    // Each page has to be faulted in once.
    let repeated = faults - to_f64(&run.peak_pages);
    let cost = (to_f64(&run.system_time) * repeated / faults).min(repeated * DEAREST_FAULT);
    if !(repeated >= LEAST.0 && cost >= LEAST.1 * run_time) {
        return None;
    }
    let is_set = |setting: &str| setting.split('=').next().and_then(|name| recording.variable(name)).is_some();
    let remedy = match (is_set(KEEP_HEAP), is_set(MAP_NOTHING)) {
        (false, _) => {
            format!("start it with `monomp run --keep-heap`, and for blocks over 32 MB set {MAP_NOTHING} too")
        }
        (true, false) => format!("set {MAP_NOTHING}, which keeps blocks over 32 MB too"),
        (true, true) => return None,
    };
    // Threads take their faults side by side.
    let saving = (cost / f64::from(pool.largest_team)).min((run_time - promised) / 2.0).max(0.0);
    let text = format!(
        "Memory is given back to the kernel and faulted in again: {repeated} repeated page faults took about {} of \
         CPU. If it comes from malloc, as arrays and tensors do, {remedy}. That could save about {}, and the process \
         then stays at its peak size.",
        duration(cost),
        duration(saving),
    );
    let variables = [KEEP_HEAP, MAP_NOTHING].into_iter().filter(|setting| !is_set(setting)).map(String::from).collect();
    Some(Finding { saving_ns: Some(saving as u64), variables, ..Finding::new(Kind::PageFaults, text) })
}
