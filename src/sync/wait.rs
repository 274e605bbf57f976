//! The one function through which every thread waits.

use super::SleepClock;
use super::cpu_sharing::CpuSharing;
use super::policy::{Budget, Duty, Limits, Spin, Step};
use super::turns::{Pace, SharedPace, Turns};
use crate::events::{self, Event, Source, WaitKind};
use crate::settings::WaitPolicy;
use crate::sys::{clock, cpus, thread};
use core::cell::Cell;
use core::hint::{black_box, spin_loop};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Looks before the clock is first read: by `spin_briefly`, and then by `until`. Most waits in a busy team end within
/// these.
const BRIEF_LOOKS: u32 = 96;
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
    Some(FIXED_BUDGET.load(Relaxed))
        .filter(|&budget| budget != LEARNT)
        .map_or(WaitPolicy::Adaptive, WaitPolicy::SpinFor)
}

/// Bounds every learnt budget, for a process whose CPU time is rationed.
pub fn set_ceiling(nanoseconds: u64) {
    CEILING.store(nanoseconds, Relaxed);
}

/// One thread's experience of waiting.
#[derive(Default)]
pub struct Waiter {
    /// Whether a wait must consult the policy before it spins at all.
    asks_first: Cell<bool>,
    /// In place of the process's policy: what the thread, or its team's primary, set with `kmp_set_blocktime`.
    pub own_policy: Cell<Option<WaitPolicy>>,
    sharing: Cell<CpuSharing>,
    between_regions: Cell<Budget>,
    in_regions: Cell<Budget>,
    duty: Cell<Duty>,
    turns: Cell<Turns>,
    pub pace: SharedPace,
    /// Set when there is a new pace to compare with those of team-mates.
    pub has_new_pace: Cell<bool>,
    /// Of the last wake-up, where the `sleep` that is passed to `until` can tell.
    pub lateness: Cell<u64>,
    pub slept: SleepClock,
    pub events: Source,
}

impl Waiter {
    /// For one wait at an internal lock, which is no thread's business in a profile.
    pub fn unheard() -> Self {
        let mut waiter = Self::default();
        waiter.events.is_muted = true;
        waiter
    }

    pub fn policy(&self) -> WaitPolicy {
        self.own_policy.get().unwrap_or_else(policy)
    }

    fn limits(&self) -> Limits {
        let fixed = if let WaitPolicy::SpinFor(budget) = self.policy() { Some(budget) } else { None };
        Limits { fixed, ceiling: CEILING.load(Relaxed) }
    }

    /// Returns once `ready` has said true. `sleep` announces the thread, looks again and sleeps; it returns
    /// whether that look ended the wait.
    pub fn until(&self, kind: WaitKind, mut ready: impl FnMut() -> bool, mut sleep: impl FnMut() -> bool) {
        if ready() {
            return;
        }
        self.events.emit(|| Event::WaitBegin(kind));
        if self.asks_first.get() || !look(QUICK_LOOKS, &mut ready) {
            // Left to itself, the compiler makes a copy of the whole function for each pair of closures.
            self.wait_slowly(kind, black_box(&mut ready as &mut dyn FnMut() -> bool), black_box(&mut sleep as _));
        }
        self.events.emit(|| Event::WaitEnd);
    }

    /// Looks for a moment, with no call and no clock, unless there is `other_work`. Returns whether it was `ready`.
    pub fn spin_briefly(&self, ready: &impl Fn() -> bool, other_work: impl Fn() -> bool) -> bool {
        let mut looks = if !self.asks_first.get() && !events::are_heard() { BRIEF_LOOKS } else { 0 };
        while !ready() {
            if looks == 0 || other_work() {
                return false;
            }
            looks -= 1;
            spin_loop();
        }
        true
    }

    #[inline(never)]
    fn wait_slowly(&self, kind: WaitKind, ready: &mut dyn FnMut() -> bool, sleep: &mut dyn FnMut() -> bool) {
        let budget = if kind == WaitKind::Idle { &self.between_regions } else { &self.in_regions };
        let start = clock::now();
        let (mut spin, mut now) = (Spin::new(start, budget.get(), self.limits(), self.sharing.get()), start);
        if kind == WaitKind::Join && self.duty.get().was_light && self.is_mostly_idle(now) {
            spin.give_up();
        }
        loop {
            match spin.step(now, self.sharing.get()) {
                Step::Pause if look(LOOKS_PER_CLOCK, ready) => break,
                Step::Pause => now = clock::now(),
                Step::Yield if kind == WaitKind::Join && self.is_mostly_idle(now) => spin.give_up(),
                Step::Yield => {
                    now = self.yield_cpu(now);
                    if ready() {
                        break;
                    }
                }
                Step::Sleep => {
                    self.events.emit(|| Event::Sleep);
                    self.slept.fall_asleep(now);
                    let over = sleep() || ready();
                    self.events.emit(|| Event::Wake);
                    let before = core::mem::replace(&mut now, clock::now());
                    self.slept.wake(now);
                    spin.restart(now);
                    change(&self.sharing, |sharing| sharing.slept(before, now));
                    if over {
                        break;
                    }
                }
            }
        }
        let (waited, only_paused) = (now - start, spin.has_only_paused());
        if !self.sharing.get().is_alone() {
            change(&self.sharing, |sharing| sharing.held(spin.held(waited), only_paused, now));
            self.took_turn(now);
        }
        change(budget, |budget| budget.learn(waited, self.lateness.take().min(waited), only_paused));
        self.asks_first.set(!self.sharing.get().is_alone() || !budget.get().is_sure(self.limits()));
    }

    /// True if this thread has lately run for under 1/16 of the time. Its workers are then still waking, so spinning
    /// at the join would only burn CPU.
    fn is_mostly_idle(&self, now: u64) -> bool {
        let may_choose = self.limits().fixed.is_none() && self.sharing.get().is_alone();
        may_choose && change(&self.duty, |duty| duty.is_light(now, clock::thread_cpu_time))
    }

    /// Returns the time afterwards.
    fn yield_cpu(&self, before: u64) -> u64 {
        thread::yield_now();
        let after = clock::now();
        change(&self.sharing, |sharing| sharing.yielded(before, after));
        if self.sharing.get().is_surely_shared() {
            self.events.emit(|| Event::Contended);
        }
        after
    }

    fn took_turn(&self, now: u64) {
        if let Some(turn) = change(&self.turns, |turns| turns.took_one(now, clock::thread_cpu_time)) {
            self.pace.set(Pace { cpu: cpus::current(), turn });
            self.has_new_pace.set(self.turns.get().may_move(now));
        }
    }

    pub fn gains_by_leaving(&self, mate: Pace) -> bool {
        self.pace.get().gains_by_leaving(mate, self.sharing.get().switch_cost())
    }

    pub fn moved(&self) {
        change(&self.turns, |turns| turns.moved(clock::now()));
        self.pace.set(Pace { cpu: cpus::current(), ..Pace::UNKNOWN });
    }
}

fn change<T: Copy, R>(cell: &Cell<T>, edit: impl FnOnce(&mut T) -> R) -> R {
    let mut value = cell.get();
    let result = edit(&mut value);
    cell.set(value);
    result
}

fn look(times: u32, ready: &mut (impl FnMut() -> bool + ?Sized)) -> bool {
    (0..times).any(|_| {
        spin_loop();
        ready()
    })
}
