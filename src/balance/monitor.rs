//! The thread that keeps this job's shares up to date. It runs while the job has callers.
//!
//! Nothing here is a first use of the runtime: Python may start it for OpenBLAS alone, and set OMP_NUM_THREADS later.

use super::cpu_set::CpuSet;
use super::foreign::{Accounts, rate};
use super::planner::{Planner, Seat, UNLIMITED};
use super::record::Quota;
use super::registry::Registry;
use super::{Caller, Timing, openblas};
use crate::settings::Settings;
use crate::sync::{AtomicRef, Mutex, SleepClock};
use crate::sys::private_directory::{self, Refusal};
use crate::sys::{self, cgroup, clock, cpus, errno::Errno, file, process, sandbox, usage};
use crate::{config, python};
use alloc::{ffi::CString, string::String, vec::Vec};
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// A period is up to this many times as long in a job that is idle, or where it would cost over 2% of a CPU.
const SLOWEST: u64 = 4;
const PERIOD_PER_COST: u64 = 50;
/// The next four are in periods.
const SLOW_AFTER_IDLE: u32 = 1200;
/// The monitor outlasts its last caller, because a server may have a new thread for each request.
const END_AFTER_EMPTY: u32 = 40;
/// Python is asked again for a safe point that has not come, and OpenBLAS is looked at again.
const RETRY_EVERY: u32 = 4;
const READ_QUOTA_EVERY: u32 = 20;
/// How long a record holds, beyond the longest period.
const GRACE_NS: u64 = 1_000_000_000;

struct Options {
    registry: Registry,
    period: u64,
}

/// The monitor's side of a seat in the planner.
struct Member {
    caller: &'static Caller,
    thread: i32,
    /// Its mask is a place that the runtime chose, and says nothing of where its team may run.
    is_bound: bool,
    /// It is also busy while it sleeps in a region, waiting for its team.
    slept: Option<&'static SleepClock>,
    /// The time of the last measurement, and the thread's CPU time and time asleep by then.
    measured: Option<[(u64, u64); 2]>,
    /// The same for the time that it has waited for a CPU.
    queued: Option<(u64, u64)>,
}

struct Job {
    planner: Planner,
    /// In the order of the planner's seats.
    members: Vec<Member>,
}

static OPTIONS: AtomicRef<Options> = AtomicRef::new();
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
/// `None` while no monitor runs.
static JOB: Mutex<Option<Job>> = Mutex::new(None);
/// Whether the process has begun to exit. It is held around each write, so that no record outlasts the last removal.
static HAS_EXITED: Mutex<bool> = Mutex::new(false);

pub fn is_on() -> bool {
    OPTIONS.get().is_some() && !HAS_FAILED.load(SeqCst)
}

/// Lets callers join from now on.
pub fn start(settings: &Settings) {
    OPTIONS.get_or_make(|| {
        let absolute = |path: &CString| CString::new(file::absolute(path.as_bytes()).ok()?).ok();
        let path = settings.balance_directory.as_ref().and_then(absolute).unwrap_or_else(private_directory::usual_path);
        process::at_exit(at_exit);
        Options { registry: Registry::new(path), period: u64::from(settings.balance_period_ms) * 1_000_000 }
    });
}

extern "C" fn at_exit() {
    if let Some(options) = OPTIONS.get().filter(|_| is_on() && !sandbox::has_appeared()) {
        HAS_EXITED.with(|has_exited| *has_exited = true);
        Errno::preserved(|| options.registry.withdraw());
    }
}

fn give_up(cause: core::fmt::Arguments) {
    if !HAS_FAILED.swap(true, SeqCst) {
        warn!("cannot balance this process with others: {cause}; running as without MONOMP_BALANCE");
    }
}

fn report(options: &Options, refusal: Refusal) {
    give_up(format_args!("cannot use the directory {:?}: {refusal}", options.registry.path));
}

/// Whether a seccomp filter has appeared, which might end the process for what the monitor does.
fn is_confined() -> bool {
    let is_confined = sandbox::has_appeared();
    if is_confined {
        give_up(format_args!("it has installed a seccomp filter"));
    }
    is_confined
}

/// Gives the calling thread a share, in place of any that it had. `bound_to` is where its teams run, if the runtime
/// binds them. False if the process is not being balanced.
pub fn join(caller: &'static Caller, slept: Option<&'static SleepClock>, bound_to: Option<&[u32]>) -> bool {
    let Some(options) = OPTIONS.get().filter(|_| is_on() && !is_confined()) else { return false };
    let (thread, cpus) = (sys::thread::id(), CpuSet::of(bound_to.unwrap_or(&cpus::allowed())));
    JOB.with(|job| {
        if job.is_none() {
            *job = Job::begin(options);
        }
        let Some(job) = job else { return false };
        job.remove(|member| member.thread == thread);
        caller.set_share(job.planner.admit(Seat::new(cpus, caller.wanted())));
        job.members.push(Member { caller, thread, is_bound: bound_to.is_some(), slept, measured: None, queued: None });
        true
    })
}

pub fn leave(caller: &'static Caller) {
    if !caller.is(Timing::Never) {
        JOB.with(|job| job.iter_mut().for_each(|job| job.remove(|member| core::ptr::eq(member.caller, caller))));
        caller.reset();
    }
}

/// The child has no monitor until one of its threads joins.
///
/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: by the contract above.
    unsafe {
        JOB.reset(None);
        HAS_EXITED.reset(false);
        openblas::reset_in_child();
    }
}

/// The quota, and the directory of the cgroup that sets it.
fn read_quota() -> Option<(Quota, String)> {
    let cgroup::Quota { thousandths, directory } = config::quota::read()?;
    Some((Quota { group: file::inode(&directory), cpus: thousandths.div_ceil(1000) }, directory))
}

impl Job {
    fn begin(options: &'static Options) -> Option<Self> {
        let mut planner = Planner::new(process::id());
        let neighbours = options.registry.neighbours().map_err(|refusal| report(options, refusal)).ok()?;
        neighbours.into_iter().for_each(|job| planner.others.push((job.process, job.record)));
        planner.quota = read_quota().map(|(quota, _)| quota);
        sys::thread::start_helper(main)
            .map_err(|cause| give_up(format_args!("cannot create a thread: {cause}")))
            .ok()?;
        Some(Self { planner, members: Vec::new() })
    }

    fn remove(&mut self, has_left: impl Fn(&Member) -> bool) {
        while let Some(index) = self.members.iter().position(&has_left) {
            self.members.remove(index);
            self.planner.seats.remove(index);
        }
    }

    fn measure_callers(&mut self) {
        let now = clock::now();
        for (member, seat) in self.members.iter_mut().zip(&mut self.planner.seats) {
            seat.wanted = member.caller.wanted();
            let slept = member.slept.map_or(0, |slept| slept.total(now));
            let after = clock::cpu_time_of_thread(member.thread).map(|time| [(now, time), (now, slept)]);
            let Some((before, after)) = core::mem::replace(&mut member.measured, after).zip(after) else { continue };
            seat.running = rate(before[0], after[0]).min(1000);
            seat.runnable = (seat.running + rate(before[1], after[1])).min(1000);
            // An idle thread costs one system call.
            if after[0].1 == before[0].1 && !seat.is_busy {
                member.queued = member.queued.map(|(_, queued)| (now, queued));
                continue;
            }
            let queued = usage::of_thread(member.thread).map(|(_, queued)| (now, queued));
            let waiting = core::mem::replace(&mut member.queued, queued).zip(queued);
            seat.runnable = (seat.runnable + waiting.map_or(0, |(before, after)| rate(before, after))).min(1000);
            if let Some(cpus) = cpus::allowed_to(member.thread).filter(|_| !member.is_bound) {
                seat.cpus = CpuSet::of(&cpus);
            }
        }
        self.remove(|member| member.measured.is_none());
    }

    /// Tells each caller its share, and has Python pass safe points if any of its threads has to follow.
    fn hand_out(&self, is_retry: bool, share_of: impl Fn(&Seat) -> u32) {
        let (mut is_due, mut has_python) = (false, false);
        for (Member { caller, .. }, seat) in self.members.iter().zip(&self.planner.seats) {
            let has_changed = caller.set_share(share_of(seat));
            // An idle thread has been asked already, and will answer when it wakes.
            let is_late = is_retry && seat.running != 0 && caller.held() != caller.share();
            has_python |= caller.is(Timing::InPython);
            is_due |= caller.is(Timing::InPython) && (has_changed || is_late);
        }
        let share = if is_on() { self.planner.least_share() } else { UNLIMITED };
        let is_whole = self.planner.seats.iter().all(|seat| share >= seat.cpus.count());
        let may_be_due = openblas::set_share(if is_whole { UNLIMITED } else { share }, is_retry);
        if has_python && (is_due || may_be_due) {
            python::request_from_outside(is_due, &(openblas::is_out_of_step as fn() -> bool));
        }
    }
}

extern "C" fn main(_: *mut core::ffi::c_void) -> *mut core::ffi::c_void {
    sys::thread::name_self(c"monomp-balance");
    if let Some(options) = OPTIONS.get()
        && let Err(refusal) = watch(options)
    {
        report(options, refusal);
    }
    if !is_on() {
        JOB.with(|job| job.take().inspect(|job| job.hand_out(true, |_| UNLIMITED)));
    }
    core::ptr::null_mut()
}

fn watch(options: &Options) -> Result<(), Refusal> {
    let (mut quota, mut periods, mut empty_for) = (None, 0u32, 0);
    while !is_confined() {
        let began = clock::thread_cpu_time();
        if periods.is_multiple_of(READ_QUOTA_EVERY) {
            quota = read_quota();
        }
        periods = periods.wrapping_add(1);
        let neighbours = options.registry.neighbours()?;
        let mut accounts = Accounts {
            jobs: alloc::vec![(process::id(), clock::process_cpu_time())],
            time: clock::now(),
            cpus: usage::by_cpu(),
            cgroup: quota.as_ref().and_then(|(_, directory)| cgroup::usage(&file::read, directory)),
        };
        let step = |slot: &mut Option<Job>| {
            let job = slot.as_mut()?;
            job.measure_callers();
            empty_for = if job.members.is_empty() { empty_for + 1 } else { 0 };
            if empty_for > END_AFTER_EMPTY {
                // Under the lock, or it could remove the record of the next monitor.
                options.registry.withdraw();
                *slot = None;
                return None;
            }
            job.planner.quota = quota.as_ref().map(|(quota, _)| *quota);
            job.planner.others.clear();
            for neighbour in neighbours {
                accounts.jobs.push((neighbour.process, neighbour.cpu_time));
                job.planner.others.push((neighbour.process, neighbour.record));
            }
            job.planner.step(accounts);
            job.hand_out(periods.is_multiple_of(RETRY_EVERY), |seat| seat.damper.share);
            let record = job.planner.record(clock::now() + SLOWEST * options.period + GRACE_NS);
            Some((record, job.planner.idle_for > SLOW_AFTER_IDLE))
        };
        let Some((record, is_idle)) = JOB.with(step) else { break };
        HAS_EXITED.with(|has_exited| if *has_exited { Ok(()) } else { options.registry.publish(&record) })?;
        let affordable =
            if is_idle { u64::MAX } else { PERIOD_PER_COST * clock::thread_cpu_time().saturating_sub(began) };
        clock::nap(affordable.clamp(options.period, SLOWEST * options.period));
    }
    Ok(())
}
