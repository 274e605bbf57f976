//! The kernel's accounts of CPU time, in nanoseconds.

use super::file;

/// The time that these CPUs, in ascending order, have spent on no job of this machine, and in total.
pub fn of_cpus(cpus: &[u32]) -> (u64, u64) {
    const TICK: u64 = 10_000_000;
    let (unused, total) = file::read("/proc/stat").map_or((0, 0), |text| parse_stat(&text, cpus));
    (unused * TICK, total * TICK)
}

fn parse_stat(text: &str, cpus: &[u32]) -> (u64, u64) {
    const IDLE_IOWAIT_STEAL: [usize; 3] = [3, 4, 7];
    let rows = text.lines().filter_map(|line| line.strip_prefix("cpu")?.split_once(' '));
    let ours = rows.filter(|(cpu, _)| cpu.parse().is_ok_and(|cpu| cpus.binary_search(&cpu).is_ok()));
    let fields = ours.flat_map(|(_, row)| row.split_ascii_whitespace().take(8).enumerate());
    fields.fold((0, 0), |(unused, total), (column, ticks)| {
        let ticks = ticks.parse().unwrap_or(0);
        (unused + if IDLE_IOWAIT_STEAL.contains(&column) { ticks } else { 0 }, total + ticks)
    })
}

/// The time that the calling thread has spent on a CPU, and ready to run but waiting for one.
pub fn of_thread() -> Option<(u64, u64)> {
    let text = file::read("/proc/thread-self/schedstat")?;
    let mut fields = text.split(' ').map(|field| field.parse().ok());
    Some((fields.next()??, fields.next()??))
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_only_the_cpus_in_the_mask() {
        let text = "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 1 0 2 30 4 0 0 5 7 0\ncpu1 1 1 1 1 1 1 1 1\ncpu12 0 0 0 100 0 0 0 0\nintr 5";
        assert_eq!(super::parse_stat(text, &[0, 12]), (139, 142));
    }
}
