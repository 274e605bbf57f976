//! The state of one OS thread.

use super::heritage::Heritage;
use super::{Frame, LeaguePosition, Member, PrimaryState, PushedClauses, RareClauses, RegionStart, Team};
use crate::affinity::{Binding, Position};
use crate::balance::Caller;
use crate::events::{Event, Source};
use crate::icv::Icvs;
use crate::places::Placement;
use crate::settings::WaitPolicy;
use crate::sync::{Mailbox, Published};
use crate::sys::{self, tls};
use crate::task::{Task, ThreadTasks};
use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::MaybeUninit;

/// What bounds an application thread's default teams. Its workers take these from it.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The size when nothing asks for one, or 0 until that is first needed. It then stays, since the thread may have
    /// sized buffers by it.
    pub default_team: u32,
    /// The lowest that the process-wide cap has been seen to be since the thread's last safe point.
    pub cap: u32,
}

impl Bounds {
    const UNKNOWN: Self = Self { default_team: 0, cap: u32::MAX };
}

/// Its team-mates get only its `Remote`. For what the holder of an idle worker uses, see `Pool`.
pub struct Thread {
    pub mailbox: Mailbox<RegionStart>,
    pub tasks: ThreadTasks,
    frame: Cell<&'static Frame>,
    root: &'static Frame,
    /// A stack of the teams that it has led and is not leading now. The outermost is on top.
    pub(super) idle_team: Cell<Option<&'static PrimaryState>>,
    /// A worker's team and number.
    pub lease: Published<Option<(&'static Team, u32)>>,
    pub messages_read: Cell<u32>,
    /// What the compiler has pushed for the next region.
    pub clauses: PushedClauses,
    pub rare_clauses: Cell<RareClauses>,
    pub bounds: Cell<Bounds>,
    /// The time of the last change of the cap before its last safe point.
    pub cap_change_seen: Cell<u64>,
    /// The last answer of `omp_get_max_threads` that the cap decided, and the ICV that it stood in for.
    pub capped_answer: Cell<Option<(u32, u32)>>,
    /// An application thread's part in balancing.
    pub caller: Caller,
    /// Whether it has called `monomp_safe_point`.
    pub declares_safe_points: Cell<bool>,
    /// The start and length of code that `region::known_libraries` has lately had no concern with.
    pub ordinary_code: Cell<[(usize, usize); 4]>,
    /// Set up again by a destructor, after the runtime's own. It may never hear of its end, so it keeps no workers.
    pub is_ending: Cell<bool>,
    /// Small, dense and constant: the `gtid` of the LLVM ABI.
    pub id: u32,
    pub(super) handle: Cell<sys::thread::Handle>,
    /// The kernel's id for a worker.
    pub os_id: Cell<i32>,
    /// For a worker, what it inherited. For an application thread that borrows workers, what they would.
    pub(super) heritage: Cell<Option<Heritage>>,
    pub binding: Binding,
}

/// Room for a thread's state and its first two frames.
pub(super) struct Home {
    thread: MaybeUninit<Thread>,
    frames: [MaybeUninit<Frame>; 2],
}

impl Thread {
    pub(super) fn new(id: u32) -> &'static Self {
        Self::new_in(Box::leak(Box::new_uninit()), id)
    }

    /// It allocates nothing, since a worker's first `malloc` would cost it an arena of its own.
    pub(super) fn new_in(home: &'static mut MaybeUninit<Home>, id: u32) -> &'static Self {
        // SAFETY: none of the fields needs to be initialised.
        let Home { thread, frames: [first, second] } = unsafe { home.assume_init_mut() };
        let root = Frame::new_in(first, None);
        Frame::new_in(second, Some(root));
        thread.write(Self {
            mailbox: Mailbox::new(),
            tasks: ThreadTasks::default(),
            frame: Cell::new(root),
            root,
            idle_team: Cell::new(None),
            lease: Published::new(None),
            messages_read: Cell::new(0),
            clauses: PushedClauses::default(),
            rare_clauses: Cell::default(),
            bounds: Cell::new(Bounds::UNKNOWN),
            cap_change_seen: Cell::new(0),
            capped_answer: Cell::new(None),
            caller: Caller::new(),
            declares_safe_points: Cell::new(false),
            ordinary_code: Cell::default(),
            is_ending: Cell::new(false),
            id,
            handle: Cell::new(0),
            os_id: Cell::new(0),
            heritage: Cell::new(None),
            binding: Binding::default(),
        })
    }

    /// The calling thread's state, if it has one and the way to it is short.
    pub fn quickly() -> Option<&'static Self> {
        // SAFETY: only `attach` stores it, and states are never freed.
        unsafe { tls::static_locals()?.thread.get().cast::<Self>().as_ref() }
    }

    pub fn if_known() -> Option<&'static Self> {
        // SAFETY: as in `quickly`.
        unsafe { tls::locals().thread.get().cast::<Self>().as_ref() }
    }

    /// Makes this the calling thread's state, outside any region.
    pub fn attach(&'static self, icvs: Icvs) {
        let locals = tls::locals();
        locals.thread.set((&raw const *self).cast());
        locals.identified.set((&raw const *self).cast());
        self.is_ending.set(locals.ending.get());
        self.clauses.take();
        self.rare_clauses.take();
        self.bounds.set(Bounds::UNKNOWN);
        self.capped_answer.set(None);
        self.set_wait_policy(None);
        self.root.begin_initial_thread(LeaguePosition::ALONE);
        self.root.placement.take();
        self.root.implicit.begin_implicit(&self.tasks, icvs, core::ptr::null());
        self.set_frame(self.root);
    }

    /// Leaves the calling thread without a state, so that another can have this one.
    pub fn detach(&self) {
        self.set_frame(self.root);
        self.binding.forget();
        self.declares_safe_points.set(false);
        self.heritage.set(None);
        let locals = tls::locals();
        locals.thread.set(core::ptr::null());
        locals.identified.set(core::ptr::null());
    }

    pub fn member(&'static self) -> Member {
        Member { thread: self, frame: self.frame.get() }
    }

    pub fn root(&'static self) -> Member {
        Member { thread: self, frame: self.root }
    }

    pub fn is_outside_regions(&self) -> bool {
        core::ptr::eq(self.frame.get(), self.root)
    }

    /// Outside any region or explicit task.
    pub fn is_in_initial_task(&self) -> bool {
        core::ptr::eq(self.tasks.task_pointer(), &self.root.implicit)
    }

    #[inline(always)]
    pub(super) fn set_frame(&self, frame: &'static Frame) {
        self.frame.set(frame);
        let locals = tls::locals();
        locals.number.set(frame.position.number.get());
        locals.team_mates.set(frame.position.size.get() - 1);
    }

    pub fn task(&self) -> &Task {
        self.tasks.task()
    }

    /// See `ThreadTasks::can_call`.
    #[inline(always)]
    pub fn can_call_task(&self, is_undeferred: bool, is_final: bool) -> bool {
        self.tasks.can_call(is_undeferred, is_final)
    }

    /// Runs a task of which `can_call_task` has said true.
    #[inline(always)]
    pub fn call_task(&'static self, body: impl FnOnce()) {
        self.tasks.call(body, || self.member().scheduler());
    }

    pub fn events(&self) -> &Source {
        &self.tasks.waiter.events
    }

    #[inline(always)]
    pub fn emit<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        self.events().emit(event);
    }

    #[inline(always)]
    pub fn tell_tool<'a>(&self, event: impl FnOnce() -> Event<'a>) {
        self.events().tell_tool(event);
    }

    /// For a listener: where the program made the call that the thread is in, or 0.
    pub fn return_address(&self) -> usize {
        self.events().call.get().return_address
    }

    pub fn wait_policy(&self) -> WaitPolicy {
        self.tasks.waiter.policy()
    }

    /// For this thread and its teams; `None` leaves it to the process.
    pub fn set_wait_policy(&self, policy: Option<WaitPolicy>) {
        self.tasks.waiter.own_policy.set(policy);
    }

    pub fn nesting(&self) -> super::Nesting {
        self.frame.get().nesting.get()
    }

    pub fn icvs(&self) -> Icvs {
        self.task().icvs.get()
    }

    pub fn change_icvs(&self, change: impl FnOnce(&mut Icvs)) {
        let mut icvs = self.icvs();
        change(&mut icvs);
        self.task().icvs.set(icvs);
    }

    /// The same on every thread of the innermost team, and different for teams that run at the same time.
    pub fn team_id(&self) -> usize {
        let frame = self.frame.get();
        frame.team.get().map_or((&raw const *frame).addr(), |team| (&raw const *team).addr())
    }

    /// Likewise for an initial thread and all the teams under it.
    pub fn contention_group_id(&self) -> usize {
        self.nesting().contention_group.addr()
    }

    pub fn placement(&self) -> Placement {
        self.frame.get().placement.get()
    }

    pub fn place(&self) -> Option<u32> {
        self.binding.place(self.placement())
    }

    /// The numbers of the places in its partition.
    pub fn partition(&self) -> core::ops::Range<u32> {
        let placement = crate::config::get().places.or_initial(self.placement());
        placement.first..placement.first + placement.count
    }

    pub fn set_placement(&self, placement: Placement) {
        self.frame.get().placement.set(placement);
    }

    pub fn position(&'static self) -> Position {
        let (frame, level) = (self.frame.get(), self.nesting().level);
        let league = frame.contention_group().league.get();
        Position {
            level,
            number: frame.position.number.get(),
            size: frame.position.size.get(),
            ancestor: self.member().ancestor(level.saturating_sub(1)).map_or(0, |(number, _)| number),
            team_number: league.number,
            team_count: league.count,
            dialect: frame.dialect.get(),
        }
    }

    /// In a forked child: gives up every team that the thread leads or works in.
    ///
    /// # Safety
    /// No other thread exists.
    pub unsafe fn isolate(&self) {
        self.idle_team.set(None);
        // SAFETY: by the contract above.
        unsafe { self.lease.set(None) };
        self.heritage.set(None);
        self.tasks.waiter.presence.take();
        self.bounds.update(|bounds| Bounds { default_team: 0, ..bounds });
        self.task().disown_lineage();
        core::iter::successors(Some(self.frame.get()), |frame| frame.outer).for_each(Frame::isolate);
        self.set_frame(self.frame.get());
    }
}
