//! Times one cache line's trip to another CPU and back, the least that anything on two cores can take.

use super::timing;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

#[repr(align(128))]
struct Line(AtomicI64);

const STOP: i64 = -1;

/// Nanoseconds for a round trip between the first CPU and another; `None` with one CPU.
/// Each round has another partner, spread over the machine, so that the spread shows near and far cores.
pub fn measure(allowed: Duration, round: usize, rounds: usize) -> Option<f64> {
    let cpus = core_affinity::get_core_ids()?;
    let (&first, others) = cpus.split_first()?;
    let partner = *others.get(others.len().checked_sub(1)? * round / (rounds - 1).max(1))?;
    // Odd values travel out, and even ones back. Each Release store pairs with the other thread's Acquire load.
    let line = Line(AtomicI64::new(0));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            core_affinity::set_for_current(partner);
            loop {
                match line.0.load(Acquire) {
                    STOP => return,
                    value if value % 2 == 1 => line.0.store(value + 1, Release),
                    _ => {}
                }
            }
        });
        let server = scope.spawn(|| {
            core_affinity::set_for_current(first);
            let mut sent = -1;
            let nanoseconds = timing::per_operation(allowed, |count| {
                for _ in 0..count {
                    sent += 2;
                    line.0.store(sent, Release);
                    // A pause instruction takes as long as the trip does on some processors.
                    #[allow(clippy::missing_spin_loop)]
                    while line.0.load(Acquire) == sent {}
                }
            });
            line.0.store(STOP, Release);
            nanoseconds
        });
        server.join().ok()
    })
}
