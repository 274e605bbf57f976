//! What an empty region and a barrier cost on 2 to 256 threads, in transfers of cache lines and in system calls.

use crate::omp::{self, parallel};
use crate::runner::{Model, PASSIVE};
use crate::team::Member;
use checker::model::counted::{self, Counts, count, let_others_sleep};
use std::cell::Cell;

const SIZES: [u32; 11] = [2, 3, 4, 8, 9, 16, 32, 64, 65, 128, 256];
const WARM_UP: u32 = 4;
/// As many as a block has slots, so that one change of block is counted.
pub const REPEATS: u32 = 16;

/// The bounds, for each doubling of the team. A cost in proportion to the team is far beyond them at 256.
const REGION_PATH: u32 = 10;
const BARRIER_PATH: u32 = 6;
const WAKES: u32 = 4;
/// Where threads outnumber CPUs the tree is wide on purpose, and a thread wakes up to 63 others at each level.
const CROWDED_WAKES: u32 = 12;

pub fn models() -> Vec<Model> {
    let asleep =
        |name: &str, wakes, scene| Model::new(format!("counts::{name}"), &[PASSIVE], move || woken(wakes, scene));
    vec![
        Model::new("counts::spinning_region".into(), &[], || spinning(REGION_PATH, 1, warm_regions)),
        Model::new("counts::spinning_barrier".into(), &[], || spinning(BARRIER_PATH, 2, warm_barriers)),
        asleep("sleeping_region", WAKES, cold_region as fn(u32) -> Counts),
        asleep("sleeping_barrier", WAKES, |size| cold_barrier(size, size - 1)),
        asleep("sleeping_barrier_with_a_late_primary", WAKES, |size| cold_barrier(size, 0)),
        Model { cpus: 2, ..asleep("sleeping_region_on_two_cpus", CROWDED_WAKES, cold_region) },
    ]
}

pub fn doublings(size: u32) -> u32 {
    size.next_power_of_two().ilog2()
}

fn measure(spins: bool, scene: fn(u32) -> Counts) -> [(u32, Counts); SIZES.len()] {
    SIZES.map(|size| (size, counted::run(spins, move || (scene(size), omp::end_workers()).0)))
}

fn spinning(path_per_doubling: u32, writers_of_a_line: usize, scene: fn(u32) -> Counts) {
    let results = measure(true, scene);
    let each = |total: u64| total as f64 / f64::from(REPEATS);
    println!("\nthreads  path  transfers  writers  system calls");
    for (size, Counts { ticks, transfers, writers, system_calls, .. }) in results {
        println!("{size:7} {:5.1} {:10.0} {writers:8} {system_calls:13}", each(ticks), each(transfers));
    }
    for (size, counts) in results {
        assert!(counts.ticks > 0 && counts.transfers >= u64::from(size), "nothing was counted on {size} threads");
        assert!(each(counts.ticks) <= f64::from(path_per_doubling * doublings(size)), "a long path on {size} threads");
        assert_eq!(counts.writers, writers_of_a_line, "the most writers of a line on {size} threads");
        assert_eq!(counts.system_calls, 0, "system calls on {size} threads");
    }
}

fn woken(wakes_per_doubling: u32, scene: fn(u32) -> Counts) {
    let results = measure(false, scene);
    println!("\nthreads  wakes by one  writers  system calls");
    for (size, Counts { wakes, writers, system_calls, .. }) in results {
        println!("{size:7} {wakes:13} {writers:8} {system_calls:13}");
    }
    for (size, counts) in results {
        let most = (wakes_per_doubling * doublings(size)) as usize;
        assert!(counts.system_calls >= u64::from(size - 1), "not everyone slept on {size} threads");
        assert!(counts.wakes <= most, "one thread makes many wakes on {size} threads");
        assert!(counts.writers <= most, "a line has many writers on {size} threads");
    }
}

pub fn repeat(times: u32, mut step: impl FnMut()) {
    (0..times).for_each(|_| step());
}

/// Counts `REPEATS` steps. The writers of a line are those of all the steps.
fn count_all(step: &dyn Fn()) -> Counts {
    count(|| repeat(REPEATS, step))
}

/// The totals of `REPEATS` steps, but the most writers in any one: a construct's lines may change hands between steps.
pub fn count_each(step: &dyn Fn()) -> Counts {
    (0..REPEATS).map(|_| count(step)).fold(Counts::default(), |total, one| Counts {
        ticks: total.ticks + one.ticks,
        transfers: total.transfers + one.transfers,
        system_calls: total.system_calls + one.system_calls,
        writers: total.writers.max(one.writers),
        wakes: total.wakes.max(one.wakes),
    })
}

fn warm_regions(size: u32) -> Counts {
    let region = || parallel(size, |_| {});
    repeat(WARM_UP, region);
    count_all(&region)
}

fn warm_barriers(size: u32) -> Counts {
    inside_region(size, count_all, |member| assert!(!member.barrier()))
}

/// Counts a construct that ends with a barrier.
pub fn inside_region(size: u32, count_steps: fn(&dyn Fn()) -> Counts, construct: impl Fn(Member)) -> Counts {
    let counts = Cell::default();
    parallel(size, |member| {
        let step = || construct(member);
        repeat(WARM_UP, step);
        if member.number() == 0 {
            counts.set(count_steps(&step))
        } else {
            repeat(REPEATS, step)
        }
        repeat(2, step);
    });
    counts.get()
}

/// From everyone asleep to everyone asleep again.
fn cycle(step: impl Fn()) -> Counts {
    repeat(WARM_UP, &step);
    let_others_sleep();
    count(|| {
        step();
        let_others_sleep();
    })
}

fn cold_region(size: u32) -> Counts {
    cycle(|| parallel(size, |_| {}))
}

fn cold_barrier(size: u32, latecomer: u32) -> Counts {
    let counts = Cell::default();
    parallel(size, |member| {
        let barrier = || assert!(!member.barrier());
        if member.number() == latecomer {
            counts.set(cycle(barrier))
        } else {
            repeat(WARM_UP + 1, barrier)
        }
        barrier();
    });
    counts.get()
}
