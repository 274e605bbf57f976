//! One thread's part in one region.

use super::{PrimaryState, Team, Thread};
use crate::dialect::Dialect;
use crate::events::Work;
use crate::icv::Icvs;
use crate::places::Placement;
use crate::sync::Published;
use crate::sys::float::Controls;
use crate::task::{Group, Scheduler, Task, TaskPosition};
use crate::workshare::Progress;
use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::sync::atomic::AtomicU32;

/// An initial thread with all the teams nested under it, which together keep to one thread limit.
#[derive(Default)]
pub struct ContentionGroup {
    /// Workers in its teams, counted only under a limit.
    pub busy: AtomicU32,
    /// The initial thread sets it outside its regions.
    pub league: Published<LeaguePosition>,
}

/// A contention group's position among the teams of a `teams` construct.
#[derive(Clone, Copy, Default)]
pub struct LeaguePosition {
    pub number: u32,
    pub count: u32,
    /// Whether other teams of that construct run at the same time.
    pub concurrent: bool,
}

impl LeaguePosition {
    pub const ALONE: Self = Self { number: 0, count: 1, concurrent: false };
}

/// Where a region stands among those around it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Nesting {
    /// The primary's frame in the enclosing region; null at level 0.
    pub parent: *const Frame,
    pub contention_group: *const ContentionGroup,
    pub level: u32,
    pub active_level: u32,
}

/// A thread keeps a chain of these, one for each depth that it has ever been at.
#[derive(Default)]
pub struct Frame {
    pub implicit: Task,
    pub position: TaskPosition,
    /// `None` in a team of one.
    pub team: Cell<Option<&'static Team>>,
    /// On the primary, while `team` is set.
    pub primary: Cell<Option<&'static PrimaryState>>,
    pub nesting: Cell<Nesting>,
    pub placement: Cell<Placement>,
    pub dialect: Cell<Dialect>,
    /// Whether it is a team of one that nobody places or listens to.
    pub is_bare: Cell<bool>,
    /// Whether the team's threads must take turns on the CPUs.
    pub is_crowded: Cell<bool>,
    /// Workers that the primary counted against the thread limit.
    pub reserved: Cell<u32>,
    /// Whether the primary counts among the callers that share the free CPUs.
    pub dynamic: Cell<bool>,
    /// The primary's, at the start of the region.
    pub float: Cell<Controls>,
    /// The primary's first argument, which workers may have written to.
    pub shared: Cell<*const u8>,
    /// The task to go back to.
    suspended: Cell<*const Task>,
    pub(super) outer: Option<&'static Frame>,
    inner: Cell<Option<&'static Frame>>,
    pub work: Progress,
    /// Used only at level 0.
    pub own_contention_group: ContentionGroup,
    /// The construct whose beginning listeners have heard of, but not its end.
    pub open_construct: Cell<Option<Work>>,
    /// The tool's record of the region that the thread has started from this frame, for its workers to find.
    pub tool_region: Cell<*const ()>,
}

impl Frame {
    #[cold]
    pub(super) fn new_in(room: &'static mut MaybeUninit<Self>, outer: Option<&'static Frame>) -> &'static Self {
        let frame = &*room.write(Self { outer, ..Self::default() });
        if let Some(outer) = outer {
            outer.inner.set(Some(frame));
        }
        frame
    }

    pub fn inner(&'static self) -> &'static Self {
        self.inner.get().unwrap_or_else(|| Self::new_in(Box::leak(Box::new_uninit()), Some(self)))
    }

    pub fn contention_group(&self) -> &ContentionGroup {
        // SAFETY: it belongs to a frame, and frames are never freed.
        unsafe { &*self.nesting.get().contention_group }
    }

    pub fn leads_concurrent_team(&self) -> bool {
        self.nesting.get().level == 0 && self.contention_group().league.get().concurrent
    }

    /// The nesting of a region that this frame's thread starts.
    pub fn nesting_inside(&self, size: u32) -> Nesting {
        let Nesting { contention_group, level, active_level, .. } = self.nesting.get();
        Nesting { parent: self, contention_group, level: level + 1, active_level: active_level + u32::from(size > 1) }
    }

    pub fn take_dialect(&self, dialect: Dialect) {
        self.dialect.set(dialect);
        if dialect.restores_float_controls() {
            self.float.set(Controls::current());
        }
    }

    pub fn restore_float(&self) {
        if self.dialect.get().restores_float_controls() {
            self.float.get().impose();
        }
    }

    pub fn assign_alone(&self) {
        // A frame that has no queues was last assigned alone.
        if self.position.queues.get().is_some() {
            self.assign(None, 0, 1, 1);
        }
    }

    pub fn assign(&self, team: Option<&'static Team>, number: u32, size: u32, region: u64) {
        self.team.set(team);
        self.position.queues.set(team.map(|team| &team.queues));
        self.position.number.set(number);
        self.position.size.set(size);
        self.position.region.set(region);
        self.position.phase.set(region);
        self.position.deferred.set(0);
        self.position.deferred_at_wait.set(0);
    }

    /// Makes this the frame of an initial thread, at level 0.
    pub fn begin_initial_thread(&self, league: LeaguePosition) {
        self.assign_alone();
        self.nesting.set(Nesting { contention_group: &self.own_contention_group, ..Nesting::default() });
        // SAFETY: no region is open inside this frame.
        unsafe { self.own_contention_group.league.set(league) };
    }

    /// In a forked child: makes this a team of one, under which a new region gets a full team.
    pub(super) fn isolate(&self) {
        self.assign(None, 0, 1, 1);
        self.position.private_queues.take();
        self.reserved.set(0);
        self.dynamic.set(false);
        self.placement.take();
        self.nesting.set(Nesting { active_level: 0, ..self.nesting.get() });
        self.contention_group().busy.store(0, core::sync::atomic::Ordering::SeqCst);
        self.implicit.disown_children();
        // SAFETY: a suspended task outlasts the region that it started.
        unsafe { self.suspended.get().as_ref() }.into_iter().for_each(Task::disown_lineage);
    }
}

/// The calling thread, in its innermost region.
#[derive(Clone, Copy)]
pub struct Member {
    pub thread: &'static Thread,
    pub frame: &'static Frame,
}

impl Member {
    pub fn league(self) -> LeaguePosition {
        self.frame.contention_group().league.get()
    }

    /// The number of this thread's ancestor at a level, and the size of its team.
    pub fn ancestor(self, level: u32) -> Option<(u32, u32)> {
        // SAFETY: frames are never freed, and what is read here stays put while a region is open inside that frame's.
        let chain = core::iter::successors(Some(self.frame), |frame| unsafe { frame.nesting.get().parent.as_ref() });
        let frame = chain.take_while(|frame| frame.nesting.get().level >= level).last()?;
        Some((frame.position.number.get(), frame.position.size.get()))
    }

    pub fn number(self) -> u32 {
        self.frame.position.number.get()
    }

    pub fn size(self) -> u32 {
        self.frame.position.size.get()
    }

    pub fn scheduler(self) -> Scheduler {
        Scheduler { thread: &self.thread.tasks, position: &self.frame.position }
    }

    /// Makes the frame, which has been assigned, the thread's innermost, and starts its implicit task.
    #[inline(always)]
    pub fn enter(self, icvs: Icvs, group: *const Group) {
        self.frame.suspended.set(self.thread.tasks.task_pointer());
        self.frame.implicit.begin_implicit(&self.thread.tasks, icvs, group);
        self.thread.set_frame(self.frame);
    }

    /// Goes back to the enclosing frame.
    #[inline(always)]
    pub fn leave(self) {
        let Some(outer) = self.frame.outer else { fatal!("a parallel region ended that had not begun") };
        // SAFETY: `enter` suspended that task.
        unsafe { self.thread.tasks.switch_to(self.frame.suspended.get()) };
        self.thread.set_frame(outer);
    }
}
