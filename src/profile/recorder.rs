//! Turns one thread's events into totals.
//!
//! A region takes its team's size times its duration, and that is split three ways. *Work* is what each member
//! spent in the program's code: the body and tasks. The *runtime's* part is the time by which the region outlasted its
//! slowest member, plus the cost of the constructs in the body. What is left is *imbalance*: waiting for team-mates.

use super::callers::Callers;
use super::constructs::{Role, Row, Rows, Stopwatch};
use super::format::{Activity, Caller, Calls, Kind, Schedule, Share, bucket};
use super::ledger::{Account, Ledger};
use super::pressure::Gauge;
use super::run::Run;
use crate::events::{Event, MutexKind, MutexStep, SyncKind, WaitKind, Work, WorkKind};
use crate::sys::{self, clock::now};
use crate::team::Thread;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A wait for team-mates counts as the construct's own cost up to this many nanoseconds, and as imbalance beyond.
const CONSTRUCT_COST: u64 = 1000;
/// A guess at the nanoseconds that allocating and filling a task take, before any event says that one is being made.
const ALLOCATION_COST: u64 = 50;

/// The longest time that a worker has spent in the body of a team's current region.
/// Relaxed: the join orders each worker's store before the primary's load.
#[repr(align(128))]
struct Slowest(AtomicU64);

impl Slowest {
    /// Two teams that share a cell blur only each other's split between imbalance and runtime.
    fn of(team: usize) -> &'static Self {
        static CELLS: [Slowest; 256] = [const { Slowest(AtomicU64::new(0)) }; 256];
        &CELLS[(crate::hash::scatter(team as u64) >> 56) as usize]
    }

    fn raise(&self, time: u64) {
        // In a large team most members then only read the line.
        if self.0.load(Relaxed) < time {
            self.0.fetch_max(time, Relaxed);
        }
    }
}

/// This thread's part in one region. It lasts beyond the body, because tasks may run at the join.
#[derive(Default)]
struct Part {
    site: u64,
    size: u32,
    number: u32,
    /// On the primary: when it opened the region.
    opened: Option<u64>,
    /// On the primary of an outermost region: the serial time before it.
    serial: Option<u64>,
    calls: Option<&'static Calls>,
    caller: Option<&'static Caller>,
    share: Option<&'static Share>,
    slowest: Option<&'static Slowest>,
    began: Option<u64>,
    address: usize,
    /// Until that loop has begun.
    has_combined_loop: bool,
    /// From `began` to the end of the body, or of the last task after it.
    inside: u64,
}

impl Part {
    fn reach(&mut self, time: u64) {
        self.inside = time.saturating_sub(self.began.unwrap_or(time));
        if let (None, Some(slowest)) = (self.opened, self.slowest) {
            slowest.raise(self.inside);
        }
    }
}

struct Task {
    /// 0 unless there is a timeline.
    site: u64,
    start: u64,
}

struct Wait {
    kind: WaitKind,
    start: u64,
    /// When the thread last began to spin or to sleep.
    changed: u64,
    /// It has ended, and the next reading of the clock will say when. That saves one while team-mates wait.
    is_over: bool,
}

/// Recording can start at any moment, so an event that ends something may find no beginning, and is then ignored.
pub struct Recorder {
    ledger: Ledger,
    gauge: Gauge,
    run: &'static Run,
    /// What recording one event takes.
    own_cost: u64,
    rows: Rows,
    /// `None` until the thread opens an outermost region.
    callers: Option<Callers>,
    parts: Vec<Part>,
    /// One for each part, and perhaps some to spare.
    watches: Vec<Stopwatch>,
    tasks: Vec<Task>,
    wait: Option<Wait>,
    last_team_size: Option<u32>,
}

impl Recorder {
    pub fn new(ledger: Ledger, gauge: Gauge, run: &'static Run, clock_cost: u64) -> Self {
        let (parts, watches, tasks) = (Vec::new(), Vec::new(), Vec::new());
        // A guess: the rest of an event costs twice as much as its reading of the clock.
        let (own_cost, rows) = (3 * clock_cost, Rows::new());
        Self {
            ledger,
            gauge,
            run,
            own_cost,
            rows,
            callers: None,
            parts,
            watches,
            tasks,
            wait: None,
            last_team_size: None,
        }
    }

    pub fn record(&mut self, event: Event) {
        let thread = self.ledger.thread;
        match event {
            Event::RegionBegin { site, size, .. } => self.begin_region(site, size),
            Event::RegionEnd => _ = self.end_region(),
            Event::WorkBegin { site, number, size, team, has_loop } => {
                self.begin_work(site, number, size, team);
                self.current()
                    .into_iter()
                    .for_each(|(part, _)| (part.address, part.has_combined_loop) = (site, has_loop));
            }
            Event::WorkEnd => _ = self.end_work(),
            Event::TaskBegin { site } => self.begin_task(site),
            Event::TaskEnd => _ = self.end_task(),
            Event::WaitBegin(kind) => {
                let start = self.clock();
                self.wait = Some(Wait { kind, start, changed: start, is_over: false });
            }
            Event::WaitEnd => _ = self.end_wait(),
            Event::Sleep => _ = self.sleep(),
            Event::Wake => _ = self.wake(),
            Event::ConstructBegin(work) => _ = self.begin_workshare(work),
            Event::ConstructEnd(_) => _ = self.end(Role::Workshare, 0),
            Event::SyncBegin(kind) => _ = self.begin_sync(kind),
            Event::SyncEnd(_) => _ = self.end(Role::Waiting, 0),
            Event::TaskCreate { site, .. } => {
                _ = self.begin(Role::Creation, Kind::Task, site, self.own_cost + ALLOCATION_COST)
            }
            Event::TaskSubmitted => _ = self.end(Role::Creation, 0),
            Event::Mutex { kind, step, address } => _ = self.step_on_lock(kind, step, address),
            Event::ThreadCreated => thread.threads_created.add(1),
            Event::Contended => thread.contentions.add(1),
            _ => {}
        }
    }

    /// The innermost region, once the thread has begun its part there.
    #[inline]
    fn current(&mut self) -> Option<(&mut Part, &mut Stopwatch)> {
        let watch = self.watches.get_mut(self.parts.len().checked_sub(1)?)?;
        Some((self.parts.last_mut().filter(|part| part.began.is_some())?, watch))
    }

    #[inline]
    fn clock(&mut self) -> u64 {
        let time = now();
        self.settle_wait(time);
        time
    }

    fn begin_region(&mut self, address: usize, size: u32) {
        let is_outermost = self.parts.is_empty();
        if is_outermost && self.last_team_size.replace(size).is_some_and(|last| last != size) {
            self.ledger.thread.resizes.add(1);
        }
        if is_outermost && self.callers.is_none() {
            self.run.note_caller();
            self.callers = Some(Callers::new());
        }
        let (Account { site, calls, share }, time) = self.ledger.enter(address, size, 0);
        self.settle_wait(time);
        if calls.is_none() || share.is_none() {
            self.ledger.thread.dropped_totals.add(1);
        }
        let serial = is_outermost.then(|| self.run.open(time));
        self.parts.push(Part { site, size, calls, share, serial, opened: Some(time), ..Part::default() });
    }

    fn end_region(&mut self) -> Option<()> {
        let slowest = self.parts.last().filter(|part| part.opened.is_some())?.slowest;
        slowest.inspect(|&slowest| sys::prefetch_for_write(slowest));
        let end = self.clock();
        let part = self.parts.pop()?;
        let took = end - part.opened?;
        if let Some(serial) = part.serial {
            self.run.close(end);
            if let Some(caller) = part.caller {
                caller.count.add(1);
                caller.total.add(took);
                caller.serial.add(serial);
            }
        }
        self.ledger.span(Activity::Region, part.size, part.site, part.opened?, end);
        let workers = slowest.map_or(0, |slowest| slowest.0.swap(0, Relaxed));
        if let Some(calls) = part.calls {
            calls.count.add(1);
            calls.total.add(took);
            calls.shortest.set(calls.shortest.get().min(took));
            calls.longest.set(calls.longest.get().max(took));
            calls.inside.add(part.inside.max(workers).min(took));
            calls.histogram[bucket(took)].add(1);
        }
        self.gauge.advance(self.ledger.thread, took, end, part.serial.is_some());
        Some(())
    }

    fn begin_work(&mut self, address: usize, number: u32, size: u32, team: usize) {
        let slowest = (size > 1).then(|| Slowest::of(team));
        let (share, time) = match self.parts.last_mut().filter(|part| part.opened.is_some() && part.began.is_none()) {
            Some(part) => {
                // Here and not as the region begins, so that it overlaps the workers' start.
                if let Some(callers) = self.callers.as_mut().filter(|_| part.serial.is_some()) {
                    part.caller = callers.find(&mut self.ledger, part.site);
                }
                let (share, time) = (part.share, now());
                (part.slowest, part.began) = (slowest, Some(time));
                (share, time)
            }
            None => {
                // The line travels while the region runs. The last to start is the likeliest to write it.
                slowest.filter(|_| number + 1 == size).inspect(|&slowest| sys::prefetch_for_write(slowest));
                let (Account { site, share, .. }, time) = self.ledger.enter(address, size, number);
                self.settle_wait(time);
                // For a worker, the previous region is now over.
                self.parts.pop_if(|part| part.opened.is_none());
                if share.is_none() {
                    self.ledger.thread.dropped_totals.add(1);
                }
                self.parts.push(Part { site, size, number, share, slowest, began: Some(time), ..Part::default() });
                (share, time)
            }
        };
        if self.watches.len() < self.parts.len() {
            self.watches.resize_with(self.parts.len(), Stopwatch::default);
        }
        self.watches[self.parts.len() - 1].start(share, time);
    }

    fn end_work(&mut self) -> Option<()> {
        let end = self.clock();
        let watch = self.watches.get_mut(self.parts.len().checked_sub(1)?).filter(|watch| !watch.at_join)?;
        let part = self.parts.last_mut()?;
        let began = part.began?;
        part.reach(end);
        watch.lap(end, 0);
        let work = watch.end_body(&mut self.ledger);
        if let Some(share) = part.share {
            share.count.add(1);
            share.work_buckets.add(bucket(work) as u64);
        }
        self.ledger.span(Activity::Work, part.number, part.site, began, end);
        if part.opened.is_none() {
            self.gauge.advance(self.ledger.thread, part.inside, end, false);
        }
        Some(())
    }

    /// Ends a stretch of the innermost region's time, if there is such a region.
    #[inline]
    fn lap(&mut self, own_cost: u64) -> Option<&mut Stopwatch> {
        self.current()?;
        let time = self.clock();
        let (_, watch) = self.current()?;
        watch.lap(time, own_cost);
        Some(watch)
    }

    #[inline]
    fn row(&mut self, kind: Kind, address: usize) -> Row {
        let (part, watch) = self.current()?;
        let (share, time) = (part.share?, watch.mark());
        self.rows.find(&mut self.ledger, share, kind, address, time)
    }

    /// Opens a construct, and counts it unless it is a task that is only being made.
    #[inline]
    fn begin(&mut self, role: Role, kind: Kind, address: usize, own_cost: u64) -> Row {
        self.lap(own_cost)?;
        let row = self.row(kind, address);
        self.current()?.1.begin(role, row);
        row.inspect(|row| row.count.add((role != Role::Creation).into()))
    }

    #[inline]
    fn end(&mut self, role: Role, own_cost: u64) -> Option<()> {
        self.lap(own_cost)?;
        self.watches[self.parts.len() - 1].end(role, &mut self.ledger)
    }

    fn begin_workshare(&mut self, work: Work) -> Option<()> {
        let (kind, schedule) = match work.kind {
            WorkKind::StaticLoop | WorkKind::Distribute => (Kind::Loop, Some(Schedule::Static)),
            WorkKind::DynamicLoop => (Kind::Loop, Some(Schedule::Dynamic)),
            WorkKind::GuidedLoop => (Kind::Loop, Some(Schedule::Guided)),
            WorkKind::Sections => (Kind::Sections, None),
            WorkKind::SingleExecutor | WorkKind::SingleOther => (Kind::Single, None),
            WorkKind::Scope => (Kind::Scope, None),
        };
        let address = self.call_site();
        let row = self.begin(Role::Workshare, kind, address, 0);
        let is_dynamic = schedule? != Schedule::Static;
        self.current()?.0.share?.dynamic_loops.add(is_dynamic.into());
        row?.schedule.set(schedule? as u64);
        row?.has_runtime_schedule.set(work.is_runtime.into());
        row?.iterations.add(work.count);
        Some(())
    }

    fn begin_sync(&mut self, kind: SyncKind) -> Option<()> {
        let address = self.call_site();
        match kind {
            SyncKind::Taskwait => _ = self.begin(Role::Waiting, Kind::Taskwait, address, self.own_cost),
            SyncKind::Taskgroup => _ = self.begin(Role::Waiting, Kind::Taskgroup, address, self.own_cost),
            _ => {
                let (watch, is_marked) = (self.lap(0)?, kind == SyncKind::WorkshareBarrier);
                match (kind != SyncKind::ExplicitBarrier).then(|| watch.begin_closing_barrier(is_marked)).flatten() {
                    Some(row) if row.barrier.get() == 0 && row.kind.get() == Kind::Single as u64 => {
                        row.barrier.set(self.ledger.site_at(address).id);
                    }
                    Some(_) => {}
                    None => {
                        let row = self.row(Kind::Barrier, address).inspect(|row| row.count.add(1));
                        self.current()?.1.begin_barrier(row);
                    }
                }
            }
        }
        Some(())
    }

    fn step_on_lock(&mut self, kind: MutexKind, step: MutexStep, lock: usize) -> Option<()> {
        match step {
            // The row is found before the lock is held, so as not to keep others waiting.
            MutexStep::Acquire { .. } => {
                let kind = match kind {
                    MutexKind::Lock | MutexKind::NestLock => Kind::Lock,
                    MutexKind::Critical => Kind::Critical,
                    MutexKind::Atomic => Kind::Atomic,
                    MutexKind::Ordered => Kind::Ordered,
                };
                let address = self.call_site();
                self.current()?.1.wanted = self.row(kind, address);
            }
            MutexStep::Acquired { .. } => self.lap(0)?.acquired(lock),
            MutexStep::Released => self.lap(0)?.released(lock),
            MutexStep::Nested(_) => self.current()?.1.wanted = None,
            MutexStep::Init { .. } | MutexStep::Destroy => {}
        }
        Some(())
    }

    /// An address inside the program's call for the construct. A loop that is combined with its region has no call,
    /// and a tail call from the region's body returns to the runtime. Both take the region's address.
    #[inline]
    fn call_site(&mut self) -> usize {
        let call = Thread::if_known().and_then(|thread| thread.return_address().checked_sub(1));
        let call = call.filter(|call| !self.run.own_code.contains(call));
        let Some((part, _)) = self.current() else { return 0 };
        if take(&mut part.has_combined_loop) { part.address } else { call.unwrap_or(part.address) }
    }

    fn begin_task(&mut self, address: usize) {
        self.begin(Role::Task, Kind::Task, address, self.own_cost);
        let mark = self.current().map(|(part, watch)| {
            part.share.into_iter().for_each(|share| share.tasks.add(1));
            watch.mark()
        });
        let site = if self.ledger.has_timeline() { self.ledger.enter(address, 0, 0).0.site } else { 0 };
        let start = mark.unwrap_or_else(|| self.clock());
        self.tasks.push(Task { site, start });
    }

    fn end_task(&mut self) -> Option<()> {
        let Task { site, start } = self.tasks.pop()?;
        self.end(Role::Task, self.own_cost);
        let end = self.current().map(|(_, watch)| watch.mark()).unwrap_or_else(|| self.clock());
        self.ledger.span(Activity::Task, 0, site, start, end);

        let (part, _) = self.current().filter(|(_, watch)| watch.is_outside())?;
        // Not after every small task, which would pass the team's cell from core to core.
        if end - part.began? > part.inside + part.inside / 64 {
            part.reach(end);
        }
        self.gauge.advance(self.ledger.thread, end - start, end, false);
        Some(())
    }

    fn end_wait(&mut self) -> Option<()> {
        let wait = self.wait.as_mut()?;
        wait.is_over = true;
        let is_followed_by_event = matches!(wait.kind, WaitKind::Idle | WaitKind::Join)
            || self.current().is_some_and(|(_, watch)| watch.innermost() == Some(Role::Waiting));
        (!is_followed_by_event).then(|| _ = self.clock())
    }

    #[inline]
    fn settle_wait(&mut self, end: u64) {
        if let Some(wait) = self.wait.take_if(|wait| wait.is_over) {
            self.count_wait(wait, end);
        }
    }

    fn count_wait(&mut self, Wait { kind, start, changed, .. }: Wait, end: u64) -> Option<()> {
        self.ledger.thread.spinning.add(end - changed);
        self.ledger.span(activity(kind), 0, 0, start, end);

        let ((part, watch), waited) = (self.current()?, end - start);
        let overhead = if kind == WaitKind::Lock { waited } else { waited.min(CONSTRUCT_COST) };
        watch.note_wait(waited, overhead, kind == WaitKind::Lock);
        if kind == WaitKind::Turn {
            part.share?.turns.add(waited - overhead);
        }
        Some(())
    }

    /// Ends a stretch of spinning or of sleep, and returns it.
    fn change_state(&mut self) -> Option<(u64, u64)> {
        let (wait, end) = (self.wait.as_mut()?, now());
        Some((replace(&mut wait.changed, end), end))
    }

    fn sleep(&mut self) -> Option<()> {
        self.ledger.thread.sleeps.add(1);
        let (start, end) = self.change_state()?;
        self.ledger.thread.spinning.add(end - start);
        Some(())
    }

    fn wake(&mut self) -> Option<()> {
        let (start, end) = self.change_state()?;
        self.ledger.span(Activity::Sleep, 0, 0, start, end);
        Some(())
    }
}

fn activity(kind: WaitKind) -> Activity {
    match kind {
        WaitKind::Idle => Activity::Idle,
        WaitKind::Join => Activity::Join,
        WaitKind::Barrier => Activity::Barrier,
        WaitKind::Tasks => Activity::TaskWait,
        WaitKind::Lock => Activity::Lock,
        WaitKind::Turn => Activity::Turn,
    }
}
