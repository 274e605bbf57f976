//! The counting engine: a machine with a core for each thread, on which only moving a cache line takes time.
//!
//! A transfer takes one tick. A thread waits for one transfer at a time, and a line serves one at a time, readers
//! too. So the ticks that something takes are the transfers on its critical path, queueing included.

use super::{Engine, Operation, Plain};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const LINE: usize = 64;
const STACK_BYTES: usize = 256 << 10;
/// Ticks from a wake until the thread runs.
const WAKE_UP: u64 = 200;
/// Long enough for all other threads to go as far as they can.
const AGE: u64 = 1_000_000;
/// After this many pauses in which its cache stayed the same, a thread that never sleeps is left alone until it changes.
const DOZE: u32 = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub ticks: u64,
    pub transfers: u64,
    /// The most threads that wrote any one line.
    pub writers: usize,
    pub system_calls: u64,
    /// The most wakes that any one thread made. A call that wakes several counts for each.
    pub wakes: usize,
}

#[derive(Default)]
struct Line {
    holders: FxHashSet<usize>,
    busy_until: u64,
}

/// A tick, and whether it is that tick's second half, when spinning threads look again.
type Time = (u64, bool);

#[derive(Default)]
struct Tally {
    began: u64,
    counts: Counts,
    writers: FxHashMap<usize, FxHashSet<usize>>,
    wakes: FxHashMap<usize, usize>,
}

#[derive(Default)]
struct Machine {
    spins_for_ever: bool,
    doze: u32,
    now: Time,
    agenda: BinaryHeap<Reverse<(Time, usize)>>,
    coroutines: FxHashMap<usize, Coroutine<(), (), ()>>,
    yielders: FxHashMap<usize, *const Yielder<(), ()>>,
    lines: FxHashMap<usize, Line>,
    quiet_pauses: FxHashMap<usize, u32>,
    tally: Tally,
}

thread_local! {
    static MACHINE: RefCell<Machine> = RefCell::default();
}

fn machine<R>(action: impl FnOnce(&mut Machine) -> R) -> R {
    MACHINE.with_borrow_mut(action)
}

fn schedule(thread: usize, when: impl FnOnce(Time) -> Time) {
    machine(|machine| machine.agenda.push(Reverse((when(machine.now), thread))));
}

fn rest(thread: usize, until: impl FnOnce(Time) -> Time) {
    schedule(thread, until);
    Counter.block(thread);
}

fn fetch(thread: usize, number: usize, writes: bool) {
    let arrival = machine(|machine| {
        if writes {
            machine.tally.writers.entry(number).or_default().insert(thread);
        }
        let line = machine.lines.entry(number).or_default();
        if line.holders.contains(&thread) && (!writes || line.holders.len() == 1) {
            return None;
        }
        machine.tally.counts.transfers += 1;
        line.busy_until = line.busy_until.max(machine.now.0) + 1;
        Some(line.busy_until)
    });
    if let Some(arrival) = arrival {
        rest(thread, |_| (arrival, false));
        machine(|machine| {
            let holders = &mut machine.lines.entry(number).or_default().holders;
            machine.quiet_pauses.remove(&thread);
            for loser in holders.extract_if(|_| writes) {
                if machine.quiet_pauses.remove(&loser) == Some(machine.doze) {
                    machine.agenda.push(Reverse(((arrival, true), loser)));
                }
            }
            holders.insert(thread);
        });
    }
}

struct Counter;

impl Engine for Counter {
    fn searches(&self) -> bool {
        false
    }

    fn access(&self, thread: usize, operation: Operation) -> u64 {
        fetch(thread, operation.word.address / LINE, !operation.change.only_reads());
        operation.word.read()
    }

    /// A borrow counts as a read of its first line: the flag or lock that guards the value is what gets written.
    fn touch(&self, thread: usize, address: usize, size: usize, how: Plain) {
        let last = if how == Plain::Borrow { address } else { address + size - 1 };
        (address / LINE..=last / LINE).for_each(|line| fetch(thread, line, how == Plain::Write));
    }

    fn spawn(&self, thread: usize, body: Box<dyn FnOnce()>) {
        let stack = DefaultStack::new(STACK_BYTES).expect("no memory for a stack");
        let coroutine = Coroutine::with_stack(stack, move |yielder: &Yielder<(), ()>, ()| {
            machine(|machine| machine.yielders.insert(thread, yielder));
            body();
        });
        machine(|machine| machine.coroutines.insert(thread, coroutine));
        schedule(thread, |now| now);
    }

    fn block(&self, thread: usize) {
        // SAFETY: this is the running coroutine's own yielder.
        unsafe { &*machine(|machine| machine.yielders[&thread]) }.suspend(());
    }

    fn unblock(&self, thread: usize) {
        schedule(thread, |(tick, _)| (tick + WAKE_UP, false));
    }

    fn pause(&self, thread: usize) {
        let pauses = machine(|machine| {
            let count = machine.quiet_pauses.entry(thread).or_default();
            *count += u32::from(machine.spins_for_ever);
            *count
        });
        if pauses == machine(|machine| machine.doze) {
            self.block(thread)
        } else {
            rest(thread, |(tick, late)| (tick + u64::from(late), true))
        }
    }

    fn yield_now(&self, thread: usize) {
        self.pause(thread);
    }

    fn system_call(&self, thread: usize, wakes: usize) {
        machine(|machine| {
            machine.quiet_pauses.remove(&thread);
            machine.tally.counts.system_calls += 1;
            *machine.tally.wakes.entry(thread).or_default() += wakes;
        });
    }
}

/// Waits until every other thread is asleep. They must not spin for ever.
pub fn let_others_sleep() {
    super::outside(|_, thread| rest(thread, |(tick, _)| (tick + AGE, false)));
}

/// Counts what all threads do while this one runs `part`.
pub fn count(part: impl FnOnce()) -> Counts {
    super::outside(|_, _| machine(|machine| machine.tally = Tally { began: machine.now.0, ..Tally::default() }));
    part();
    machine(|Machine { now, tally, .. }| Counts {
        ticks: now.0 - tally.began,
        writers: tally.writers.values().map(FxHashSet::len).max().unwrap_or(0),
        wakes: tally.wakes.values().copied().max().unwrap_or(0),
        ..tally.counts
    })
}

/// Runs the body once. The clock stands still, so threads spin for ever unless their policy is passive.
pub fn run<R: Copy + 'static>(spins_for_ever: bool, body: impl FnOnce() -> R + 'static) -> R {
    let (sender, result) = std::sync::mpsc::channel();
    MACHINE.set(Machine { spins_for_ever, doze: DOZE, ..Machine::default() });
    let first = move || {
        let mut outcome = None;
        super::execute(&Counter, || outcome = Some(body()));
        sender.send(outcome).expect("the receiver outlives the coroutines");
    };
    Counter.spawn(0, Box::new(first));
    while let Some(Reverse((time, thread))) = machine(|machine| machine.agenda.pop()) {
        machine(|machine| machine.now = time);
        let mut coroutine = machine(|machine| machine.coroutines.remove(&thread)).expect("only live threads are due");
        if let CoroutineResult::Yield(()) = coroutine.resume(()) {
            machine(|machine| machine.coroutines.insert(thread, coroutine));
        }
    }
    result.try_recv().ok().flatten().expect("deadlock: every thread is waiting")
}

/// For a body whose spinning threads do something new after this many pauses. It comes before any other thread starts.
pub fn spin_for_at_least(pauses: u32) {
    machine(|machine| machine.doze = DOZE + pauses);
}

/// Stands for computing that takes as long as this many transfers.
pub fn work(transfers: u64) {
    super::outside(|_, thread| rest(thread, |(tick, _)| (tick + transfers, false)));
}

/// The time that tasks are judged by, at 50 ns a transfer. It stands still under the other engines.
pub fn nanoseconds() -> u64 {
    50 * machine(|machine| machine.now.0)
}
