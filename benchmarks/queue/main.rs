//! The task queue beside `crossbeam-deque`: `cargo run --release --example queue`. `cargo test` runs oracle.rs.

extern crate alloc;

/// The queue from the library's own source, with the lock and the waiting beneath it.
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../../src"]
mod library {
    pub mod events;
    pub mod hash;
    #[path = "task/queue.rs"]
    pub mod queue;
    pub mod sync;
    pub mod sys;
}

mod settings {
    #[derive(Clone, Copy)]
    pub enum WaitPolicy {
        Adaptive,
        SpinFor(u64),
    }
}

#[cfg(test)]
mod oracle;

use crossbeam_deque::{Stealer, Worker};
use library::{events, hash, queue::Queue, sync, sys};
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Instant;

const TASKS: u64 = 2_000_000;
const ROUNDS: usize = 9;
/// The runtime runs new tasks at once when a queue is this long.
const LONG_QUEUE: usize = 256;

/// A queue's owner. Each push is followed by the fence that the runtime needs before it looks for sleepers.
trait Owner {
    fn push(&self, task: u64);
    fn pop(&self) -> Option<u64>;
    fn length(&self) -> usize;
}

impl Owner for Queue<u64> {
    fn push(&self, task: u64) {
        Queue::push(self, task).expect("there is memory");
        std::sync::atomic::fence(SeqCst);
    }

    fn pop(&self) -> Option<u64> {
        (self.len() != 0).then(|| Queue::pop(self, |_| true))?
    }

    fn length(&self) -> usize {
        self.len() as usize
    }
}

impl Owner for Worker<u64> {
    fn push(&self, task: u64) {
        Worker::push(self, task);
        std::sync::atomic::fence(SeqCst);
    }

    fn pop(&self) -> Option<u64> {
        Worker::pop(self)
    }

    fn length(&self) -> usize {
        self.len()
    }
}

fn run(task: u64) -> u64 {
    (0..20).fold(task, |task, _| black_box(task))
}

/// One thread makes tasks in pairs and runs them itself, as in a tree that nobody steals from.
fn alone(own: &impl Owner) -> u64 {
    let pair = |index| {
        (0..2).for_each(|half| own.push(2 * index + half));
        std::iter::from_fn(|| own.pop()).map(run).sum::<u64>()
    };
    (0..TASKS / 2).map(pair).sum()
}

/// One thread makes every task, and another takes what it can with `take`.
fn with_thief(own: &impl Owner, take: impl Fn() -> Option<u64> + Send) -> u64 {
    let is_over = &AtomicBool::new(false);
    std::thread::scope(|scope| {
        let thief = scope.spawn(move || {
            let attempts = std::iter::from_fn(|| take().map(run).or((!is_over.load(SeqCst)).then_some(0)));
            attempts.chain(std::iter::from_fn(|| take().map(run))).sum::<u64>()
        });
        let mut sum = 0;
        for task in 0..TASKS {
            if own.length() < LONG_QUEUE { own.push(task) } else { sum += run(task) }
        }
        sum += std::iter::from_fn(|| own.pop()).map(run).sum::<u64>();
        is_over.store(true, SeqCst);
        sum + thief.join().expect("the thief ends")
    })
}

fn ours_with_thief() -> u64 {
    let (victim, own) = (Queue::new(), Queue::new());
    with_thief(&victim, || {
        Owner::pop(&own).or_else(|| (victim.len() != 0).then(|| victim.steal(|_| true, Some(&own)))?)
    })
}

fn crossbeams_with_thief() -> u64 {
    let (victim, own) = (Worker::new_lifo(), Worker::new_lifo());
    let stealer: Stealer<u64> = victim.stealer();
    with_thief(&victim, move || own.pop().or_else(|| stealer.steal_batch_and_pop(&own).success()))
}

fn main() {
    type Shape = fn() -> u64;
    let shapes: [(&str, [Shape; 2]); 2] = [
        ("alone", [|| alone(&Queue::new()), || alone(&Worker::new_lifo())]),
        ("with a thief", [ours_with_thief, crossbeams_with_thief]),
    ];
    let time = |shape: Shape| {
        let start = Instant::now();
        assert_eq!(shape(), TASKS * (TASKS - 1) / 2, "a task was lost or repeated");
        start.elapsed().as_nanos() as f64 / TASKS as f64
    };
    println!("{:14} {:>8} {:>10}   ratio (least to most)", "ns a task", "monomp", "crossbeam");
    for (name, pair) in shapes {
        let mut rounds: Vec<[f64; 2]> = (0..ROUNDS).map(|_| pair.map(time)).collect();
        let ratio = |[ours, theirs]: [f64; 2]| ours / theirs;
        rounds.sort_by(|&one, &other| ratio(one).total_cmp(&ratio(other)));
        let ([ours, theirs], least, most) = (rounds[ROUNDS / 2], ratio(rounds[0]), ratio(rounds[ROUNDS - 1]));
        println!("{name:14} {ours:8.1} {theirs:10.1}   {:.2} ({least:.2} to {most:.2})", ours / theirs);
    }
}
