//! The callbacks for threads, regions, leagues and their implicit and initial tasks.

use super::callbacks::{self, scope};
use super::records::{IMPLICIT, INITIAL, Observed, Region, Task, UNDEFERRED};
use crate::events::Call;
use crate::events::Endpoint::{Begin, End};
use crate::sys::sanitizer;
use crate::team::Thread;
use alloc::boxed::Box;
use core::ptr::{from_ref, null, null_mut};

/// `ompt_parallel_flag_t`.
const INVOKER_PROGRAM: u32 = 1;
const INVOKER_RUNTIME: u32 = 2;
const LEAGUE: u32 = 1 << 30;
const TEAM: u32 = 1 << 31;

/// The index of an initial task that belongs to no league.
const OUTSIDE_LEAGUES: u32 = 1;

pub fn begin_thread(thread: &'static Thread, is_worker: bool) {
    let observed = Observed::begin(thread);
    callbacks::thread_begin(if is_worker { 2 } else { 1 }, observed.data());
    if !is_worker {
        observed.begin_initial_task(None);
    }
}

impl Region {
    fn is_league(&self) -> bool {
        self.flags & LEAGUE != 0
    }

    /// Where a race detector is told that a league's teams come after its start, and before its end. Archer gives each
    /// initial task a region of its own, and so cannot tell.
    fn start_and_end(&self) -> [usize; 2] {
        [from_ref(self).addr(), from_ref(self).addr() + 1]
    }
}

impl Observed {
    pub fn end_thread(self) -> Option<()> {
        if self.task().is_some() {
            self.pop_initial_task();
        }
        callbacks::thread_end(self.data());
        // SAFETY: this is the thread's last event.
        unsafe { self.end() };
        Some(())
    }

    /// The region that the thread's innermost frame is a part of.
    fn frames_region(self) -> Option<&'static Region> {
        // SAFETY: frames are never freed. The primary set the pointer before it started the team, and the region lasts
        // until after the join.
        unsafe { self.thread.nesting().parent.as_ref()?.tool_region.get().cast::<Region>().as_ref() }
    }

    /// Whether the thread's innermost region is the one that only carries a league's teams.
    pub fn is_in_carrier(self) -> bool {
        self.frames_region().is_some_and(Region::is_league)
    }

    fn start_region(self, size: u32, requested: u32, flags: u32) -> Option<&'static Region> {
        let task = self.task()?;
        let region = Region { size, flags, encountering: task, return_address: self.at(), ..Region::default() };
        task.started.set(Box::into_raw(Box::new(region)));
        let region = task.started()?;
        self.enter_runtime();
        callbacks::parallel_begin(task.data(), &task.frame, region.data.as_ptr(), requested, flags, self.at());
        Some(region)
    }

    fn finish_region(self) -> Option<()> {
        let (task, region) = (self.task()?, self.task()?.started()?);
        callbacks::parallel_end(region.data.as_ptr(), task.data(), region.flags, region.return_address);
        self.leave_runtime();
        // SAFETY: `start_region` boxed it, and its tasks have ended.
        drop(unsafe { Box::from_raw(task.started.replace(null_mut())) });
        Some(())
    }

    pub fn begin_region(self, size: u32, requested: u32, by_program: bool) -> Option<()> {
        let flags = TEAM | if by_program { INVOKER_PROGRAM } else { INVOKER_RUNTIME };
        let league = self.task().and_then(Task::started);
        let region = league.or_else(|| self.start_region(size, requested, flags));
        self.thread.member().frame.tool_region.set(region.map_or(null(), from_ref).cast());
        Some(())
    }

    pub fn end_region(self) -> Option<()> {
        self.task()?.started().filter(|region| !region.is_league()).and_then(|_| self.finish_region())
    }

    pub fn begin_implicit_task(self) -> Option<()> {
        let region = self.frames_region().filter(|region| !region.is_league())?;
        self.push_implicit_task(region, self.thread.member().number());
        Some(())
    }

    fn push_implicit_task(self, region: &Region, number: u32) {
        let flags = IMPLICIT | if region.size == 1 { UNDEFERRED } else { 0 };
        let task = self.push(Task { flags, number, region, ..Task::default() });
        self.take_address_of(region);
        if region.flags & INVOKER_PROGRAM != 0 && number == 0 {
            task.set_exit_to_caller(self.call());
        }
        callbacks::implicit_task(scope(Begin), task.region_data(), task.data(), region.size, number, IMPLICIT);
    }

    /// What a combined construct begins next has no call of its own.
    fn take_address_of(self, region: &Region) {
        self.thread.events().call.update(|call| Call { return_address: region.return_address, ..call });
    }

    pub fn end_body(self) -> Option<()> {
        self.task().filter(|_| !self.is_in_carrier()).map(|task| task.frame.exit.set(0))
    }

    pub fn end_implicit_task(self) -> Option<()> {
        if self.is_in_carrier() { None } else { self.pop_implicit_task() }
    }

    fn pop_implicit_task(self) -> Option<()> {
        let task = self.task().filter(|task| task.flags & IMPLICIT != 0)?;
        callbacks::implicit_task(scope(End), null_mut(), task.data(), task.region().size, task.number, IMPLICIT);
        // SAFETY: the task is not used again.
        unsafe { self.pop() };
        Some(())
    }

    pub fn begin_league(self, count: u32) -> Option<()> {
        let league = self.start_region(count, count, LEAGUE | INVOKER_RUNTIME)?;
        sanitizer::release(league.start_and_end()[0]);
        Some(())
    }

    pub fn end_league(self) -> Option<()> {
        sanitizer::acquire(self.task()?.started()?.start_and_end()[1]);
        self.finish_region()
    }

    /// A team of a league runs its body in a region of one thread, as tools know it from libomp.
    pub fn begin_initial_task(self, team: Option<u32>) -> Option<()> {
        let league = team.and_then(|_| self.task().and_then(Task::started).or_else(|| self.frames_region()));
        let own_region = Box::new(Region {
            data: league.map_or(0, |league| league.data.get()).into(),
            size: league.map_or(1, |league| league.size),
            encountering: league.map_or(null(), |league| league.encountering),
            ..Region::default()
        });
        let (region, number) = (&raw const *own_region, team.unwrap_or(0));
        let task = self.push(Task { flags: INITIAL, number, region, _own_region: Some(own_region), ..Task::default() });
        let index = team.unwrap_or(OUTSIDE_LEAGUES);
        callbacks::implicit_task(scope(Begin), task.region_data(), task.data(), task.region().size, index, INITIAL);
        sanitizer::acquire(league?.start_and_end()[0]);
        self.take_address_of(league?);
        self.push_implicit_task(self.start_region(1, 1, TEAM | INVOKER_RUNTIME)?, 0);
        Some(())
    }

    pub fn end_initial_task(self) -> Option<()> {
        if self.pop_implicit_task().is_some() {
            self.finish_region();
            sanitizer::release(self.task()?.region().encountering()?.started()?.start_and_end()[1]);
        }
        self.pop_initial_task()
    }

    fn pop_initial_task(self) -> Option<()> {
        let task = self.task()?;
        let index = if task.region().encountering().is_some() { task.number } else { OUTSIDE_LEAGUES };
        callbacks::implicit_task(scope(End), null_mut(), task.data(), 0, index, INITIAL);
        // SAFETY: the task is not used again.
        unsafe { self.pop() };
        Some(())
    }
}
