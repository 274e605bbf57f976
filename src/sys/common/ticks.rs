//! The rate of the processor's counter.

/// The length of an interval in `ticks`. The first call measures their rate, which takes 20 µs.
#[inline(always)]
pub fn nanoseconds_in(interval: u64, now: fn() -> u64, ticks: fn() -> u64) -> u64 {
    use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
    /// Nanoseconds in 1,024 ticks, or 0. Relaxed: it guards no other data, and any thread's measurement will do.
    static RATE: AtomicU64 = AtomicU64::new(0);

    #[cold]
    fn measure_rate(now: fn() -> u64, ticks: fn() -> u64) -> u64 {
        // Interrupted readings are outvoted. The count of readings is bounded, since a faked clock may stand still.
        let mut rates = [(); 3].map(|()| {
            let (start, first) = (now(), ticks());
            let took = (0..1000).map(|_| now().saturating_sub(start)).find(|&took| took >= 7_000);
            took.map_or(1024 / 3, |took| 1024 * took / ticks().saturating_sub(first).max(1)).clamp(128, 1024)
        });
        rates.sort_unstable();
        RATE.store(rates[1], Relaxed);
        rates[1]
    }
    interval
        .saturating_mul(Some(RATE.load(Relaxed)).filter(|&rate| rate != 0).unwrap_or_else(|| measure_rate(now, ticks)))
        >> 10
}
