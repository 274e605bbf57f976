//! Turns one thread's events into totals.
//!
//! A region takes its team's size times its duration, and that is split three ways. *Work* is what each member
//! spent in the body or in tasks, less its waits there. The *runtime's* part is the time by which the region outlasted
//! its slowest member, plus the cost of the waits in the body. What is left is *imbalance*: waiting for team-mates.

use super::format::{Activity, Calls, Share, bucket};
use super::ledger::{Account, Ledger};
use super::pressure::Gauge;
use crate::events::{Event, WaitKind};
use crate::sys::clock::now;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A wait for team-mates counts as the construct's own cost up to this many nanoseconds, and as imbalance beyond.
const CONSTRUCT_COST: u64 = 1000;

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
    calls: Option<&'static Calls>,
    share: Option<&'static Share>,
    slowest: Option<&'static Slowest>,
    began: Option<u64>,
    at_join: bool,
    /// From `began` to the end of the body, or of the last task after it.
    inside: u64,
    /// Waits that are not yet taken off the work.
    waited: u64,
    task_depth: u32,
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
    /// A task that only carries on the thread's work is not timed.
    start: Option<u64>,
}

struct Wait {
    kind: WaitKind,
    start: u64,
    /// When the thread last began to spin or to sleep.
    changed: u64,
}

/// Recording can start at any moment, so an event that ends something may find no beginning, and is then ignored.
pub struct Recorder {
    ledger: Ledger,
    gauge: Gauge,
    parts: Vec<Part>,
    tasks: Vec<Task>,
    wait: Option<Wait>,
    last_team_size: Option<u32>,
}

impl Recorder {
    pub fn new(ledger: Ledger, gauge: Gauge) -> Self {
        Self { ledger, gauge, parts: Vec::new(), tasks: Vec::new(), wait: None, last_team_size: None }
    }

    #[allow(unreachable_patterns, clippy::unneeded_struct_pattern, reason = "the seam has more than a profile needs")]
    pub fn record(&mut self, event: Event) {
        let thread = self.ledger.thread;
        match event {
            Event::RegionBegin { site, size, .. } => self.begin_region(site, size),
            Event::RegionEnd { .. } => _ = self.end_region(),
            Event::WorkBegin { site, number, size, team, .. } => self.begin_work(site, number, size, team),
            Event::WorkEnd { .. } => _ = self.end_work(),
            Event::TaskBegin { site, .. } => self.begin_task(site),
            Event::TaskEnd { .. } => _ = self.end_task(),
            Event::WaitBegin(kind) => {
                let start = now();
                self.wait = Some(Wait { kind, start, changed: start });
            }
            Event::WaitEnd => _ = self.end_wait(),
            Event::Sleep => _ = self.sleep(),
            Event::Wake => _ = self.wake(),
            Event::DynamicLoop => {
                // A worker enters a combined loop before its part begins, so the part here may be an earlier region's.
                let share = self.parts.last().filter(|part| !part.at_join).and_then(|part| part.share);
                share.into_iter().for_each(|share| share.dynamic_loops.add(1));
            }
            Event::ThreadCreated => thread.threads_created.add(1),
            Event::Contended => thread.contentions.add(1),
            _ => {}
        }
    }

    fn begin_region(&mut self, address: usize, size: u32) {
        if self.parts.is_empty() && self.last_team_size.replace(size).is_some_and(|last| last != size) {
            self.ledger.thread.resizes.add(1);
        }
        let (Account { site, calls, share }, time) = self.ledger.enter(address, size, 0);
        if calls.is_none() || share.is_none() {
            self.ledger.thread.dropped_totals.add(1);
        }
        self.parts.push(Part { site, size, calls, share, opened: Some(time), ..Part::default() });
    }

    fn end_region(&mut self) -> Option<()> {
        let end = now();
        let part = self.parts.pop_if(|part| part.opened.is_some())?;
        let took = end - part.opened?;
        let workers = part.slowest.map_or(0, |slowest| slowest.0.swap(0, Relaxed));
        if let Some(calls) = part.calls {
            calls.count.add(1);
            calls.total.add(took);
            calls.shortest.set(calls.shortest.get().min(took));
            calls.longest.set(calls.longest.get().max(took));
            calls.inside.add(part.inside.max(workers).min(took));
            calls.histogram[bucket(took)].add(1);
        }
        self.ledger.span(Activity::Region, part.size, part.site, part.opened?, end);
        self.gauge.advance(self.ledger.thread, took, end);
        Some(())
    }

    fn begin_work(&mut self, address: usize, number: u32, size: u32, team: usize) {
        let slowest = (size > 1).then(|| Slowest::of(team));
        if let Some(part) = self.parts.last_mut().filter(|part| part.opened.is_some() && part.began.is_none()) {
            (part.slowest, part.began) = (slowest, Some(now()));
            return;
        }
        // A worker, for which the previous region is now over.
        self.parts.pop_if(|part| part.opened.is_none());
        let (Account { site, share, .. }, time) = self.ledger.enter(address, size, number);
        if share.is_none() {
            self.ledger.thread.dropped_totals.add(1);
        }
        self.parts.push(Part { site, size, number, share, slowest, began: Some(time), ..Part::default() });
    }

    fn end_work(&mut self) -> Option<()> {
        let end = now();
        let part = self.parts.last_mut().filter(|part| !part.at_join)?;
        let began = part.began?;
        part.at_join = true;
        part.reach(end);
        let work = part.inside.saturating_sub(take(&mut part.waited));
        if let Some(share) = part.share {
            share.count.add(1);
            share.work.add(work);
            share.work_buckets.add(bucket(work) as u64);
        }
        self.ledger.span(Activity::Work, part.number, part.site, began, end);
        if part.opened.is_none() {
            self.gauge.advance(self.ledger.thread, part.inside, end);
        }
        Some(())
    }

    fn begin_task(&mut self, address: usize) {
        let mut follows_body = false;
        if let Some(part) = self.parts.last_mut() {
            follows_body = part.at_join && part.task_depth == 0;
            part.task_depth += 1;
            part.share.into_iter().for_each(|share| share.tasks.add(1));
        }
        self.tasks.push(if self.ledger.has_timeline() {
            let (account, time) = self.ledger.enter(address, 0, 0);
            Task { site: account.site, start: Some(time) }
        } else {
            Task { site: 0, start: follows_body.then(now) }
        });
    }

    fn end_task(&mut self) -> Option<()> {
        let Task { site, start } = self.tasks.pop()?;
        if let Some(part) = self.parts.last_mut() {
            part.task_depth = part.task_depth.saturating_sub(1);
        }
        let (start, end) = (start?, now());
        self.ledger.span(Activity::Task, 0, site, start, end);

        let part = self.parts.last_mut().filter(|part| part.at_join && part.task_depth == 0)?;
        part.share?.work.add((end - start).saturating_sub(take(&mut part.waited)));
        // Not after every small task, which would pass the team's cell from core to core.
        if end - part.began? > part.inside + part.inside / 64 {
            part.reach(end);
        }
        self.gauge.advance(self.ledger.thread, end - start, end);
        Some(())
    }

    fn end_wait(&mut self) -> Option<()> {
        let (Wait { kind, start, changed }, end) = (self.wait.take()?, now());
        self.ledger.thread.spinning.add(end - changed);
        self.ledger.span(activity(kind), 0, 0, start, end);

        let part =
            self.parts.last_mut().filter(|part| part.began.is_some() && (!part.at_join || part.task_depth > 0))?;
        let (share, waited) = (part.share?, end - start);
        part.waited += waited;
        let overhead = if kind == WaitKind::Lock { waited } else { waited.min(CONSTRUCT_COST) };
        share.overhead.add(overhead);
        if kind == WaitKind::Turn {
            share.turns.add(waited - overhead);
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
