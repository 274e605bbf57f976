//! What reductions, loops, `single`, `ordered` and tasks cost on 2 to 256 threads, in transfers of cache lines.

use crate::counts::{REPEATS, count_each, doublings, inside_region, repeat};
use crate::dialect::Dialect::{self, Gnu, Llvm};
use crate::lock::Critical;
use crate::omp::{self, parallel, shared};
use crate::programs::PRIORITIES;
use crate::runner::Model;
use crate::schedule::{Method, Plan};
use crate::sync::CachePadded;
use crate::task::Flags;
use crate::team::Member;
use checker::model::counted::{self, Counts, count, work};
use core::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

const SIZES: [u32; 6] = [2, 8, 32, 64, 128, 256];
/// In transfers: long enough to be worth a hand-over.
const TASK_WORK: u64 = 40;

/// The task tree's children, and those that ran at once. They are outside the model, so they cost nothing.
static STARTED: AtomicU32 = AtomicU32::new(0);
static AT_ONCE: AtomicU32 = AtomicU32::new(0);

/// A name; the most transfers on the path, for each doubling of the team; the most writers of a line on 256 threads; the
/// scene. Threads that come to a loop's counter one after another are not combined, but do not queue either. One
/// producer has no bound, since every thief takes from its queue.
type Scene = (&'static str, u32, Option<usize>, fn(u32) -> Counts);

const SCENES: [Scene; 10] = [
    ("parallel_reduction", 32, Some(64), parallel_reduction),
    ("blocking_reduction", 18, Some(2), blocking_reduction),
    ("single", 6, Some(4), |size| with_barrier(size, |member| _ = member.wins_single())),
    ("dynamic_loop", 60, Some(128), |size| with_barrier(size, |member| empty_loop(member, Method::Dynamic, Gnu))),
    ("loop_in_runs", 60, Some(128), |size| with_barrier(size, |member| empty_loop(member, Method::Dynamic, Llvm))),
    ("guided_loop", 60, Some(128), |size| with_barrier(size, |member| empty_loop(member, Method::Guided, Gnu))),
    ("ordered", 4, Some(16), ordered),
    ("task_tree", 520, Some(128), task_tree),
    ("one_producer", 3, None, one_producer),
    ("priorities", 4, Some(32), priorities),
];

pub fn models() -> Vec<Model> {
    SCENES.map(|scene| Model::new(format!("counts::{}", scene.0), &[PRIORITIES], move || check(scene))).into()
}

fn check((_, path_per_doubling, most_writers, scene): Scene) {
    println!("\nthreads   path  writers  run at once");
    let results = SIZES.map(|size| {
        let Counts { ticks, writers, .. } = counted::run(true, move || (scene(size), omp::end_workers()).0);
        let at_once = (100 * AT_ONCE.swap(0, SeqCst)).checked_div(STARTED.swap(0, SeqCst));
        let path = ticks as f64 / f64::from(REPEATS);
        println!(
            "{size:7} {path:6.1} {writers:8} {:>12}",
            at_once.map(|share| format!("{share}%")).unwrap_or_default()
        );
        (size, path, writers, at_once)
    });
    for (size, path, writers, at_once) in results {
        assert!(path > 0.0 && path <= f64::from(path_per_doubling * doublings(size)), "a long path on {size} threads");
        assert!(
            size < 256 || most_writers.is_none_or(|most| writers <= most),
            "a line has many writers on {size} threads"
        );
        assert!(at_once.unwrap_or(0).abs_diff(results[0].3.unwrap_or(0)) <= 15, "the cutoff differs on {size} threads");
    }
}

fn with_barrier(size: u32, construct: impl Fn(Member)) -> Counts {
    // A team has all its blocks of slots once it has been through two.
    parallel(size, |member| {
        repeat(2 * REPEATS, || {
            omp::for_each(Method::Guided, false, 1, |_| true);
            member.barrier();
        });
    });
    inside_region(size, count_each, |member| {
        construct(member);
        assert!(!member.barrier());
    })
}

fn reduction(size: u32, blocking: bool) -> impl Fn(Member) + Copy {
    let parts: &[CachePadded<Cell<u32>>] = Box::leak((0..size).map(|_| CachePadded::default()).collect());
    let (total, lock) = (shared(CachePadded::<core::sync::atomic::AtomicU32>::default()), shared(Critical::new()));
    move |member| {
        parts[member.number() as usize].set(1);
        omp::reduce(&parts[member.number() as usize], total, blocking, lock);
    }
}

/// Clang's `parallel for reduction`, with its region.
fn parallel_reduction(size: u32) -> Counts {
    let body = reduction(size, false);
    repeat(REPEATS, || parallel(size, body));
    count_each(&|| parallel(size, body))
}

fn blocking_reduction(size: u32) -> Counts {
    inside_region(size, count_each, reduction(size, true))
}

/// Sixteen iterations for each thread, each as long as a transfer.
fn empty_loop(member: Member, method: Method, dialect: Dialect) {
    omp::for_each_by(Plan::new(method, 1, false).dealt_as_in(dialect), 16 * member.size(), |_| (work(1), true).1);
}

/// The path is that of one iteration.
fn ordered(size: u32) -> Counts {
    let counts = with_barrier(size, |member| {
        omp::for_each(Method::Static, true, size, |_| (member.begin_ordered(), member.end_ordered(), true).2);
    });
    Counts { ticks: counts.ticks / u64::from(size), ..counts }
}

/// 512 leaves for each thread. The path is what the tree takes beyond a thread's part of the work.
fn task_tree(size: u32) -> Counts {
    const LEAVES: u32 = 512;
    const LEAF_WORK: u64 = 2;
    fn tree(leaves: u32) {
        if leaves == 1 {
            return work(LEAF_WORK);
        }
        for part in [leaves / 2, leaves - leaves / 2] {
            STARTED.fetch_add(1, SeqCst);
            AT_ONCE.fetch_add(omp::plain_task(Flags::empty(), move || tree(part)).into(), SeqCst);
        }
        omp::taskwait();
    }
    let counts = on_primary(size, || tree(LEAVES * size));
    Counts { ticks: counts.ticks - u64::from(REPEATS * LEAVES) * LEAF_WORK, ..counts }
}

/// Sixteen tasks for each thread, so long that one producer could keep the team busy. The path is what each takes
/// beyond its part of the work.
fn one_producer(size: u32) -> Counts {
    let (tasks, each) = (16 * size, TASK_WORK * u64::from(size));
    let counts = on_primary(size, || (0..tasks).for_each(|_| _ = omp::plain_task(Flags::empty(), move || work(each))));
    Counts { ticks: (counts.ticks - u64::from(REPEATS) * 16 * each) / u64::from(tasks), ..counts }
}

/// Every thread makes sixteen tasks of four priorities. The path is what each of a thread's takes beyond its work.
fn priorities(size: u32) -> Counts {
    let counts = second_region(size, |member| {
        for priority in (1..=4).cycle().take(16) {
            let task = omp::new_task(Flags::empty(), || work(TASK_WORK));
            task.set_priority(priority);
            member.scheduler().start(task);
        }
    });
    Counts { ticks: (counts.ticks - u64::from(REPEATS) * 16 * TASK_WORK) / 16, ..counts }
}

fn on_primary(size: u32, make_tasks: impl Fn()) -> Counts {
    // An idle thread searches every queue once in 256 looks.
    counted::spin_for_at_least(256);
    second_region(size, |member| (0..u32::from(member.number() == 0)).for_each(|_| make_tasks()))
}

/// The second of two regions. Its ticks are scaled as if it had been repeated.
fn second_region(size: u32, body: impl Fn(Member)) -> Counts {
    let region = || parallel(size, &body);
    region();
    let counts = count(region);
    Counts { ticks: counts.ticks * u64::from(REPEATS), ..counts }
}
