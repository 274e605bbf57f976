//! Sums of the system's accounts.

/// Each CPU's two times, summed over some of them.
pub fn sum(all: &[[u64; 2]], cpus: &[u32]) -> (u64, u64) {
    cpus.iter().filter_map(|&cpu| all.get(cpu as usize)).fold((0, 0), |sum, times| (sum.0 + times[0], sum.1 + times[1]))
}

/// What paging has cost the process so far.
#[derive(Clone, Copy, Default)]
pub struct Paging {
    /// Those that needed no disk.
    pub faults: u64,
    /// The most pages that were resident at once.
    pub peak_pages: u64,
    /// All of its threads' time in the kernel, whatever for.
    pub system_time: u64,
}
