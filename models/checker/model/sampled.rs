//! The shuttle engine: seeded random interleavings of many threads. A load sees the newest value.

use super::{Engine, Operation};
use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::sync::mpsc::{Receiver, Sender, channel};
use shuttle::{Config, FailurePersistence, MaxSteps, Runner};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

const STACK_BYTES: usize = 512 << 10;
/// Many times what any model needs, so an execution that gets here is spinning for ever.
const MOST_STEPS: usize = 1_000_000;
const WAITS_PER_INTERRUPT: u32 = 64;
/// The priority changes in one execution, plus one.
const DEPTH: usize = 8;

#[derive(Clone, Copy)]
pub enum Scheduler {
    /// Any thread may run at each step.
    Uniform,
    /// Threads have priorities, which change a few times: some stand still for long, as if preempted.
    Priorities,
}

type Bed = Rc<(Sender<()>, Receiver<()>)>;

thread_local! {
    /// shuttle's `park` returns early whenever it likes, which would hide a lost wake-up.
    static BEDS: RefCell<Vec<Bed>> = RefCell::default();
}

fn bed(thread: usize) -> Bed {
    BEDS.with_borrow_mut(|beds| {
        beds.resize_with(beds.len().max(thread + 1), || channel().into());
        beds[thread].clone()
    })
}

struct Shuttle;

impl Engine for Shuttle {
    fn access(&self, _: usize, operation: Operation) -> u64 {
        shuttle::thread::sleep(Duration::ZERO);
        operation.word.read()
    }

    fn spawn(&self, _: usize, body: Box<dyn FnOnce()>) {
        let body = super::Coroutine(body);
        shuttle::thread::spawn(|| body.run());
    }

    fn block(&self, thread: usize) {
        bed(thread).1.recv().expect("the bed holds its sender");
    }

    fn unblock(&self, thread: usize) {
        bed(thread).0.send(()).expect("the bed holds its receiver");
    }

    fn yield_now(&self, _: usize) {
        shuttle::thread::yield_now();
    }

    fn interrupts(&self) -> bool {
        thread_rng().gen_ratio(1, WAITS_PER_INTERRUPT)
    }
}

/// A number below `limit` that follows from the seed.
pub fn random(limit: u32) -> u32 {
    super::outside(|_, _| thread_rng().gen_range(0..limit))
}

pub fn run(scheduler: Scheduler, seed: u64, executions: usize, body: impl Fn() + Copy + Send + Sync + 'static) {
    let mut config = Config::new();
    config.stack_size = STACK_BYTES;
    config.max_steps = MaxSteps::FailAfter(MOST_STEPS);
    config.failure_persistence = FailurePersistence::None;
    let execute = move || {
        // Dropping a channel of an earlier execution would act on this one's threads.
        std::mem::forget(BEDS.take());
        super::execute(&Shuttle, body);
    };
    match scheduler {
        Scheduler::Uniform => Runner::new(RandomScheduler::new_from_seed(seed, executions), config).run(execute),
        Scheduler::Priorities => Runner::new(PctScheduler::new_from_seed(seed, DEPTH, executions), config).run(execute),
    };
    std::mem::forget(BEDS.take());
}
