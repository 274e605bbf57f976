//! The one function through which every thread waits.

use super::SleepClock;
use super::awake::{self, Presence};
use super::cpu_sharing::{CpuSharing, SLICE};
use super::policy::{Budget, Duty, Earnings, Limits, Spin, Step};
use super::regular_gaps::{Due, RegularGaps};
use super::turns::{Pace, SharedPace, Turns};
use crate::events::{self, Event, Source, WaitKind};
use crate::settings::WaitPolicy;
use crate::sys::{clock, cpus, pause, thread};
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

/// Relaxed: a tuning value that guards no other data.
static FIXED_BUDGET: AtomicU64 = AtomicU64::new(LEARNT);

pub fn set_policy(policy: WaitPolicy) {
    FIXED_BUDGET.store(if let WaitPolicy::SpinFor(budget) = policy { budget } else { LEARNT }, Relaxed);
}

pub fn policy() -> WaitPolicy {
    Some(FIXED_BUDGET.load(Relaxed))
        .filter(|&budget| budget != LEARNT)
        .map_or(WaitPolicy::Adaptive, WaitPolicy::SpinFor)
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
    duty_over_gaps: Cell<Duty>,
    earnings: Cell<Earnings>,
    gaps: Cell<RegularGaps>,
    is_team_crowded: Cell<bool>,
    /// On a worker: what `has_been_idle` said of its primary. An idle program's gaps are not worth waking early for.
    pub is_primary_idle: Cell<bool>,
    /// For the `sleep` that is passed to `until` between regions: how long it may last, if not until a wake.
    pub alarm: Cell<Option<u64>>,
    /// On a worker.
    pub presence: Cell<Option<Presence>>,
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

    pub fn count_as_worker(&self, id: u32) {
        let presence = Presence::of_new_worker(id);
        presence.wake();
        self.presence.set(Some(presence));
    }

    /// Says whether the thread's team is crowded.
    pub fn set_team_crowded(&self, is_crowded: bool) {
        self.is_team_crowded.set(is_crowded);
        self.asks_first.update(|asks| asks || is_crowded);
    }

    fn fixed_budget(&self) -> Option<u64> {
        if let WaitPolicy::SpinFor(budget) = self.policy() { Some(budget) } else { None }
    }

    fn limits(&self, now: u64) -> Limits {
        Limits {
            fixed: self.fixed_budget(),
            rationed_to: awake::rationed_to(now),
            must_take_turns: self.is_team_crowded.get(),
        }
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
    #[inline(always)]
    pub fn spin_briefly(&self, ready: &impl Fn() -> bool, other_work: impl Fn() -> bool) -> bool {
        let mut looks = if !self.asks_first.get() && !events::are_heard() { BRIEF_LOOKS } else { 0 };
        while !ready() {
            if looks == 0 || other_work() {
                return false;
            }
            if looks == BRIEF_LOOKS {
                // No answer comes sooner, and a look meanwhile would take the line from the thread that is writing it.
                pause::for_a_transfer();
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
        let (limits, earned) = (self.limits(start), change(&self.earnings, |earnings| earnings.begin_wait(start)));
        // Among other callers' teams, much of what looks like work was a wait for a CPU.
        let earned = if kind == WaitKind::Idle && !awake::outnumber_cpus() { earned } else { 0 };
        let (mut spin, mut now) = (Spin::new(start, budget.get(), earned, limits, self.sharing.get()), start);
        if kind == WaitKind::Join && self.duty.get().was_light && self.is_mostly_idle(now) {
            spin.give_up();
        }
        let mut has_slept = false;
        loop {
            match spin.step(now, self.sharing.get()) {
                Step::Pause if look(LOOKS_PER_CLOCK, ready) => break,
                Step::Pause => {
                    let before = core::mem::replace(&mut now, clock::now());
                    if now - before > 4 * SLICE {
                        awake::note_stall(now);
                    }
                }
                Step::Yield if kind == WaitKind::Join && self.is_mostly_idle(now) => spin.give_up(),
                Step::Yield => {
                    now = self.yield_cpu(now);
                    if ready() {
                        break;
                    }
                }
                Step::Sleep => {
                    let is_first_of_gap = !core::mem::replace(&mut has_slept, true) && kind == WaitKind::Idle;
                    let due = is_first_of_gap.then(|| self.due(start, limits)).flatten().filter(|due| now < due.from);
                    self.alarm.set(due.map(|due| due.from - now));
                    self.events.emit(|| Event::Sleep);
                    self.slept.fall_asleep(now);
                    self.presence.get().inspect(|presence| presence.sleep());
                    let over = sleep();
                    self.presence.get().inspect(|presence| presence.wake());
                    let over = over || ready();
                    self.events.emit(|| Event::Wake);
                    let before = core::mem::replace(&mut now, clock::now());
                    self.slept.wake(now);
                    spin.restart(now, self.sharing.get().costs);
                    due.filter(|due| now >= due.from).inspect(|due| spin.extend_to(due.until));
                    change(&self.sharing, |sharing| sharing.slept(before, now));
                    if over {
                        break;
                    }
                }
            }
        }
        let (waited, only_paused) = (now - start, spin.has_only_paused());
        if !self.sharing.get().is_alone() && !limits.must_take_turns {
            change(&self.sharing, |sharing| sharing.held(spin.held(waited), only_paused, now));
            self.took_turn(now);
        }
        change(&self.earnings, |earnings| earnings.end_wait(start, now));
        let lateness = self.lateness.take().min(waited);
        if lateness != 0 {
            change(&self.sharing, |sharing| sharing.costs.woke(lateness));
        }
        if has_slept && kind == WaitKind::Idle {
            change(&self.gaps, |gaps| gaps.learn(waited - lateness));
        }
        let sharing = self.sharing.get();
        change(budget, |budget| budget.learn(waited, lateness, only_paused, sharing.costs));
        // Only a yield can clear a thread's suspicion, and one whose waits are all short makes none.
        let runs_freely = only_paused && !limits.must_take_turns && sharing.has_full_credit(now);
        self.asks_first
            .set(limits.has_company(sharing) && !runs_freely || !budget.get().is_sure(limits, sharing.costs));
    }

    fn due(&self, start: u64, limits: Limits) -> Option<Due> {
        let sharing = self.sharing.get();
        let is_wanted = limits.may_wake_early(sharing) && !self.is_primary_idle.get();
        self.gaps.get().due(start, sharing.costs).filter(|_| is_wanted)
    }

    /// For a primary that has started a region on workers that had slept.
    #[cold]
    pub fn end_gap(&self) {
        change(&self.duty_over_gaps, |duty| duty.is_light(clock::now(), clock::thread_cpu_time));
    }

    /// Whether the thread too has slept through its workers' gaps.
    pub fn has_been_idle(&self) -> bool {
        self.duty_over_gaps.get().was_light
    }

    /// True if this thread has lately run for under 1/16 of the time. Its workers are then still waking, so spinning
    /// at the join would only burn CPU.
    fn is_mostly_idle(&self, now: u64) -> bool {
        let may_choose = self.fixed_budget().is_none() && self.sharing.get().is_alone();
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
            let is_long = self.pace.get().is_long(self.sharing.get().costs.switch());
            change(&self.sharing, |sharing| sharing.has_long_turns = is_long);
            self.has_new_pace.set(is_long || self.turns.get().may_move(now));
        }
    }

    pub fn gains_by_leaving(&self, mate: Pace) -> bool {
        self.pace.get().gains_by_leaving(mate, self.sharing.get().costs.switch())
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
