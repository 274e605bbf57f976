//! The task queue gives the same tasks in the same order as `crossbeam-deque`, except where a taker refuses one.

use crate::library::queue::{MOST_STOLEN, Queue};
use crossbeam_deque::Worker;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Copy, Debug)]
enum Step {
    Push,
    Pop,
    Steal,
    /// Into the other queue.
    StealHalf,
    /// Every way of taking, by a taker that wants nothing.
    Refuse,
}

fn steps() -> impl Strategy<Value = Vec<(Step, bool)>> {
    use Step::*;
    let step = prop_oneof![12 => Just(Push), 2 => Just(Pop), 2 => Just(Steal), 1 => Just(StealHalf), 1 => Just(Refuse)];
    prop::collection::vec((step, prop::bool::weighted(0.2)), 0..600)
}

/// The oracle's batches have another size, so a theft of half is made of its single thefts.
fn steal_half(victim: &Worker<usize>, own: &Worker<usize>) -> Option<usize> {
    let steal = || victim.stealer().steal().success();
    let first = steal()?;
    let rest: Vec<usize> = std::iter::from_fn(steal).take(MOST_STOLEN.min(victim.len() / 2)).collect();
    rest.into_iter().rev().for_each(|task| own.push(task));
    Some(first)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn two_queues_follow_the_oracle(steps in steps()) {
        let (queues, oracles) = ([Queue::new(), Queue::new()], [Worker::new_lifo(), Worker::new_lifo()]);
        for (task, (step, side)) in steps.into_iter().enumerate() {
            let [(queue, oracle), (other, other_oracle)] =
                [side, !side].map(|side| (&queues[usize::from(side)], &oracles[usize::from(side)]));
            match step {
                Step::Push => {
                    prop_assert!(queue.push(task).is_ok());
                    oracle.push(task);
                }
                Step::Pop => prop_assert_eq!(queue.pop(|_| true), oracle.pop()),
                Step::Steal => prop_assert_eq!(queue.steal(|_| true, None), oracle.stealer().steal().success()),
                Step::StealHalf => prop_assert_eq!(queue.steal(|_| true, Some(other)), steal_half(oracle, other_oracle)),
                Step::Refuse => {
                    let taken = [queue.pop(|_| false), queue.steal(|_| false, Some(other)), queue.search(|_| false)];
                    prop_assert_eq!(taken, [None; 3]);
                }
            }
            prop_assert_eq!([queue.len(), other.len()].map(|length| length as usize), [oracle.len(), other_oracle.len()]);
        }
        for (queue, oracle) in queues.iter().zip(&oracles) {
            let oldest_first = std::iter::from_fn(|| oracle.stealer().steal().success());
            prop_assert!(std::iter::from_fn(|| queue.search(|_| true)).eq(oldest_first));
        }
    }
}
