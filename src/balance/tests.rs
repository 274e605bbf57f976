//! The policy on made-up machines, and whole machines of jobs that each run their own planner.

use super::cpu_set::CpuSet;
use super::foreign::Accounts;
use super::planner::{Planner, Seat, UNLIMITED};
use super::policy::{Claim, divide};
use super::record::{Entry, LARGEST_FILE, MOST_CALLERS, Quota, Record, file_name, parse_file_name};
use core::ops::Range;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::{string::ToString, vec::Vec};

const PERIOD: u64 = 50_000_000;
const HALF_A_SECOND: usize = 10;

fn set(cpus: Range<u32>) -> CpuSet {
    CpuSet::of(&Vec::from_iter(cpus))
}

fn shares(claims: &[(Range<u32>, u32)], taken: Range<u32>) -> Vec<u32> {
    let masks: Vec<_> = claims.iter().map(|(cpus, _)| set(cpus.clone())).collect();
    let claims = masks.iter().zip(claims).map(|(cpus, &(_, wanted))| Claim { cpus, wanted, quota: None });
    divide(&Vec::from_iter(claims), &set(taken))
}

#[test]
fn cpus_are_divided_evenly_and_none_is_wasted() {
    assert_eq!(shares(&[(0..256, UNLIMITED)], 0..0), [256]);
    assert_eq!(shares(&vec![(0..8, UNLIMITED); 3], 0..0), [3, 3, 2]);
    assert_eq!(shares(&vec![(0..2, UNLIMITED); 3], 0..0), [1, 1, 1]);
    assert_eq!(shares(&[(0..16, 2), (0..16, UNLIMITED)], 0..4), [2, 10]);
}

#[test]
fn masks_that_overlap_in_part_make_room_for_each_other() {
    assert_eq!(shares(&[(0..16, UNLIMITED), (0..4, UNLIMITED)], 0..0), [12, 4]);
    assert_eq!(shares(&[(4..12, UNLIMITED), (2..8, UNLIMITED), (0..4, UNLIMITED)], 0..0), [4, 4, 4]);
    assert_eq!(shares(&[(0..4, UNLIMITED), (4..8, UNLIMITED)], 4..7), [4, 1]);
}

#[test]
fn the_jobs_of_a_cgroup_divide_its_quota() {
    let cpus = set(0..64);
    let claim = |quota| Claim { cpus: &cpus, wanted: UNLIMITED, quota };
    let [small, large] = [(1, 5), (2, 40)].map(|(group, cpus)| claim(Some(Quota { group, cpus })));
    assert_eq!(divide(&[small, claim(None), small, large], &set(0..0)), [3, 30, 2, 29]);
}

/// Hall's condition, which for masks that are ranges needs checking only on ranges.
fn fits(masks: &[Range<u32>], shares: &[u32], taken: &Range<u32>) -> bool {
    masks.iter().flat_map(|low| masks.iter().map(move |high| low.start..high.end)).all(|span| {
        let inside = masks.iter().zip(shares).filter(|(mask, _)| span.start <= mask.start && mask.end <= span.end);
        let lost = (span.start.max(taken.start)..span.end.min(taken.end)).len();
        inside.map(|(_, share)| share).sum::<u32>() as usize <= span.len() - lost
    })
}

fn machines() -> impl Strategy<Value = (Vec<(Range<u32>, u32)>, Range<u32>)> {
    (1..=256u32).prop_flat_map(|cpus| {
        let mask = prop_oneof![Just(0..cpus), (0..cpus, 0..cpus).prop_map(|(a, b)| a.min(b)..a.max(b) + 1)];
        let wanted = prop_oneof![Just(UNLIMITED), 1..16u32];
        (prop::collection::vec((mask, wanted), 1..=64), (0..=cpus / 2).prop_map(|taken| 0..taken))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_division_fits_and_is_max_min_fair((claims, taken) in machines(), pick: (usize, usize)) {
        let (found, masks) = (shares(&claims, taken.clone()), Vec::from_iter(claims.iter().map(|it| it.0.clone())));
        for (&share, (mask, wanted)) in found.iter().zip(&claims) {
            prop_assert!((1..=(*wanted).min(mask.len() as u32)).contains(&share));
        }
        // Only the one thread that every caller has may overfill a CPU.
        let beyond_one = Vec::from_iter(found.iter().map(|&share| if share == 1 { 0 } else { share }));
        prop_assert!(fits(&masks, &beyond_one, &taken));
        let (poorer, richer) = (pick.0 % found.len(), pick.1 % found.len());
        if found[poorer] < claims[poorer].1 && fits(&masks, &found, &taken) {
            let mut better = found.clone();
            better[poorer] += 1;
            prop_assert!(!fits(&masks, &better, &taken), "a CPU is wasted");
            better[richer] -= 1;
            prop_assert!(found[richer] <= found[poorer] + 1 || !fits(&masks, &better, &taken), "it is unfair");
        }
    }

    #[test]
    fn no_text_upsets_the_reader(text in "monomp-job 1\n((expires|quota|busy|idle)( [0-9a-f,-]{0,22}){0,4}\n){0,6}") {
        if let Some(record) = Record::parse(&text) {
            prop_assert_eq!(Record::parse(&record.to_string()), Some(record));
        }
    }
}

#[test]
fn a_record_of_version_1_reads_with_what_later_releases_add() {
    let text = "monomp-job 1\nexpires 900\nnews 7\nquota 5 3 more\nbusy 8 2 f0,1 more\nidle 4 4 3\n";
    let callers = vec![
        Entry { is_busy: true, wanted: 8, share: 2, cpus: CpuSet::of(&[4, 5, 6, 7, 64]) },
        Entry { is_busy: false, wanted: 4, share: 4, cpus: set(0..2) },
    ];
    let record = Record { expires: 900, quota: Some(Quota { group: 5, cpus: 3 }), callers };
    assert_eq!(record.to_string(), "monomp-job 1\nexpires 900\nquota 5 3\nbusy 8 2 f0,1\nidle 4 4 3\n");
    assert!(record.is_current(899) && !record.is_current(900));
    assert_eq!(Record::parse(text), Some(record));
    for broken in
        [&text[..text.len() - 1], "", "monomp-job 2\n", "monomp-job 1\nbusy 0 1 1\n", "monomp-job 1\nbusy 1 1 0\n"]
    {
        assert_eq!(Record::parse(broken), None, "{broken:?}");
    }
    assert_eq!(parse_file_name(&(file_name(4, 77) + "~")), Some((4, 77, true)));
}

#[test]
fn the_largest_record_can_be_read() {
    let entry = Entry { is_busy: true, wanted: UNLIMITED, share: UNLIMITED, cpus: set(0..8192) };
    let text = Record { expires: u64::MAX, quota: None, callers: vec![entry; 2 * MOST_CALLERS] }.to_string();
    assert!(text.len() <= LARGEST_FILE && Record::parse(&text).is_some());
}

struct Job {
    process: u32,
    planner: Planner,
    record: Record,
    /// Which callers are at work, and the most threads that each keeps busy.
    working: Range<usize>,
    uses: u32,
    is_stopped: bool,
    cpu_time: u64,
}

/// Its scheduler gives every thread that wants a CPU the same time, and its accounts are in hundredths of a second.
struct Machine {
    cpus: u32,
    time: u64,
    jobs: Vec<Job>,
    /// The threads of other programs.
    foreign: u32,
    idle: Vec<u64>,
}

impl Machine {
    fn new(cpus: u32) -> Self {
        let idle = Vec::from_iter((0..cpus).map(|cpu| crate::hash::scatter(cpu.into()) >> 40));
        Self { cpus, time: PERIOD, jobs: Vec::new(), foreign: 0, idle }
    }

    fn others(&self, process: u32) -> Vec<(u32, Record)> {
        let others = self.jobs.iter().filter(|job| job.process != process && job.record.is_current(self.time));
        others.map(|job| (job.process, job.record.clone())).collect()
    }

    fn start(&mut self, callers: usize) -> &mut Job {
        let process = self.jobs.last().map_or(1, |job| job.process + 1);
        let mut planner = Planner::new(process);
        planner.others = self.others(process);
        (0..callers).for_each(|_| _ = planner.admit(Seat::new(set(0..self.cpus), UNLIMITED)));
        let record = planner.record(self.time + 24 * PERIOD);
        self.jobs.push(Job {
            process,
            planner,
            record,
            working: 0..callers,
            uses: UNLIMITED,
            is_stopped: false,
            cpu_time: 1,
        });
        self.jobs.last_mut().unwrap()
    }

    fn pass_period(&mut self) {
        let threads = |job: &Job| -> u64 {
            let seats = job.planner.seats[job.working.clone()].iter().filter(|_| !job.is_stopped);
            seats.map(|seat| u64::from(seat.damper.share.min(job.uses))).sum()
        };
        let (all, cpus) = (u64::from(self.foreign) + self.jobs.iter().map(threads).sum::<u64>(), u64::from(self.cpus));
        let slice = PERIOD * cpus / all.max(cpus);
        self.time += PERIOD;
        self.idle.iter_mut().for_each(|idle| *idle += PERIOD - PERIOD * all.min(cpus) / cpus);
        self.jobs.iter_mut().for_each(|job| job.cpu_time += slice * threads(job));
        let accounts = Accounts {
            time: self.time,
            cpus: self.idle.iter().map(|idle| [idle - idle % 10_000_000, self.time]).collect(),
            jobs: self.jobs.iter().map(|job| (job.process, job.cpu_time)).collect(),
            cgroup: None,
        };
        for index in (0..self.jobs.len()).rev() {
            let (others, job) = (self.others(self.jobs[index].process), &mut self.jobs[index]);
            if !job.is_stopped {
                for (caller, seat) in job.planner.seats.iter_mut().enumerate() {
                    seat.runnable = if job.working.contains(&caller) { 1000 } else { 0 };
                    seat.running = seat.runnable * slice as i64 / PERIOD as i64;
                }
                job.planner.others = others;
                job.planner.step(accounts.clone());
                job.record = job.planner.record(self.time + 24 * PERIOD);
            }
        }
    }

    fn shares(&self) -> Vec<u32> {
        let working =
            self.jobs.iter().filter(|job| !job.is_stopped).flat_map(|job| &job.planner.seats[job.working.clone()]);
        working.map(|seat| seat.damper.share).collect()
    }

    /// The shares are these within half a second, and stay so.
    #[track_caller]
    fn settles_at(&mut self, expected: &[u32]) {
        (0..HALF_A_SECOND).for_each(|_| self.pass_period());
        for period in 0..3 * HALF_A_SECOND {
            assert_eq!(self.shares(), expected, "{period} periods later, on {} CPUs", self.cpus);
            self.pass_period();
        }
    }
}

#[test]
fn jobs_come_go_idle_are_stopped_and_end() {
    for cpus in [2, 16, 256] {
        let mut machine = Machine::new(cpus);
        machine.start(1);
        machine.settles_at(&[cpus]);
        let changes: [fn(&mut Machine); 3] = [
            |machine| machine.jobs.last_mut().unwrap().working = 0..0,
            |machine| machine.jobs.last_mut().unwrap().is_stopped = true,
            |machine| drop(machine.jobs.pop()),
        ];
        for change in changes {
            machine.start(1);
            machine.settles_at(&[cpus / 2; 2]);
            change(&mut machine);
            machine.settles_at(&[cpus]);
        }
        machine.jobs[1].working = 0..1;
        machine.settles_at(&[cpus / 2; 2]);
    }
}

#[test]
fn sixty_four_jobs_divide_256_cpus() {
    let mut machine = Machine::new(256);
    (0..64).for_each(|_| _ = machine.start(1));
    machine.settles_at(&[4; 64]);
    machine.jobs.truncate(3);
    machine.settles_at(&[86, 85, 85]);
}

#[test]
fn request_threads_count_by_how_many_are_busy_at_once() {
    let mut machine = Machine::new(32);
    machine.start(8);
    machine.settles_at(&[4; 8]);
    machine.start(1);
    machine.jobs[0].working = 0..3;
    machine.settles_at(&[8; 4]);
    for turn in 0..40 {
        machine.jobs[0].working = turn % 8..turn % 8 + 1;
        machine.pass_period();
        assert!(turn < HALF_A_SECOND || machine.shares() == [16, 16], "{:?}", machine.shares());
    }
}

#[test]
fn other_programs_count_but_leave_a_quarter() {
    for (cpus, foreign, left) in [(2, 1, 1), (16, 6, 10), (16, 64, 4), (64, 16, 48)] {
        let mut machine = Machine::new(cpus);
        machine.start(1);
        machine.settles_at(&[cpus]);
        machine.foreign = foreign;
        machine.settles_at(&[left]);
        machine.foreign = 0;
        machine.settles_at(&[cpus]);
    }
}

#[test]
fn a_serial_job_leaves_its_share_to_others_until_it_needs_it() {
    let mut machine = Machine::new(16);
    machine.start(1);
    machine.start(1).uses = 1;
    (0..2 * HALF_A_SECOND).for_each(|_| machine.pass_period());
    machine.settles_at(&[15, 8]);
    machine.jobs[1].uses = UNLIMITED;
    machine.settles_at(&[8, 8]);
}

#[test]
fn a_neighbours_short_pauses_cause_no_flapping() {
    let mut machine = Machine::new(16);
    (0..2).for_each(|_| _ = machine.start(1));
    machine.settles_at(&[8, 8]);
    for period in 0..100 {
        machine.jobs[1].working = 0..usize::from(period % 5 >= 2);
        machine.pass_period();
        assert_eq!(machine.shares()[0], 8);
    }
}
