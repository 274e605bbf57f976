//! The workers that no team holds, and the making of new ones.
//!
//! A worker stays with the thread that leased it until that thread ends, because compilers keep threadprivate
//! data in the OS thread. Only MONOMP_SHARE_WORKERS brings it back after each region.

use super::heritage::Heritage;
use super::tree_start::{self, FAN_OUT};
use super::{PrimaryState, RegionStart, Thread};
use crate::config;
use crate::events::Event;
use crate::sync::{Mutex, awake};
use crate::sys::errno::Errno;
use crate::sys::{self, clock, signals};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering, Ordering::SeqCst, fence};

/// No id is as high as this.
pub const MAX_IDS: u32 = 1 << 17;
const SMALLEST_TEAM: u32 = 4;
const CREATE_TRIES: u32 = 4;
const CREATE_PAUSE_NS: u64 = 500_000;
/// After a failure, regions make do for this long before they try again.
const RETRY_INTERVAL_NS: u64 = 20_000_000;

/// What a worker runs. It takes the address of its `Thread`.
pub type WorkerMain = extern "C" fn(*mut core::ffi::c_void) -> *mut core::ffi::c_void;

struct Pool {
    /// The one on top was used last.
    workers: Vec<&'static Thread>,
    teams: Option<&'static PrimaryState>,
    /// States whose OS thread has ended. Workers' and callers' stay apart, so id 0 is never a worker's.
    worker_states: Vec<&'static Thread>,
    caller_states: Vec<&'static Thread>,
}

// SAFETY: the pool holds only teams that nobody leads, and threads that have ended or are idle. Whoever takes one uses
// only what an idle thread leaves alone: its `Sync` parts, its heritage, its ids and its own idle teams.
unsafe impl Send for Pool {}

impl Pool {
    const EMPTY: Self = Self { workers: Vec::new(), teams: None, worker_states: Vec::new(), caller_states: Vec::new() };

    fn take_team(&mut self, capacity: u32) -> Option<&'static PrimaryState> {
        let (mut before, mut team) = (None, self.teams?);
        while team.capacity() < capacity {
            (before, team) = (Some(team), team.next.get()?);
        }
        match before {
            Some(before) => before.next.set(team.next.get()),
            None => self.teams = team.next.get(),
        }
        Some(team)
    }

    fn put_team(&mut self, team: &'static PrimaryState) {
        team.next.set(self.teams.replace(team));
    }

    /// Takes back the thread's teams and their workers, and those that the workers lead in turn.
    fn release_teams(&mut self, primary: &Thread) {
        while let Some(team) = primary.idle_team.get() {
            primary.idle_team.set(team.next.get());
            for worker in team.take_workers() {
                self.release_teams(worker);
                self.workers.push(worker);
            }
            self.put_team(team);
        }
    }
}

static POOL: Mutex<Pool> = Mutex::new(Pool::EMPTY);
static NEXT_ID: AtomicU32 = AtomicU32::new(0);
static WORKERS: AtomicU32 = AtomicU32::new(0);
static RETRY_AFTER: AtomicU64 = AtomicU64::new(0);
static CALLERS: AtomicU32 = AtomicU32::new(0);
static LENDING: AtomicBool = AtomicBool::new(false);

pub fn set_lending(on: bool) {
    LENDING.store(on, SeqCst);
}

pub fn lends_workers() -> bool {
    // Relaxed: set at first use, before any region.
    LENDING.load(Ordering::Relaxed)
}

/// How many states have been made.
pub fn known_threads() -> u32 {
    NEXT_ID.load(SeqCst)
}

fn state_from(spare: impl FnOnce(&mut Pool) -> Option<&'static Thread>) -> &'static Thread {
    POOL.with(spare).unwrap_or_else(|| match NEXT_ID.fetch_add(1, SeqCst) {
        id @ ..MAX_IDS => Thread::new(id),
        _ => fatal!("more than {MAX_IDS} threads use OpenMP at once"),
    })
}

pub fn caller_state() -> &'static Thread {
    state_from(|pool| pool.caller_states.pop())
}

/// Counts an application thread in, from its first use until `recycle_caller`.
pub fn count_caller() {
    CALLERS.fetch_add(1, SeqCst);
}

/// Whether every application thread that used the runtime has ended. Idle workers then end too, after a while,
/// because a process whose main thread has called `pthread_exit` lives as long as any thread does.
pub fn has_no_callers() -> bool {
    CALLERS.load(SeqCst) == 0
}

/// For an application thread that is ending, outside any region.
pub fn recycle_caller(thread: &'static Thread, counted: bool) {
    thread.tasks.trim();
    POOL.with(|pool| {
        pool.release_teams(thread);
        pool.caller_states.push(thread);
        if counted && CALLERS.fetch_sub(1, SeqCst) == 1 {
            pool.workers.iter().for_each(|worker| _ = worker.tasks.parker.wake());
        }
    });
}

/// Brings the primary's team up to `wanted` threads if it can, and returns it with its size.
#[cold]
pub(super) fn grow_team(
    primary: &'static Thread,
    team: Option<&'static PrimaryState>,
    wanted: u32,
    main: WorkerMain,
) -> (&'static PrimaryState, u32) {
    // SAFETY: the team is between regions, and each worker comes from the pool or from the team that it outgrew.
    let assign = |team: &'static PrimaryState, number, thread| unsafe { team.assign(number, thread) };
    let team = match team {
        Some(team) if team.capacity() >= wanted => team,
        outgrown => {
            let spare = POOL.with(|pool| pool.take_team(wanted));
            let team = spare.unwrap_or_else(|| PrimaryState::new(wanted.max(SMALLEST_TEAM).next_power_of_two()));
            assign(team, 0, primary);
            if let Some(outgrown) = outgrown {
                (1..).zip(outgrown.take_workers().rev()).for_each(|(number, worker)| assign(team, number, worker));
                POOL.with(|pool| pool.put_team(outgrown));
            }
            team
        }
    };
    let size = || team.size.get();
    if size() < wanted {
        awake::set_cpus(config::get().cpus.len() as u32);
        sys::heap::match_libomps_thresholds();
        // A borrower comes here for every region, so it asks the kernel only once.
        let heritage = primary.heritage.get().filter(|_| lends_workers()).unwrap_or_else(Heritage::of_caller);
        if lends_workers() {
            primary.heritage.set(Some(heritage));
        }
        let add = |worker| assign(team, size(), worker);
        while size() < wanted
            && let Some(worker) = reuse(heritage)
        {
            add(worker);
        }
        if wanted - size() > FAN_OUT {
            spawn_many(primary, heritage, wanted - size(), main, add);
        }
        while size() < wanted
            && let Some(worker) = spawn_worker(primary, heritage, size(), wanted, main)
        {
            add(worker);
        }
    }
    (team, size().min(wanted))
}

/// A worker from the pool that is as good as a new one.
fn reuse(heritage: Heritage) -> Option<&'static Thread> {
    if lends_workers() {
        // Those that do not suit are other borrowers'.
        return POOL.with(|pool| {
            let position = pool.workers.iter().rposition(|worker| worker.heritage.get() == Some(heritage))?;
            Some(pool.workers.remove(position))
        });
    }
    loop {
        let worker = POOL.with(|pool| pool.workers.pop())?;
        if Heritage::of_worker(worker) == Some(heritage) {
            worker.tasks.parker.signals.offer(signals::current());
            return Some(worker);
        }
        // SAFETY: the worker has left the pool, so nobody else joins or detaches it. It is not waited for, because
        // its destructors may need a lock that the caller holds.
        unsafe { sys::thread::detach(dismiss(worker)) };
    }
}

/// Tells a worker that has been taken out of the pool to end. The caller must join or detach it.
fn dismiss(worker: &Thread) -> sys::thread::Handle {
    let handle = worker.handle.get();
    WORKERS.fetch_sub(1, SeqCst);
    // SAFETY: an idle worker has read its last message.
    unsafe { worker.mailbox.post(RegionStart::EXIT) };
    fence(SeqCst);
    worker.tasks.parker.wake();
    handle
}

/// Starts workers down a tree, where there are CPUs for that to pay and nothing is scarce. `spawn_worker` makes up for
/// any that are missing, and has the messages.
fn spawn_many(
    primary: &'static Thread,
    heritage: Heritage,
    count: u32,
    main: WorkerMain,
    add: impl Fn(&'static Thread),
) {
    let config = config::get();
    let is_scarce = || RETRY_AFTER.load(SeqCst) != 0 || sys::process::has_address_limit();
    if config.cpus.len() <= FAN_OUT as usize || is_scarce() || POOL.with(|pool| !pool.worker_states.is_empty()) {
        return;
    }
    let reserve =
        |taken: &AtomicU32, most| taken.fetch_update(SeqCst, SeqCst, |n| Some(n + count).filter(|&n| n < most));
    let Ok(_) = reserve(&WORKERS, config.settings.all_threads) else { return };
    let Ok(first) = reserve(&NEXT_ID, MAX_IDS) else {
        WORKERS.fetch_sub(count, SeqCst);
        return;
    };
    tree_start::start(primary, first..first + count, heritage.stack_sizes[0], main, |worker, handle| {
        let Some(handle) = handle else {
            WORKERS.fetch_sub(1, SeqCst);
            return POOL.with(|pool| pool.worker_states.push(worker));
        };
        worker.heritage.set(Some(heritage));
        worker.handle.set(handle);
        primary.emit(|| Event::ThreadCreated);
        add(worker);
    });
}

/// Starts a worker, unless a limit or the system forbids it.
fn spawn_worker(
    primary: &Thread,
    heritage: Heritage,
    have: u32,
    wanted: u32,
    main: WorkerMain,
) -> Option<&'static Thread> {
    let config = config::get();
    if clock::now() < RETRY_AFTER.load(SeqCst) {
        return None;
    }
    WORKERS.fetch_update(SeqCst, SeqCst, |n| (n + 1 < config.settings.all_threads).then_some(n + 1)).ok()?;
    let worker = state_from(|pool| pool.worker_states.pop());
    worker.heritage.set(Some(heritage));
    match start(worker, heritage.stack_sizes, main) {
        Ok(handle) => {
            worker.handle.set(handle);
            primary.emit(|| Event::ThreadCreated);
            Some(worker)
        }
        Err(cause) if config.settings.strict_threads => {
            fatal!("cannot create thread {have} of a team of {wanted}: {cause}; ending, as MONOMP_STRICT_THREADS asks")
        }
        Err(cause) => {
            warn_once!(
                "cannot create a thread: {cause}; running on a smaller team, {have} instead of {wanted}, until one can \
                 be. Some libraries (OpenBLAS) hang on a smaller team; MONOMP_STRICT_THREADS=true ends the program instead"
            );
            RETRY_AFTER.store(clock::now() + RETRY_INTERVAL_NS, SeqCst);
            WORKERS.fetch_sub(1, SeqCst);
            POOL.with(|pool| pool.worker_states.push(worker));
            None
        }
    }
}

fn start(
    worker: &'static Thread,
    [stack, smaller]: [usize; 2],
    main: WorkerMain,
) -> Result<sys::thread::Handle, Errno> {
    let spawn_with = |size| sys::thread::spawn(main, (&raw const *worker).cast_mut().cast(), size);
    let spawn = || spawn_with(stack).or_else(|cause| if smaller < stack { spawn_with(smaller) } else { Err(cause) });
    (1..CREATE_TRIES).fold(spawn(), |result, _| {
        result.or_else(|_| {
            Errno::preserved(|| clock::nap(CREATE_PAUSE_NS));
            spawn()
        })
    })
}

#[inline(never)]
pub(super) fn take_back_workers(team: &PrimaryState) {
    POOL.with(|pool| pool.workers.extend(team.take_workers()));
}

/// Whether a worker that has long been idle may end, which takes it out of the pool. `None` while a team has it.
pub fn may_retire(worker: &'static Thread) -> Option<bool> {
    let keep = if has_no_callers() { 0 } else { config::get().default_team as usize - 1 };
    POOL.with(|pool| {
        let position = pool.workers.iter().position(|&other| core::ptr::eq(other, worker))?;
        let surplus = pool.workers.len() > keep;
        if surplus {
            pool.workers.remove(position);
            WORKERS.fetch_sub(1, SeqCst);
            // SAFETY: the worker has left the pool, so nobody else joins or detaches it.
            unsafe { sys::thread::detach(worker.handle.get()) };
        }
        Some(surplus)
    })
}

/// A worker's last act.
pub fn recycle_worker(worker: &'static Thread) {
    worker.tasks.trim();
    worker.tasks.parker.signals.forget();
    worker.tasks.waiter.presence.take().inspect(|presence| presence.sleep());
    worker.detach();
    POOL.with(|pool| {
        pool.release_teams(worker);
        pool.worker_states.push(worker);
    });
}

/// Ends the caller's workers, if it has a state, and those in the pool. Other application threads keep theirs.
pub fn end_workers(caller: Option<&Thread>) {
    let workers = POOL.with(|pool| {
        caller.into_iter().for_each(|caller| pool.release_teams(caller));
        core::mem::take(&mut pool.workers)
    });
    for worker in workers {
        // SAFETY: the worker has left the pool, so nobody else joins or detaches it.
        unsafe { sys::thread::join(dismiss(worker)) };
    }
}

/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    CALLERS.store(Thread::if_known().is_some_and(|thread| !thread.is_ending.get()).into(), SeqCst);
    // SAFETY: by the contract above.
    unsafe { POOL.reset(Pool::EMPTY) };
    WORKERS.store(0, SeqCst);
    RETRY_AFTER.store(0, SeqCst);
    awake::reset_in_child();
}
