//! The kernel's accounts of CPU time and paging. Times are in nanoseconds.

pub use super::super::common::accounts::Paging;
use super::file;
use alloc::{format, vec::Vec};

/// For each CPU, the time that it has spent on no job of this machine, and in total. Zeros where that is not known.
pub fn by_cpu() -> Vec<[u64; 2]> {
    parse_stat(&file::read("/proc/stat").unwrap_or_default())
}

/// The same, summed over these CPUs.
pub fn of_cpus(cpus: &[u32]) -> (u64, u64) {
    super::super::common::accounts::sum(&by_cpu(), cpus)
}

fn parse_stat(text: &str) -> Vec<[u64; 2]> {
    const TICK: u64 = 10_000_000;
    const IDLE_IOWAIT_STEAL: [usize; 3] = [3, 4, 7];
    let mut cpus = Vec::new();
    for (cpu, row) in text.lines().filter_map(|line| line.strip_prefix("cpu")?.split_once(' ')) {
        let Ok(cpu @ ..0x1_0000) = cpu.parse::<u64>() else { continue };
        cpus.resize(cpus.len().max(cpu as usize + 1), [0; 2]);
        let [unused, total] = &mut cpus[cpu as usize];
        for (column, ticks) in row.split_ascii_whitespace().take(8).enumerate() {
            let time = TICK * ticks.parse().unwrap_or(0);
            *unused += if IDLE_IOWAIT_STEAL.contains(&column) { time } else { 0 };
            *total += time;
        }
    }
    cpus
}

/// The time that a thread of this process has spent on a CPU, and ready to run but waiting for one. 0 means the caller.
pub fn of_thread(thread: i32) -> Option<(u64, u64)> {
    let path = if thread == 0 { "/proc/thread-self".into() } else { format!("/proc/self/task/{thread}") };
    let text = file::read(&(path + "/schedstat"))?;
    let mut fields = text.split(' ').map(|field| field.parse().ok());
    Some((fields.next()??, fields.next()??))
}

pub fn paging() -> Paging {
    // SAFETY: the usage is plain data, which `getrusage` fills in, and `sysconf` has no preconditions.
    let (usage, page) = unsafe {
        let mut usage: libc::rusage = core::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        (usage, libc::sysconf(libc::_SC_PAGESIZE) as u64)
    };
    let system_time = usage.ru_stime.tv_sec as u64 * 1_000_000_000 + usage.ru_stime.tv_usec as u64 * 1000;
    Paging { faults: usage.ru_minflt as u64, peak_pages: usage.ru_maxrss as u64 * 1024 / page, system_time }
}

/// The least time that can have passed since the process was created. The kernel counts it in ticks.
pub fn age() -> Option<u64> {
    const TICK: u64 = 10_000_000;
    const START_TIME: usize = 19;
    let started: u64 = file::read("/proc/self/stat")?.rsplit_once(") ")?.1.split(' ').nth(START_TIME)?.parse().ok()?;
    Some(super::clock::since_boot().saturating_sub((started + 1) * TICK))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_cpu_has_its_own_times() {
        let text = "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 1 0 2 30 4 0 0 5 7 0\ncpu2 0 0 0 100 0 0 0 0\nintr 5";
        let expected = [[39, 42], [0, 0], [100, 100]].map(|ticks| ticks.map(|ticks| ticks * 10_000_000));
        assert_eq!(super::parse_stat(text), expected);
    }
}
