//! loom's models: one protocol each, on two to four threads that sleep as soon as they have to wait.

use crate::lock::{Holder, OmpNestLock};
use crate::omp::{self, all_are, increment, shared, variable, variables};
use crate::runner::{Fault::*, Model, PASSIVE, setting};
use crate::schedule::{Method, Space};
use crate::sync::tree::{Arrival, Node, Signals, TreeView};
use crate::sync::{EventCount, Mutex, Parker, Sleep, wait::Waiter};
use crate::task::Access;
use crate::workshare::SlotChain;
use checker::model::exhaustive::{self, Bounds, unexplored};
use checker::model::kernel::{self, Gate};
use core::sync::atomic::{AtomicU32, Ordering::*, fence};

fn model(name: &str, preemptions: usize, words: usize, body: fn()) -> Model {
    bounded(name, Bounds { preemptions, words, orders_loads: false }, body)
}

/// For protocols in which a thread loads a word and then stores to it.
fn finer_model(name: &str, preemptions: usize, words: usize, body: fn()) -> Model {
    bounded(name, Bounds { preemptions, words, orders_loads: true }, body)
}

fn bounded(name: &str, bounds: Bounds, body: fn()) -> Model {
    Model::new(format!("loom::{name}"), &[PASSIVE], move || {
        let preemptions = bounds.preemptions + setting("MODELS_PREEMPTIONS", 0) as usize;
        exhaustive::run(Bounds { preemptions, ..bounds }, body);
        println!("{} executions", checker::model::executions());
    })
}

pub fn models() -> Vec<Model> {
    const TREE: &str = "sync/tree.rs";
    const FENCE: &str = "fence(";
    vec![
        model("fork_and_join", 3, 88, || regions(2, 2))
            .needs(Race, ["sync/mailbox.rs", "post", "Release"])
            .needs(Race, ["sync/mailbox.rs", "count", "Acquire"])
            .needs(Deadlock, [TREE, "fork", FENCE])
            .needs(Deadlock, [TREE, "join", FENCE]),
        model("fork_and_join_of_three", 2, 128, || regions(3, 1)),
        model("join_of_two_levels", 1, 24, join).needs(Race, [TREE, "reached", "Acquire"]),
        model("barrier_of_two", 3, 16, || barriers(2, 3, 2)).needs(Deadlock, [TREE, "arrive", FENCE]),
        model("barrier_of_three", 2, 16, || barriers(3, 3, 1)).needs(Race, [TREE, "arrive", "Release"]),
        model("barrier_of_two_levels", 2, 24, || barriers(3, 1, 1))
            .needs(Race, [TREE, "barrier_of_levels", "released.store"])
            .needs(Deadlock, [TREE, "barrier_of_levels", FENCE]),
        model("barrier_of_four", 1, 24, || barriers(4, 1, 1)),
        finer_model("lock", 3, 12, lock)
            .needs(Race, ["sync/raw_lock.rs", "release", "Release"])
            .needs(Race, ["sync/raw_lock.rs", "try_acquire_as", "Acquire"])
            .needs(Race, ["sync/raw_lock.rs", "take_when", "Acquire"]),
        finer_model("parker", 3, 8, parker).needs(Deadlock, ["sync/parker.rs", "park", FENCE]),
        finer_model("event_count", 2, 16, event_count)
            .needs(Deadlock, ["sync/event_count.rs", "notify", FENCE])
            .needs(Deadlock, ["sync/event_count.rs", "until", FENCE]),
        finer_model("task_wakes_a_sleeper", 2, 96, task_wakes_a_sleeper)
            .needs(Deadlock, ["task/team_queues.rs", "notify_task", FENCE]),
        model("task_queue", 2, 96, task_queue)
            .needs(Race, ["sync/raw_lock.rs", "release", "Release"])
            .needs(Race, ["task/finish.rs", "complete", "children_done"]),
        model("task_dependence", 2, 96, task_dependence),
        model("slot_chain", 2, 400, slot_chain)
            .needs(StaleValue, ["workshare/slots.rs", "follow", "Acquire"])
            .needs(StaleValue, ["workshare/slots.rs", "change_block", "compare_exchange"]),
        model("doacross", 2, 240, doacross)
            .needs(Race, ["workshare/grid.rs", "post", "fetch_or"])
            .needs(Race, ["workshare/grid.rs", "is_posted", "Acquire"]),
        model("copyprivate", 2, 240, copyprivate).needs(Race, ["construct/single.rs", "publish", "published.store"]),
        model("scratch", 2, 240, scratch),
        finer_model("nestable_lock", 2, 96, nestable_lock).needs(Race, ["sync/raw_lock.rs", "release", "Release"]),
    ]
}

/// Runs the body on that many threads, the caller as number 0.
fn threads(count: u32, body: impl Fn(u32) + Copy + 'static) {
    let others: Vec<_> = (1..count).map(|number| kernel::spawn(move || body(number))).collect();
    body(0);
    unexplored(|| others.iter().for_each(|ended| ended.pass()));
}

/// Runs the body once a team of that size exists. Its workers are somewhere between their join and their sleep.
fn with_team(size: u32, body: impl FnOnce()) {
    unexplored(|| omp::parallel(size, |_| {}));
    body();
    unexplored(omp::end_workers);
}

/// Each thread sees what came before the region, and the primary sees what each did in it.
fn regions(size: u32, count: u32) {
    let (input, outputs) = (variable(), variables(size));
    with_team(size, || {
        for region in 1..=count {
            input.set(region);
            omp::parallel(size, |member| outputs[member.number() as usize].set(input.get()));
            all_are(outputs, region);
        }
    });
}

/// A bare team, because the library's own have a second level only from nine threads on.
#[derive(Clone, Copy)]
struct TeamView {
    team: &'static [(Signals, Parker, Arrival)],
    number: u32,
}

impl TeamView {
    fn each(size: u32, body: impl Fn(Self) + Copy + 'static) {
        let team = &*Box::leak((0..size).map(|_| Default::default()).collect::<Box<[_]>>());
        threads(size, move |number| body(Self { team, number }));
    }
}

impl TreeView for TeamView {
    fn signals(&self, number: u32) -> &Signals {
        &self.team[number as usize].0
    }

    fn arrival(&self, number: u32) -> &Arrival {
        &self.team[number as usize].2
    }

    fn wake(&self, number: u32) {
        self.team[number as usize].1.wake();
    }

    fn spin(&self, ready: impl Fn() -> bool) -> bool {
        ready()
    }

    fn wait(&self, ready: &dyn Fn() -> bool) -> bool {
        while !ready() && !self.team[self.number as usize].1.park(Sleep::MIN, None, ready) {}
        true
    }
}

/// Thread 3 joins 2, and 1 and 2 join 0.
fn join() {
    let outputs = variables(4);
    TeamView::each(4, |view| {
        increment(&outputs[view.number as usize]);
        assert!(Node::new(view.number, 4, 1).join(&view, 1, 7));
        if view.number == 0 {
            all_are(outputs, 1);
        }
    });
}

/// After a barrier, each thread sees what all did before it.
fn barriers(size: u32, radix_bits: u32, count: u32) {
    let rows = variables(size * count);
    TeamView::each(size, move |view| {
        for (phase, row) in (1..).zip(rows.chunks(size as usize)) {
            increment(&row[view.number as usize]);
            assert!(Node::new(view.number, size, radix_bits).barrier(&view, phase, |_| {}));
            all_are(row, 1);
        }
    });
}

/// With two asleep on it, the first to wake must wake the second.
fn lock() {
    let total = shared(Mutex::new(0));
    threads(3, |_| total.with(|total| *total += 1));
    assert_eq!(total.with(|total| *total), 3);
}

/// The first wake may come late, when the thread is asleep for the second time.
fn parker() {
    let (parker, step) = (shared(Parker::default()), shared(AtomicU32::new(0)));
    threads(2, |number| {
        for goal in 1..=2 {
            // Relaxed, both: the fences alone must do.
            if number == 0 {
                while !parker.park(Sleep::MIN, None, || step.load(Relaxed) >= goal) {}
            } else {
                step.store(goal, Relaxed);
                fence(SeqCst);
                parker.wake();
            }
        }
    });
}

/// Threads take turns from the last to the first, each asleep under a key of its own.
fn event_count() {
    let (event_count, turn, total) = (shared(EventCount::new(3)), shared(AtomicU32::new(0)), variable());
    threads(3, |number| {
        let own = 2 - number;
        // Acquire: pairs with the Release below.
        event_count.until(&Waiter::default(), own.into(), || turn.load(Acquire) == own);
        assert_eq!(total.replace(own + 1), own);
        turn.store(own + 1, Release);
        event_count.notify((own + 1).into());
    });
}

/// The task's creator cannot run it, so only the hint that someone sleeps gets it run. The first task opens the
/// queues and may leave the hint down for the second.
fn task_wakes_a_sleeper() {
    let gates = shared(<[Gate; 2]>::default());
    with_team(2, || {
        omp::parallel(2, |member| {
            for ran in gates.iter().filter(|_| member.number() == 0) {
                omp::task(|| ran.open());
                ran.pass();
            }
        });
    });
}

/// The owner and a thief meet at one queue. Each task runs once, after its creation and before the wait ends.
fn task_queue() {
    let runs = variables(2);
    with_team(2, || {
        omp::parallel(2, |member| {
            if member.number() == 0 {
                for run in runs {
                    run.set(1);
                    omp::task(|| increment(run));
                }
                omp::taskwait();
                all_are(runs, 2);
            }
        });
    });
}

/// The first task may end before, while or after the second is linked to it.
fn task_dependence() {
    let value = variable();
    with_team(2, || {
        omp::parallel(2, |member| {
            if member.number() == 0 {
                (0..2).for_each(|n| {
                    omp::task_after(&[(Access::Out, value)], move || assert_eq!(value.replace(n + 1), n))
                });
            }
        });
        assert_eq!(value.get(), 2);
    });
}

/// Two threads go far enough along the chain for a block to be used again, and draw a ticket in the slots at the
/// edges of blocks. They must get the same slots, and find them zeroed.
fn slot_chain() {
    const BLOCK: u32 = 16;
    const DRAWS: [u32; 3] = [0, BLOCK, 2 * BLOCK];
    let (chain, winners) = (shared(SlotChain::new(2)), variables(2 * DRAWS.len() as u32));
    threads(2, |number| {
        let mut cursor = Default::default();
        for construct in 0..=2 * BLOCK {
            let slot = chain.advance(&mut cursor, [number, 2]);
            if let Some(draw) = DRAWS.iter().position(|&at| at == construct) {
                // Relaxed, as a loop's draws are.
                assert!(slot.counter(0).load(Relaxed) < 2, "a stale value from before the wipe");
                let ticket = slot.counter(0).fetch_add(1, Relaxed) as usize;
                assert!(ticket < 2, "a slot was not zeroed");
                assert_eq!(winners[2 * draw + ticket].replace(1), 0, "thread {number} drew a ticket that was taken");
            }
        }
    });
    all_are(winners, 1);
}

/// Each iteration waits for the one before it, which the other thread runs.
fn doacross() {
    let value = variable();
    with_team(2, || {
        omp::parallel(2, |member| {
            member.begin_doacross([Space::counting_to(3)].into_iter(), false);
            omp::for_each(Method::Static, false, 3, |iteration| {
                member.await_iteration(|_| iteration as i64 - 1);
                assert_eq!(value.replace(iteration as u32 + 1), iteration as u32);
                member.post_iteration(|_| iteration as i64);
                true
            });
        });
        assert_eq!(value.get(), 3);
    });
}

/// One thread wins, and the other sees what the winner wrote.
fn copyprivate() {
    let (own, winners) = (variables(2), variable());
    with_team(2, || {
        omp::parallel(2, |member| {
            let mine = &own[member.number() as usize];
            match member.begin_single_copy() {
                // SAFETY: the winner passes one of the variables.
                Some(source) => mine.set(unsafe { source.cast::<core::cell::Cell<u32>>().as_ref() }.get()),
                None => {
                    increment(winners);
                    mine.set(7);
                    member.end_single_copy(mine.as_ptr().cast());
                }
            }
        });
        assert_eq!(winners.get(), 1);
        all_are(own, 7);
    });
}

/// Both threads get the same zeroed memory, which lasts until the second has let go of it.
fn scratch() {
    let tickets = variables(2);
    with_team(2, || {
        omp::parallel(2, |member| {
            let scratch = member.share_memory(size_of::<AtomicU32>(), 1);
            // SAFETY: the memory has that size, and this thread holds it.
            increment(&tickets[unsafe { &*scratch.memory().cast::<AtomicU32>() }.fetch_add(1, SeqCst) as usize]);
        });
        all_are(tickets, 1);
    });
}

/// The lock stays with its holder until the outermost unset.
fn nestable_lock() {
    let (lock, total) = (shared(OmpNestLock::default()), variable());
    with_team(2, || {
        omp::parallel(2, |member| {
            lock.set(Holder::Task, member.thread);
            assert_eq!(lock.test(Holder::Task, member.thread), 2);
            lock.unset();
            increment(total);
            lock.unset();
        });
        assert_eq!(total.get(), 2);
    });
}
