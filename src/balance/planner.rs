//! One job's view of the machine, and the shares that follow from it. Pure: the monitor brings the measurements.
#![forbid(unsafe_code)]

use super::cpu_set::CpuSet;
use super::damping::{Damper, whole_cpus};
use super::foreign::{Accounts, Foreign, Job, ranked};
use super::policy::{Claim, divide};
use super::record::{Entry, Quota, Record};
use alloc::vec::Vec;

pub const UNLIMITED: u32 = u32::MAX;
/// A job counts one more caller as busy when they are ready to run this many thousandths of the time, and one fewer
/// when that has fallen by this much.
const BUSY_RISE: i64 = 600;
const BUSY_FALL: i64 = 750;
/// A job that uses less than this many thousandths of a CPU is stopped or idle, whatever its record says.
const STILL: i64 = 10;
/// The load of a job's other threads that shows it to be using its teams.
const TEAM_AT_WORK: i64 = 150;
/// After this many periods with no such sign, a job's callers each claim one CPU, and leave the rest to others.
const SERIAL_AFTER: u32 = 20;

/// One of this job's callers.
#[derive(Clone)]
pub struct Seat {
    pub cpus: CpuSet,
    pub wanted: u32,
    /// Thousandths of the last period in which it was running, ready to or waiting for its team, and in which it was running.
    pub runnable: i64,
    pub running: i64,
    pub is_busy: bool,
    pub damper: Damper,
}

impl Seat {
    /// A thread that has just called the runtime is presumably at work.
    pub fn new(cpus: CpuSet, wanted: u32) -> Self {
        Self { cpus, wanted, runnable: 1000, running: 1000, is_busy: true, damper: Damper::new(UNLIMITED) }
    }
}

pub struct Planner {
    process: u32,
    pub seats: Vec<Seat>,
    pub quota: Option<Quota>,
    /// The other jobs, in the order of their process ids.
    pub others: Vec<(u32, Record)>,
    foreign: Foreign,
    busy: u32,
    runnable_before: i64,
    serial_for: u32,
    /// The periods since a caller was last busy.
    pub idle_for: u32,
}

impl Planner {
    pub fn new(process: u32) -> Self {
        let (seats, others, foreign) = (Vec::new(), Vec::new(), Foreign::new());
        Self { process, seats, quota: None, others, foreign, busy: 0, runnable_before: 0, serial_for: 0, idle_for: 0 }
    }

    /// Adds a caller, whose first share cannot wait for the next period.
    pub fn admit(&mut self, seat: Seat) -> u32 {
        let index = self.seats.len();
        self.seats.push(seat);
        let share = self.share_if_greedy(index);
        self.seats[index].damper = Damper::new(share);
        share
    }

    /// Ends a period, in which the seats, the quota and the other jobs have been brought up to date.
    pub fn step(&mut self, accounts: Accounts) {
        let group = |quota: Option<Quota>| quota.map(|quota| quota.group);
        let job = |process, record: &Record, granted| Job {
            process,
            cpus: record.cpus(),
            granted,
            shares_quota: group(record.quota) == group(self.quota),
        };
        // None of the job's own load is foreign to it, so a lone job has the whole machine.
        let mut jobs = alloc::vec![job(self.process, &self.record(0), UNLIMITED)];
        self.seats.iter().for_each(|seat| jobs[0].cpus.insert_all(&seat.cpus));
        self.others.iter().for_each(|(process, record)| jobs.push(job(*process, record, record.granted())));
        self.foreign.observe(accounts, jobs);
        self.others.retain(|(process, _)| self.foreign.load(*process, 1).is_none_or(|load| load >= STILL));
        self.find_busy_callers();

        let (shares, mut position) = self.divide(None);
        let mut greedy: Vec<(usize, u32)> = Vec::new();
        for index in 0..self.seats.len() {
            let seat = &self.seats[index];
            let limited = seat.is_busy.then(|| shares[position]).filter(|&share| share < self.wanted(seat));
            position += usize::from(seat.is_busy);
            // Any other caller is offered what it could have, so that it need not wait for a share when it wants one.
            let alike = || greedy.iter().find(|(other, _)| self.seats[*other].cpus == seat.cpus).map(|found| found.1);
            let proposal = limited.or_else(alike).unwrap_or_else(|| {
                greedy.push((index, self.share_if_greedy(index)));
                greedy[greedy.len() - 1].1
            });
            let seat = &mut self.seats[index];
            seat.damper.follow(proposal, seat.is_busy);
        }
    }

    /// Counts callers by their total, since threads that take requests in turn are together one busy caller.
    fn find_busy_callers(&mut self) {
        let runnable = self.seats.iter().map(|seat| seat.runnable).sum();
        let lately = (runnable + core::mem::replace(&mut self.runnable_before, runnable)) / 2;
        self.busy = whole_cpus(self.busy, lately, BUSY_RISE, BUSY_FALL);
        let keenness = |seat: &Seat| seat.runnable + if seat.is_busy { 200 } else { 0 };
        let order: Vec<usize> = ranked(self.seats.iter().map(|seat| 2000 - keenness(seat))).collect();
        (0..).zip(order).for_each(|(rank, index)| self.seats[index].is_busy = rank < self.busy);

        let callers: i64 = self.seats.iter().map(|seat| seat.running).sum();
        let is_serial = self.foreign.load(self.process, 1).is_some_and(|load| load - callers < TEAM_AT_WORK);
        self.serial_for = if self.busy != 0 && is_serial { self.serial_for.saturating_add(1) } else { 0 };
        self.idle_for = if runnable < 100 { self.idle_for.saturating_add(1) } else { 0 };
    }

    fn wanted(&self, seat: &Seat) -> u32 {
        if self.serial_for > SERIAL_AFTER { 1 } else { seat.wanted.min(seat.cpus.count()) }
    }

    /// The share of a caller that is busy and takes all it can. An idle one is taken to relieve a busy one.
    fn share_if_greedy(&self, index: usize) -> u32 {
        let seat = &self.seats[index];
        let relieved = self.seats.iter().rposition(|other| !seat.is_busy && other.is_busy && other.cpus == seat.cpus);
        let greedy = relieved.unwrap_or(index);
        let (shares, first) = self.divide(Some(greedy));
        shares[first + self.seats[..greedy].iter().filter(|seat| seat.is_busy).count()]
    }

    /// The shares of all busy callers on the machine, and the position of this job's first.
    fn divide(&self, greedy: Option<usize>) -> (Vec<u32>, usize) {
        let own_quota = self.quota.map(|Quota { group, cpus }| Quota {
            group,
            cpus: cpus - self.foreign.taken_of_quota.min(cpus - cpus.div_ceil(4)),
        });
        let mut claims = Vec::new();
        let mut first = 0;
        for (process, record) in &self.others {
            let quota = record.quota.map(|quota| own_quota.filter(|own| own.group == quota.group).unwrap_or(quota));
            record.busy().for_each(|entry| claims.push(Claim { cpus: &entry.cpus, wanted: entry.wanted, quota }));
            first = if *process < self.process { claims.len() } else { first };
        }
        for (index, seat) in self.seats.iter().enumerate().rev() {
            if seat.is_busy || greedy == Some(index) {
                let wanted = if greedy == Some(index) { UNLIMITED } else { self.wanted(seat) };
                claims.insert(first, Claim { cpus: &seat.cpus, wanted, quota: own_quota });
            }
        }
        (divide(&claims, &self.foreign.taken), first)
    }

    /// The least share of a busy caller, or else of any.
    pub fn least_share(&self) -> u32 {
        self.listed().map(|seat| seat.damper.share).min().unwrap_or(UNLIMITED)
    }

    fn listed(&self) -> impl Iterator<Item = &Seat> {
        let idle = self.seats.first().filter(|_| self.seats.iter().all(|seat| !seat.is_busy));
        self.seats.iter().filter(|seat| seat.is_busy).chain(idle)
    }

    pub fn record(&self, expires: u64) -> Record {
        let mut callers = Vec::new();
        for seat in self.listed() {
            let (is_busy, share, cpus) = (seat.is_busy, seat.damper.share, seat.cpus.clone());
            callers.push(Entry { is_busy, wanted: self.wanted(seat), share, cpus });
        }
        Record { expires, quota: self.quota, callers }
    }
}
