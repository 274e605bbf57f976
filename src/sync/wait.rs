//! The one function through which every thread waits.

use super::policy::{Budget, Limits, Neighbours, Spin, Step};
use crate::events::{Event, Source, WaitKind};
use crate::settings::WaitPolicy;
use crate::sys::atomic::spin_loop;
use crate::sys::{clock, thread};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Looks before the clock is first read. Most waits in a busy team end within these.
const QUICK_LOOKS: u32 = 48;
const LOOKS_PER_CLOCK: u32 = 24;
/// Stands for `WaitPolicy::Adaptive`; no real budget is so long.
const LEARNT: u64 = u64::MAX - 1;

// Relaxed throughout: these are tuning values that guard no other data.
static FIXED_BUDGET: AtomicU64 = AtomicU64::new(LEARNT);
static CEILING: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn set_policy(policy: WaitPolicy) {
    FIXED_BUDGET.store(if let WaitPolicy::SpinFor(budget) = policy { budget } else { LEARNT }, Relaxed);
}

pub fn policy() -> WaitPolicy {
    limits().fixed.map_or(WaitPolicy::Adaptive, WaitPolicy::SpinFor)
}

/// Bounds every learnt budget, for a process whose CPU time is rationed.
pub fn set_ceiling(nanoseconds: u64) {
    CEILING.store(nanoseconds, Relaxed);
}

fn limits() -> Limits {
    Limits {
        fixed: Some(FIXED_BUDGET.load(Relaxed)).filter(|&budget| budget != LEARNT),
        ceiling: CEILING.load(Relaxed),
    }
}

/// One thread's experience of waiting.
pub struct Waiter {
    neighbours: Cell<Neighbours>,
    between_regions: Cell<Budget>,
    in_regions: Cell<Budget>,
    pub events: Source,
}

impl Waiter {
    pub fn new() -> Self {
        Self {
            neighbours: Cell::default(),
            between_regions: Cell::new(Budget::new()),
            in_regions: Cell::new(Budget::new()),
            events: Source::new(),
        }
    }

    /// Returns once `ready` has said true. `sleep` announces the thread, looks again and sleeps; it returns
    /// whether that look ended the wait.
    #[inline(always)]
    pub fn until(&self, kind: WaitKind, mut ready: impl FnMut() -> bool, mut sleep: impl FnMut() -> bool) {
        if ready() {
            return;
        }
        self.events.emit(|| Event::WaitBegin(kind));
        if !(self.neighbours.get().are_few() && look(QUICK_LOOKS, &mut ready)) {
            self.linger(kind, &mut ready, &mut sleep);
        }
        self.events.emit(|| Event::WaitEnd);
    }

    #[inline(never)]
    fn linger(&self, kind: WaitKind, ready: &mut dyn FnMut() -> bool, sleep: &mut dyn FnMut() -> bool) {
        let budget = if kind == WaitKind::Idle { &self.between_regions } else { &self.in_regions };
        let start = clock::now();
        let (mut spin, mut now) = (Spin::new(start, budget.get(), limits()), start);
        loop {
            match spin.step(now, self.neighbours.get()) {
                Step::Pause if look(LOOKS_PER_CLOCK, ready) => break,
                Step::Pause => now = clock::now(),
                Step::Yield => {
                    now = self.yield_cpu(now);
                    if ready() {
                        break;
                    }
                }
                Step::Sleep => {
                    self.events.emit(|| Event::Sleep);
                    let over = sleep() || ready();
                    self.events.emit(|| Event::Wake);
                    now = clock::now();
                    spin.restart(now);
                    self.learn(|neighbours| neighbours.slept(now));
                    if over {
                        break;
                    }
                }
            }
        }
        if !self.neighbours.get().are_few() {
            self.learn(|neighbours| neighbours.waited(spin.has_only_paused()));
        }
        let mut learnt = budget.get();
        learnt.learn(now - start);
        budget.set(learnt);
    }

    /// Returns the time afterwards.
    fn yield_cpu(&self, before: u64) -> u64 {
        thread::yield_now();
        let after = clock::now();
        if self.learn(|neighbours| neighbours.yielded(before, after)) {
            self.events.emit(|| Event::Contended);
        }
        after
    }

    fn learn<R>(&self, lesson: impl FnOnce(&mut Neighbours) -> R) -> R {
        let mut neighbours = self.neighbours.get();
        let result = lesson(&mut neighbours);
        self.neighbours.set(neighbours);
        result
    }
}

#[inline(always)]
fn look(times: u32, ready: &mut (impl FnMut() -> bool + ?Sized)) -> bool {
    (0..times).any(|_| {
        spin_loop();
        ready()
    })
}
