//! The code that is timed. Each kernel does `count` operations and checks its own result.

use super::abi::{self, Abi, Dependences, Schedule};
use super::case::Case;
use crate::system;
use std::sync::atomic::{AtomicI64, AtomicU8, Ordering::Relaxed};

// Relaxed throughout: the atomics stand for C's plain variables, which the constructs under test put in order.

/// Iterations in a short loop, and the sum of their indices.
const SHORT: i64 = 64;
const SHORT_SUM: i64 = SHORT * (SHORT - 1) / 2;
const TINY_TASK_STEPS: i64 = 100;
const GRID_SIDE: usize = 32;

/// Runs a case. `threads` is already the default team, and nesting is on if the case needs it.
pub fn run<A: Abi>(case: Case, threads: u32, count: i64) {
    match case {
        Case::ParallelOfOne | Case::Parallel => empty_regions::<A>(threads, count),
        Case::Reduction => reductions::<A>(count),
        Case::Barrier => A::parallel(None, move |thread| (0..count).for_each(|_| thread.barrier())),
        Case::Critical => critical_sections::<A>(count),
        Case::DynamicChunk => chunks::<A>(count),
        Case::DynamicLoop => short_loops::<A>(Schedule::Dynamic, count),
        Case::GuidedLoop => short_loops::<A>(Schedule::Guided, count),
        Case::TaskProducer => producer::<A>(count),
        Case::TaskTree => tree::<A>(count),
        Case::TaskWavefront => wavefronts::<A>(count),
        Case::Resize => (0..count).for_each(|turn| empty_regions::<A>(if turn % 2 == 0 { threads } else { 2 }, 1)),
        Case::Nested => (0..count).for_each(|_| A::parallel(None, |_| empty_regions::<A>(2, 1))),
        Case::Busy | Case::Crowded | Case::TwoJobs | Case::BreakEven => {
            // A team of more than 64 would leave threads with nothing to do.
            let iterations = SHORT.max(threads.into());
            for _ in 0..count {
                A::parallel(Some(threads), move |thread| thread.static_loop(iterations, |_| compute(300)));
            }
        }
    }
}

/// One region that shares `steps_each` times `threads` steps evenly.
pub fn shared_work<A: Abi>(threads: u32, steps_each: i64) {
    A::parallel(Some(threads), move |_| compute(steps_each));
}

/// Multiplications that each need the one before: a nanosecond or so a step, and no memory.
#[inline]
pub fn compute(steps: i64) {
    let mut value = 1u64;
    for _ in 0..steps {
        value = value.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1);
        // SAFETY: the assembly is a comment. It only hides the value from the optimiser.
        unsafe { std::arch::asm!("/* {0} */", inout(reg) value, options(nomem, nostack, preserves_flags)) };
    }
}

fn check(got: i64, expected: i64) {
    if got != expected {
        eprintln!("wrong result: {got} instead of {expected}");
        // The runtime's destructors cannot run inside a region.
        system::exit_at_once(1)
    }
}

fn add(variable: &AtomicI64, amount: i64) {
    variable.store(variable.load(Relaxed) + amount, Relaxed);
}

fn empty_regions<A: Abi>(threads: u32, count: i64) {
    let members = AtomicI64::new(0);
    for _ in 0..count {
        A::parallel(Some(threads), |_| {
            if abi::thread_number() == 0 {
                add(&members, abi::team_size());
            }
        });
    }
    check(members.into_inner(), count * i64::from(threads));
}

fn reductions<A: Abi>(count: i64) {
    let total = AtomicI64::new(0);
    for _ in 0..count {
        A::parallel(None, |thread| {
            let mut part = 0;
            thread.static_loop(SHORT, |index| part += index);
            thread.reduce(part, &total);
        });
    }
    check(total.into_inner(), count * SHORT_SUM);
}

fn critical_sections<A: Abi>(count: i64) {
    let entries = AtomicI64::new(0);
    A::parallel(None, |thread| {
        thread.static_loop(count, |_| {
            thread.critical(|| add(&entries, 1));
            compute(20);
        })
    });
    check(entries.into_inner(), count);
}

fn chunks<A: Abi>(count: i64) {
    let total = AtomicI64::new(0);
    A::parallel(None, |thread| {
        let mut part = 0i64;
        thread.dynamic_loop(count, |index| part += index);
        thread.reduce(part, &total);
    });
    check(total.into_inner(), count * (count - 1) / 2);
}

fn short_loops<A: Abi>(schedule: Schedule, count: i64) {
    let total = AtomicI64::new(0);
    A::set_schedule(schedule);
    A::parallel(None, |thread| {
        let mut part = 0;
        (0..count).for_each(|_| thread.runtime_loop(SHORT, |index| part += index));
        thread.reduce(part, &total);
    });
    check(total.into_inner(), count * SHORT_SUM);
}

fn producer<A: Abi>(count: i64) {
    let runs: Vec<AtomicU8> = (0..count).map(|_| AtomicU8::new(0)).collect();
    A::parallel(None, |thread| {
        thread.single(|| {
            for run in &runs {
                let body = move |_| {
                    compute(TINY_TASK_STEPS);
                    run.store(run.load(Relaxed) + 1, Relaxed);
                };
                // SAFETY: `runs` outlives the region.
                unsafe { thread.task(None, body) };
            }
        })
    });
    runs.into_iter().for_each(|run| check(run.into_inner().into(), 1));
}

/// Counts to `leaves` through a lopsided tree of tasks.
fn count_leaves<A: Abi>(thread: A, leaves: i64) -> i64 {
    if leaves < 2 {
        return leaves;
    }
    let smaller = (leaves / 3).max(1);
    let found = [AtomicI64::new(0), AtomicI64::new(0)];
    for (found, share) in found.iter().zip([smaller, leaves - smaller]) {
        // SAFETY: the taskwait below comes before `found` goes.
        unsafe { thread.task(None, move |thread| found.store(count_leaves(thread, share), Relaxed)) };
    }
    thread.taskwait();
    found.iter().map(|found| found.load(Relaxed)).sum()
}

fn tree<A: Abi>(count: i64) {
    let found = AtomicI64::new(0);
    A::parallel(None, |thread| thread.single(|| found.store(count_leaves(thread, count), Relaxed)));
    check(found.into_inner(), count);
}

/// Each cell of a grid takes its depth from the cells above it and to its left.
fn wavefronts<A: Abi>(count: i64) {
    const STRIDE: usize = GRID_SIDE + 1;
    static DEPTHS: [AtomicI64; STRIDE * STRIDE] = [const { AtomicI64::new(0) }; STRIDE * STRIDE];
    let sweep = |thread: A| {
        DEPTHS.iter().for_each(|depth| depth.store(0, Relaxed));
        for cell in (STRIDE..DEPTHS.len()).filter(|cell| cell % STRIDE != 0) {
            let neighbours = move || [&DEPTHS[cell - STRIDE], &DEPTHS[cell - 1]];
            let body = move |_| {
                let [above, left] = neighbours().map(|depth| depth.load(Relaxed));
                compute(TINY_TASK_STEPS);
                DEPTHS[cell].store(above.max(left) + 1, Relaxed);
            };
            // SAFETY: the body borrows only a static.
            unsafe { thread.task(Some(Dependences { inputs: neighbours(), output: &DEPTHS[cell] }), body) };
        }
        thread.taskwait();
        check(DEPTHS[DEPTHS.len() - 1].load(Relaxed), 2 * GRID_SIDE as i64 - 1);
    };
    A::parallel(None, |thread| thread.single(|| (0..count).for_each(|_| sweep(thread))));
}
