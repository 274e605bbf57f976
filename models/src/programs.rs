//! The programs for shuttle and Miri: small OpenMP programs on the whole core, with eight threads or more.

use crate::construct::Contribution;
use crate::lock::{Critical, OmpLock};
use crate::omp::{self, all_are, increment, parallel, shared, task, task_after, variable, variables};
use crate::process::{current_member, current_thread};
use crate::schedule::Method;
use crate::task::{Access, Flags};
use crate::team::{Construct, pool};
use checker::model::kernel::{self, Gate};
use checker::model::sampled::random;
use core::cell::Cell;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// Above eight, the tree has two levels.
const SIZES: [u32; 3] = [8, 9, 11];

type Setting = (&'static str, &'static str);

const CANCEL: Setting = ("OMP_CANCELLATION", "true");
pub const PRIORITIES: Setting = ("OMP_MAX_TASK_PRIORITY", "4");
const NEST: Setting = ("OMP_MAX_ACTIVE_LEVELS", "2");
const SHARE: Setting = ("MONOMP_SHARE_WORKERS", "true");
/// So many threads, all spinning, would use up an execution's steps.
const NO_SPIN: Setting = ("OMP_WAIT_POLICY", "passive");

/// A name, the settings that it needs, how many executions to sample, and the program.
pub type Program = (&'static str, &'static [Setting], usize, fn());

pub const PROGRAMS: &[Program] = &[
    ("resizing", &[], 100, resizing),
    ("nesting", &[NEST], 100, nesting),
    ("callers", &[], 100, callers),
    ("callers_sharing_workers", &[SHARE], 40, callers),
    ("running_ahead", &[], 40, running_ahead),
    ("tree_reduction", &[], 60, tree_reduction),
    ("combining", &[NO_SPIN], 12, combining),
    ("one_producer", &[], 60, one_producer),
    ("shared_taskloop", &[], 60, shared_taskloop),
    ("cancelled_region", &[CANCEL], 100, cancelled_region),
    ("cancelled_loop_and_group", &[CANCEL], 100, cancelled_loop_and_group),
    ("tasks_at_barriers", &[], 100, tasks_at_barriers),
    ("chain_of_tasks", &[], 100, chain_of_tasks),
    ("dependences", &[], 100, dependences),
    ("priorities", &[PRIORITIES], 60, priorities),
    ("detached_tasks", &[], 100, detached_tasks),
    ("taskwait_under_a_lock", &[], 400, taskwait_under_a_lock),
];

fn pick<T: Copy>(choices: &[T]) -> T {
    choices[random(choices.len() as u32) as usize]
}

/// A region in which a `single`, a loop and a barrier must each do their job.
fn ordinary_region(size: u32) {
    let (threads, singles, iterations) = (variables(size), variable(), variables(5));
    parallel(size, |member| {
        increment(&threads[member.number() as usize]);
        if member.wins_single() {
            increment(singles);
        }
        omp::for_each(Method::Dynamic, false, 5, |iteration| (increment(&iterations[iteration]), true).1);
        assert!(!member.barrier());
        [threads, std::slice::from_ref(singles), iterations].iter().for_each(|counts| all_are(counts, 1));
    });
}

/// Threads left out of one region are still on their way to sleep when the next needs them, or runs tasks.
fn resizing() {
    let mut largest = 0;
    for size in [pick(&[2, 4, 8]), pick(&SIZES), pick(&[1, 2, 3]), pick(&[8, 12, 17])] {
        ordinary_region(size);
        let runs = variables(size);
        parallel(size, |member| {
            let run = &runs[member.number() as usize];
            task(move || increment(run));
        });
        all_are(runs, 1);
        largest = size.max(largest);
        assert_eq!(pool::known_threads(), largest, "only threads that never existed may start");
    }
}

/// Inner teams, some led from a task by a worker that has already joined.
fn nesting() {
    for _ in 0..2 {
        parallel(3, |_| {
            let size = pick(&[3, 4]);
            if random(2) == 0 { ordinary_region(size) } else { task(move || ordinary_region(size)) }
        });
    }
}

/// Application threads come and go, and their workers and teams pass to others.
fn callers() {
    let caller = || {
        ordinary_region(pick(&[3, 4]));
        ordinary_region(pick(&[2, 5]));
        crate::sys::thread::run_destructors();
    };
    let others = [kernel::spawn(caller), kernel::spawn(caller)];
    others[0].pass();
    ordinary_region(8);
    others[1].pass();
}

/// More `nowait` loops than a block of slots holds, some of them ordered.
fn running_ahead() {
    const LOOPS: u32 = 20;
    for size in [pick(&SIZES), 8] {
        let (runs, turns) = (variables(3 * LOOPS), variables(LOOPS));
        parallel(size, |member| {
            for (index, (runs, turn)) in runs.chunks(3).zip(turns).enumerate() {
                let (method, ordered) = ([Method::Guided, Method::Dynamic][index % 2], index % 3 == 0);
                omp::for_each(method, ordered, 3, |iteration| {
                    increment(&runs[iteration]);
                    if ordered {
                        member.begin_ordered();
                        assert_eq!(turn.replace(iteration as u32 + 1), iteration as u32);
                        member.end_ordered();
                    }
                    true
                });
            }
        });
        all_are(runs, 1);
    }
}

/// Two blocking reductions in a row, on teams that are large enough to gather their values up the tree.
fn tree_reduction() {
    unsafe extern "C" fn combine(into: *mut u8, from: *mut u8) {
        // SAFETY: both are the variables that threads offer below.
        unsafe { (*into.cast::<Cell<u32>>()).update(|sum| sum + (*from.cast::<Cell<u32>>()).get()) };
    }
    let size = pick(&[9, 11, 17]);
    let (parts, totals, lock) = (variables(size), variables(2), shared(Critical::new()));
    parallel(size, |member| {
        let own = &parts[member.number() as usize];
        for (total, factor) in totals.iter().zip(1..) {
            own.set(factor * (member.number() + 1));
            // SAFETY: `combine` takes two such variables.
            let part = unsafe { member.begin_reduction(own.as_ptr().cast(), Some(combine), false, true, lock) };
            assert!(part == if member.number() == 0 { Contribution::Plain } else { Contribution::Taken });
            if part == Contribution::Plain {
                total.set(own.get());
                member.end_reduction(true, lock);
            }
            assert_eq!(total.get(), factor * size * (size + 1) / 2);
        }
    });
}

/// A team that starts down a tree, and is large enough for its `nowait` constructs to go through the combining tree.
fn combining() {
    let (size, lock) = (pick(&[34, 66]), shared(Critical::new()));
    let (parts, singles, runs) = (variables(size), variables(3), variables(4 * size));
    let totals = shared(<[AtomicU32; 3]>::default());
    parallel(size, |member| {
        for ((total, single), factor) in totals.iter().zip(singles).zip(1..) {
            let own = &parts[member.number() as usize];
            own.set(factor * (member.number() + 1));
            omp::reduce(own, total, false, lock);
            if member.wins_single() {
                increment(single);
            }
        }
        omp::for_each(Method::Dynamic, false, 4 * size, |iteration| (increment(&runs[iteration]), true).1);
    });
    (1..).zip(totals).for_each(|(factor, total)| assert_eq!(total.load(SeqCst), factor * size * (size + 1) / 2));
    all_are(singles, 1);
    all_are(runs, 1);
}

/// Thieves take several siblings at a time, and report them together.
fn one_producer() {
    let runs = variables(2 * 16);
    let produce = |runs: &'static [Cell<u32>]| runs.iter().for_each(|run| task(move || increment(run)));
    parallel(9, |member| {
        if member.wins_single() {
            omp::taskgroup(|| task(move || produce(&runs[16..])));
            produce(&runs[..16]);
            omp::taskwait();
            all_are(runs, 1);
        }
    });
}

/// Helpers draw the tasks, with a group and without.
fn shared_taskloop() {
    let runs = variables(30);
    parallel(3, |member| {
        if member.wins_single() {
            omp::taskloop(30, true, move |iteration| task(move || increment(&runs[iteration])));
            all_are(runs, 1);
            omp::taskloop(30, false, move |iteration| increment(&runs[iteration]));
            omp::taskwait();
            all_are(runs, 2);
        }
    });
}

/// One thread cancels while the others are anywhere. None passes the next barrier, and the next region is whole.
fn cancelled_region() {
    let size = pick(&SIZES);
    let (canceller, fatal_round, runs) = (random(size), random(3), variables(3 * size));
    parallel(size, |member| {
        for round in 0..3 {
            let run = &runs[(round * size + member.number()) as usize];
            task(move || increment(run));
            if (member.number(), round) == (canceller, fatal_round) {
                return assert!(member.cancel(Construct::Parallel));
            }
            member.wins_single();
            omp::for_each(Method::Static, true, size, |_| (member.begin_ordered(), member.end_ordered(), true).2);
            if member.barrier() {
                return;
            }
            assert!(round < fatal_round, "a thread passed a barrier that the canceller never came to");
        }
    });
    all_are(&runs[..(fatal_round * size) as usize], 1);
    assert!(runs.iter().all(|run| run.get() <= 1));
    ordinary_region(pick(&SIZES));
}

/// A cancellation ends with its construct.
fn cancelled_loop_and_group() {
    let (first, second, runs, later) = (variables(16), variables(8), variables(6), variables(2));
    let fatal = random(16) as usize;
    parallel(pick(&SIZES), |member| {
        for (counts, fatal) in [(first, Some(fatal)), (second, None)] {
            omp::for_each(Method::Dynamic, false, counts.len() as u32, |iteration| {
                increment(&counts[iteration]);
                !(fatal == Some(iteration) && member.cancel(Construct::Workshare)
                    || member.is_cancelled(Construct::Workshare))
            });
            assert!(!member.barrier());
        }
        if member.wins_single() {
            omp::taskgroup(|| {
                task(|| assert!(current_member().cancel(Construct::Taskgroup)));
                runs.iter().for_each(|run| task(move || task(move || increment(run))));
                omp::taskwait();
                task(|| panic!("a task began in a cancelled group"));
            });
            assert!(runs.iter().all(|run| run.get() <= 1));
            later.iter().for_each(|run| task(move || increment(run)));
        }
    });
    assert!(first[fatal].get() == 1 && first.iter().all(|count| count.get() <= 1));
    all_are(second, 1);
    all_are(later, 1);
}

/// Increments each variable in a tree of tasks, whose inner ones wait in various ways or not at all.
fn tree(leaves: &'static [Cell<u32>]) {
    if let [leaf] = leaves {
        return increment(leaf);
    }
    let (left, right) = leaves.split_at(leaves.len() / 2);
    let flags = Flags::UNDEFERRED.when(random(4) == 0);
    let both = || {
        task(move || tree(left));
        omp::plain_task(flags, move || tree(right));
    };
    match random(3) {
        0 => both(),
        1 => (both(), omp::taskwait()).1,
        _ => (omp::taskgroup(both), all_are(leaves, 1)).1,
    }
}

/// A barrier, and the end of the region, finish every task made before them.
fn tasks_at_barriers() {
    let (size, leaves) = (pick(&SIZES), variables(3 * 12));
    let makers = [random(size), random(size), 0];
    parallel(size, |member| {
        for (round, leaves) in leaves.chunks(12).enumerate() {
            for (_, leaves) in makers.iter().zip(leaves.chunks(4)).filter(|(maker, _)| **maker == member.number()) {
                task(move || tree(leaves));
            }
            if round < 2 {
                assert!(!member.barrier());
                all_are(leaves, 1);
            }
        }
    });
    all_are(leaves, 1);
}

/// Each task makes the next and ends, so deep that the ended ones are unlinked while their last children run.
fn chain_of_tasks() {
    fn link(rest: &'static [Cell<u32>]) {
        if let [own, aside, rest @ ..] = rest {
            increment(own);
            if random(3) == 0 {
                task(move || increment(aside))
            } else {
                increment(aside)
            }
            task(move || link(rest));
        }
    }
    let runs = variables(2 * 44);
    parallel(8, |member| {
        if member.wins_single() {
            omp::taskgroup(|| link(runs));
            all_are(runs, 1);
        }
    });
}

/// Random dependences on three variables. Each task must see what it would in a serial run.
fn dependences() {
    const TASKS: u32 = 14;
    let (values, runs) = (variables(3), variables(TASKS));
    parallel(pick(&SIZES), |member| {
        if member.wins_single() {
            let mut serial = [0; 3];
            for run in runs {
                let skipped = random(3) as usize;
                let uses = [1, 2].map(|step| {
                    let (index, access) =
                        ((skipped + step) % 3, pick(&[Access::In, Access::Out, Access::MutexInOutSet]));
                    let before = serial[index];
                    serial[index] += u32::from(access != Access::In);
                    (access, &values[index], before)
                });
                let body = move || {
                    increment(run);
                    for (access, value, before) in uses {
                        assert!(access == Access::MutexInOutSet || value.get() == before);
                        if access != Access::In {
                            increment(value);
                        }
                    }
                };
                let task = omp::new_task(Flags::UNDEFERRED.when(random(8) == 0), body);
                omp::start_after(task, &uses.map(|(access, value, _)| (access, value)));
            }
        }
        assert!(!member.barrier());
        all_are(runs, 1);
    });
}

/// Several threads queue urgent tasks that wait for their own, so takers must pass over those of other parents.
fn priorities() {
    fn urgent(body: impl FnOnce() + Copy + 'static) {
        let task = omp::new_task(Flags::empty(), body);
        task.set_priority(random(4) as i32);
        current_member().scheduler().start(task);
    }
    let runs = variables(3 * 2 * 3);
    parallel(pick(&SIZES), |member| {
        for children in runs.chunks(6).nth(member.number() as usize).unwrap_or_default().chunks(3) {
            urgent(move || {
                children.iter().for_each(|run| urgent(move || increment(run)));
                omp::taskwait();
                all_are(children, 1);
            });
        }
    });
    all_are(runs, 1);
}

/// A thread outside the team fulfils the events, before or after the bodies have run.
fn detached_tasks() {
    let (values, ended) = (variables(2), shared([const { Cell::new(None) }; 2]));
    parallel(8, |member| {
        if let Some(value) = values.get(member.number() as usize) {
            let detached = omp::new_task(Flags::DETACHED, || {});
            let event = detached.event();
            let outsider = kernel::spawn(move || {
                increment(value);
                omp::fulfill(event);
            });
            ended[member.number() as usize].set(Some(outsider));
            omp::start_after(detached, &[(Access::Out, value)]);
            task_after(&[(Access::Out, value)], move || assert_eq!(value.replace(2), 1));
        }
    });
    all_are(values, 2);
    ended.iter().filter_map(Cell::get).for_each(|outsider| outsider.pass());
}

/// Thread 7 holds a lock while it waits for children. Thread 6 steals a task that needs the lock, and carries off
/// children with it. Thread 0 sleeps too, but can run none of them, and the rest are busy.
fn taskwait_under_a_lock() {
    let (lock, total, children) = (shared(OmpLock::default()), variable(), variables(3));
    let ([queued, done], outsider) = (shared(<[Gate; 2]>::default()), shared(Cell::new(None)));
    let holder = move || {
        children.iter().for_each(|child| task(move || increment(child)));
        queued.open();
        omp::taskwait();
        all_are(children, 1);
    };
    parallel(8, |member| match member.number() {
        0 => {
            let detached = omp::new_task(Flags::DETACHED | Flags::UNDEFERRED, || {});
            let event = detached.event();
            member.scheduler().start(detached);
            outsider.set(Some(kernel::spawn(move || (done.pass(), omp::fulfill(event)).1)));
            omp::taskwait();
        }
        6 => queued.pass(),
        7 => {
            lock.set(current_thread);
            task(move || (lock.set(current_thread), increment(total), lock.unset()).2);
            member.scheduler().start(omp::new_task(Flags::UNDEFERRED, holder));
            lock.unset();
            done.open();
        }
        _ => done.pass(),
    });
    assert_eq!(total.get(), 1);
    outsider.get().inspect(|outsider| outsider.pass());
}
