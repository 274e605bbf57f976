//! One thread's part in one region.

use super::{Team, Thread};
use crate::dialect::Dialect;
use crate::icv::Icvs;
use crate::places::Placement;
use crate::sys::float::Controls;
use crate::task::{Context, Group, Post, Task};
use crate::workshare::Progress;
use alloc::boxed::Box;
use core::cell::Cell;
use core::ptr::null;
use core::sync::atomic::AtomicU32;

/// An initial thread with all the teams nested under it, which together keep to one thread limit.
#[derive(Default)]
pub struct League {
    /// Workers in its teams, counted only under a limit.
    pub busy: AtomicU32,
    /// Its position in a `teams` construct.
    pub number: Cell<u32>,
    pub count: Cell<u32>,
    /// Whether other teams of that construct run at the same time.
    pub concurrent: Cell<bool>,
}

/// Where a region stands among those around it.
#[derive(Clone, Copy, PartialEq)]
pub struct Nest {
    /// The primary's frame in the enclosing region; null at level 0.
    pub parent: *const Frame,
    pub league: *const League,
    pub level: u32,
    pub active_level: u32,
}

impl Nest {
    pub const OUTERMOST: Self = Self { parent: null(), league: null(), level: 0, active_level: 0 };
}

/// A thread keeps a chain of these, one for each depth that it has ever been at.
pub struct Frame {
    pub implicit: Task,
    pub post: Post,
    /// `None` in a team of one.
    pub team: Cell<Option<&'static Team>>,
    pub nest: Cell<Nest>,
    pub placement: Cell<Placement>,
    pub dialect: Cell<Dialect>,
    /// Whether it is a team of one that nobody places or listens to.
    pub is_bare: Cell<bool>,
    /// The tree's radix, as a power of two.
    pub radix_bits: Cell<u32>,
    /// Workers that the primary counted against the thread limit.
    pub reserved: Cell<u32>,
    /// Whether the primary counts among the callers that share the free CPUs.
    pub elastic: Cell<bool>,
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
    pub own_league: League,
}

impl Frame {
    #[cold]
    pub(super) fn new(outer: Option<&'static Frame>) -> &'static Self {
        let frame = Box::leak(Box::new(Self {
            implicit: Task::implicit(),
            post: Post::new(),
            team: Cell::new(None),
            nest: Cell::new(Nest::OUTERMOST),
            placement: Cell::default(),
            dialect: Cell::default(),
            is_bare: Cell::new(false),
            radix_bits: Cell::new(1),
            reserved: Cell::new(0),
            elastic: Cell::new(false),
            float: Cell::default(),
            shared: Cell::new(null()),
            suspended: Cell::new(null()),
            outer,
            inner: Cell::new(None),
            work: Progress::default(),
            own_league: League::default(),
        }));
        outer.inspect(|outer| outer.inner.set(Some(frame)));
        frame
    }

    #[inline(always)]
    pub fn inner(&'static self) -> &'static Self {
        self.inner.get().unwrap_or_else(|| Self::new(Some(self)))
    }

    #[inline(always)]
    pub fn league(&self) -> &League {
        // SAFETY: it belongs to a frame, and frames are never freed.
        unsafe { &*self.nest.get().league }
    }

    pub fn leads_concurrent_team(&self) -> bool {
        self.nest.get().level == 0 && self.league().concurrent.get()
    }

    /// The frame of this thread's ancestor at a level. Only its number and size may be read.
    pub fn ancestor(&self, level: u32) -> Option<&Frame> {
        // SAFETY: frames are never freed, and an enclosing region outlasts this one.
        let chain = core::iter::successors(Some(self), |frame| unsafe { frame.nest.get().parent.as_ref() });
        chain.take_while(|frame| frame.nest.get().level >= level).find(|frame| frame.nest.get().level == level)
    }

    /// The nest of a region that this frame's thread starts.
    #[inline(always)]
    pub fn nest_inside(&self, size: u32) -> Nest {
        let Nest { league, level, active_level, .. } = self.nest.get();
        Nest { parent: self, league, level: level + 1, active_level: active_level + u32::from(size > 1) }
    }

    #[inline(always)]
    pub fn take_dialect(&self, dialect: Dialect) {
        self.dialect.set(dialect);
        if dialect == Dialect::Llvm {
            self.float.set(Controls::current());
        }
    }

    /// Only for LLVM's code. GCC's may set flush-to-zero inside a region and expect to keep it.
    #[inline(always)]
    pub fn restore_float(&self) {
        if self.dialect.get() == Dialect::Llvm {
            self.float.get().impose();
        }
    }

    #[inline(always)]
    pub fn seat_alone(&self) {
        // A frame that has no hub was last seated alone.
        if self.post.hub.get().is_some() {
            self.seat(None, 0, 1, 1);
        }
    }

    #[inline(always)]
    pub fn seat(&self, team: Option<&'static Team>, number: u32, size: u32, region: u64) {
        self.team.set(team);
        self.post.hub.set(team.map(|team| &team.hub));
        self.post.number.set(number);
        self.post.size.set(size);
        self.post.region.set(region);
        self.post.phase.set(region);
        self.post.deferred.set(0);
    }

    /// Makes this the frame of an initial thread, at level 0.
    pub fn found_league(&self, number: u32, count: u32, concurrent: bool) {
        self.seat_alone();
        self.nest.set(Nest { league: &self.own_league, ..Nest::OUTERMOST });
        self.own_league.number.set(number);
        self.own_league.count.set(count);
        self.own_league.concurrent.set(concurrent);
    }

    /// In a forked child: makes this a team of one, under which a new region gets a full team.
    pub(super) fn isolate(&self) {
        self.seat(None, 0, 1, 1);
        self.post.forget_private_hub();
        self.reserved.set(0);
        self.elastic.set(false);
        self.placement.take();
        self.nest.set(Nest { active_level: 0, ..self.nest.get() });
        self.league().busy.store(0, core::sync::atomic::Ordering::SeqCst);
        self.implicit.disown_children();
        // SAFETY: a suspended task outlasts the region that it started.
        unsafe { self.suspended.get().as_ref() }.inspect(|task| task.disown_lineage());
    }
}

/// The calling thread, in its innermost region.
#[derive(Clone, Copy)]
pub struct Member {
    pub thread: &'static Thread,
    pub frame: &'static Frame,
}

impl Member {
    #[inline(always)]
    pub fn current() -> Self {
        Thread::current().member()
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        self.frame.post.number.get()
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        self.frame.post.size.get()
    }

    #[inline(always)]
    pub fn tasks(self) -> Context {
        Context { runner: &self.thread.runner, post: &self.frame.post }
    }

    /// Makes the frame, which has been seated, the thread's innermost, and starts its implicit task.
    #[inline(always)]
    pub fn enter(self, icvs: Icvs, group: *const Group) {
        self.frame.suspended.set(self.thread.runner.task_pointer());
        self.frame.implicit.begin_implicit(&self.thread.runner, icvs, group);
        self.thread.set_frame(self.frame);
    }

    /// Goes back to the enclosing frame.
    #[inline(always)]
    pub fn leave(self) {
        let Some(outer) = self.frame.outer else { fatal!("a parallel region ended that had not begun") };
        self.thread.runner.switch_to(self.frame.suspended.get());
        self.thread.set_frame(outer);
    }
}
