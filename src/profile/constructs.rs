//! Divides a thread's time in a region among the constructs that it meets.
//!
//! Each event ends a stretch of time. That goes to the innermost construct that is open: as *work* if the program's
//! code ran, and as *overhead* if the runtime's did. Waits are cut out of the stretches.

use super::format::{Activity, Construct, Kind, Schedule, Share, bucket};
use super::ledger::{Index, Key, Ledger, Shortcut};
use crate::hash::scatter;
use alloc::vec::Vec;
use core::mem::{replace, take};

/// `None` if the file had no room.
pub type Row = Option<&'static Construct>;

/// One thread's rows.
pub struct Rows {
    by_address: Index<Shortcut<Row>>,
    by_id: Index<Row>,
}

impl Rows {
    pub const fn new() -> Self {
        Self { by_address: Index::new(), by_id: Index::new() }
    }

    /// The row for the code at `address`, in the region that `share` is for.
    #[inline]
    pub fn find(&mut self, ledger: &mut Ledger, share: &Share, kind: Kind, address: usize, time: u64) -> Row {
        let key = key(share, kind, address as u64);
        let known = self.by_address.get(key).and_then(|known| known.if_current(time));
        known.unwrap_or_else(|| self.open(ledger, share, kind, address))
    }

    #[cold]
    fn open(&mut self, ledger: &mut Ledger, share: &Share, kind: Kind, address: usize) -> Row {
        let site = ledger.site_at(address);
        let row = self.by_id.get(key(share, kind, site.id)).copied().unwrap_or_else(|| {
            let row = ledger.append_detail::<Construct>(&[])?;
            row.region.set(share.site.get());
            row.size.set(share.size.get());
            row.number.set(share.number.get());
            row.site.set(site.id);
            row.kind.set(kind as u64);
            Some(row)
        });
        self.by_id.set(key(share, kind, site.id), row);
        self.by_address.set(key(share, kind, address as u64), Shortcut::new(site, row));
        row
    }
}

fn key(share: &Share, kind: Kind, place: u64) -> Key {
    (scatter(share.site.get() ^ kind as u64) ^ place, share.size.get() as u32, share.number.get() as u32)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Workshare,
    Task,
    /// The runtime has the thread, to wait for team-mates or tasks.
    Waiting,
    /// The runtime has the thread, to make a task.
    Creation,
}

struct Open {
    role: Role,
    row: Row,
    began: u64,
    work: u64,
}

/// A thread's time in one region. It is reused, so that a warm region allocates nothing.
#[derive(Default)]
pub struct Stopwatch {
    share: Option<&'static Share>,
    /// Where the current stretch began, moved on by the waits in it.
    mark: u64,
    open: Vec<Open>,
    /// The locks that the thread holds, by address. Its work meanwhile goes to the newest.
    held: Vec<(usize, Row)>,
    /// The lock that the thread has asked for.
    pub wanted: Row,
    /// All of its work, and the part since the last barrier or worksharing construct.
    work: u64,
    loose_work: u64,
    /// With the work that it had.
    last_workshare: Option<(&'static Construct, u64)>,
    pub at_join: bool,
}

fn add_work(row: Row, work: u64) {
    if let Some(row) = row {
        row.work.add(work);
        row.work_buckets.add(bucket(work) as u64);
    }
}

impl Stopwatch {
    pub fn start(&mut self, share: Option<&'static Share>, time: u64) {
        self.open.clear();
        self.held.clear();
        (self.share, self.mark, self.work, self.loose_work) = (share, time, 0, 0);
        (self.wanted, self.last_workshare, self.at_join) = (None, None, false);
    }

    pub fn mark(&self) -> u64 {
        self.mark
    }

    pub fn innermost(&self) -> Option<Role> {
        self.open.last().map(|open| open.role)
    }

    /// Whether the thread has left the region's body, and is not running a task either.
    pub fn is_outside(&self) -> bool {
        self.at_join && self.open.is_empty()
    }

    /// Ends a stretch. Up to `own_cost` of it was the profiler's, which would otherwise pass for a tiny task's work.
    #[inline]
    pub fn lap(&mut self, time: u64, own_cost: u64) {
        let elapsed = time.saturating_sub(replace(&mut self.mark, time));
        let runs_program = self.innermost().map_or(!self.at_join, |role| matches!(role, Role::Workshare | Role::Task));
        let work = if runs_program { elapsed.saturating_sub(own_cost) } else { 0 };
        self.work += work;
        match (self.held.last(), self.open.last_mut()) {
            (Some((_, lock)), _) => lock.iter().for_each(|lock| lock.work.add(work)),
            (None, Some(open)) => open.work += work,
            (None, None) => self.loose_work += work,
        }
        if let Some(share) = self.share {
            share.work.add(work);
        }
        self.add_overhead(self.open.last().and_then(|open| open.row), elapsed - work);
    }

    #[inline]
    fn add_overhead(&self, row: Row, overhead: u64) {
        self.share.iter().for_each(|share| share.overhead.add(overhead));
        row.iter().for_each(|row| row.overhead.add(overhead));
    }

    /// Cuts a wait out of the current stretch. `overhead` is the part of it that is the runtime's own cost.
    pub fn note_wait(&mut self, waited: u64, overhead: u64, is_for_lock: bool) {
        self.mark += waited;
        if self.is_outside() {
            return;
        }
        let row = self.wanted.or(self.open.last().and_then(|open| open.row));
        // A lock's row shows its waiting as such, though the region counts it as the runtime's.
        self.add_overhead(row.filter(|_| !is_for_lock), overhead);
        row.iter().for_each(|row| row.waiting.add(if is_for_lock { waited } else { waited - overhead }));
    }

    /// Like all that follow, it comes after a `lap`.
    pub fn begin(&mut self, role: Role, row: Row) {
        self.wanted = None;
        self.open.push(Open { role, row, began: self.mark, work: 0 });
    }

    /// A barrier takes the work that led up to it. That is how a static loop of GCC's, which makes no call, gets a row.
    pub fn begin_barrier(&mut self, row: Row) {
        add_work(row, take(&mut self.loose_work));
        self.begin(Role::Waiting, row);
    }

    /// The barrier that ends a worksharing construct is part of that one's row, which this returns. A compiler may not
    /// mark it: GCC's after a `single`, and Clang's for a loop's reduction, which a marked one then follows.
    pub fn begin_closing_barrier(&mut self, is_marked: bool) -> Row {
        let (row, work) = self.last_workshare?;
        let is_single = row.kind.get() == Kind::Single as u64;
        let is_clangs_loop = row.schedule.get() == Schedule::Static as u64 && row.has_runtime_schedule.get() == 0;
        if is_marked || is_single {
            self.last_workshare = None;
        } else if !is_clangs_loop {
            return None;
        }
        // GCC marks no end of a `single`, so its executor has counted all work up to here. The others do likewise.
        let more = take(&mut self.loose_work);
        row.work.add(more);
        row.work_buckets.add((bucket(work + more) - bucket(work)) as u64);
        self.begin(Role::Waiting, Some(row));
        Some(row)
    }

    /// Does nothing unless the innermost construct has this role.
    pub fn end(&mut self, role: Role, ledger: &mut Ledger) -> Option<()> {
        let Open { row, began, work, .. } = self.open.pop_if(|open| open.role == role)?;
        match role {
            Role::Workshare => {
                add_work(row, work);
                (self.last_workshare, self.loose_work) = (row.map(|row| (row, work)), 0);
                ledger.span(Activity::Construct, row?.kind.get() as u32, row?.site.get(), began, self.mark);
            }
            Role::Task => add_work(row, work),
            Role::Waiting | Role::Creation => {}
        }
        Some(())
    }

    pub fn acquired(&mut self, lock: usize) {
        let row = self.wanted.take();
        row.iter().for_each(|row| row.count.add(1));
        self.held.push((lock, row));
    }

    pub fn released(&mut self, lock: usize) {
        if let Some(position) = self.held.iter().rposition(|held| held.0 == lock) {
            self.held.remove(position);
        }
    }

    /// Ends the region's body, with whatever a cancellation left open, and returns the work in it.
    pub fn end_body(&mut self, ledger: &mut Ledger) -> u64 {
        while let Some(role) = self.innermost() {
            self.end(role, ledger);
        }
        self.held.clear();
        self.at_join = true;
        self.work
    }
}
