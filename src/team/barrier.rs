//! The barrier, which also finishes the team's tasks, and the cancellation that cuts it short.

use super::{Member, RegionStart, Team};
use crate::events::{self, Construct, Event, SyncKind, WaitKind};
use crate::sync::tree::{Arrival, DISAGREED, Node, Signals, TreeView};
use crate::sys::signals;
use core::sync::atomic::Ordering::SeqCst;

/// Eight children to a parent keep a tree of 256 threads three deep.
const RADIX_BITS: u32 = 3;
/// Where threads take turns on the CPUs, each level of a tree costs a round of context switches.
const CROWDED_RADIX_BITS: u32 = 6;

struct TeamView {
    member: Member,
    team: &'static Team,
    kind: WaitKind,
}

impl TreeView for TeamView {
    fn signals(&self, number: u32) -> &Signals {
        self.team.signals(number)
    }

    fn arrival(&self, number: u32) -> &Arrival {
        self.team.arrival(number)
    }

    fn wake(&self, number: u32) {
        self.team.queues.wake(number);
    }

    #[inline(always)]
    fn spin(&self, ready: impl Fn() -> bool) -> bool {
        self.member.scheduler().spin_until(&ready)
    }

    #[cold]
    fn wait(&self, ready: &dyn Fn() -> bool) -> bool {
        let Self { member, team, kind } = *self;
        // A task that this thread runs here may fork, and the child has no team to wait for.
        let gives_up = || {
            member.frame.team.get().is_none()
                || kind == WaitKind::Barrier && team.queues.is_cancelled(member.frame.position.region.get())
        };
        let came = core::cell::Cell::new(false);
        member.scheduler().run_tasks_until(kind, || {
            came.set(ready());
            came.get() || gives_up()
        });
        came.get()
    }
}

impl Member {
    pub fn node(self) -> Node {
        Node::new(self.number(), self.size(), if self.frame.is_crowded.get() { CROWDED_RADIX_BITS } else { RADIX_BITS })
    }

    pub fn set_crowded(self, is_crowded: bool) {
        self.frame.is_crowded.set(is_crowded);
        self.thread.tasks.waiter.set_team_crowded(is_crowded);
    }

    /// Passes the region on to this thread's children in the tree.
    #[inline(always)]
    pub fn fork(self, team: &'static Team, message: &RegionStart) {
        let mut mask = None;
        self.node().fork(&TeamView { member: self, team, kind: WaitKind::Join }, |child| {
            let Some(worker) = team.members[child as usize].get() else { return };
            if worker.parker.signals.wants_offer() {
                worker.parker.signals.offer(*mask.get_or_insert_with(signals::current));
            }
            // SAFETY: the worker read its last message before it joined, and its primary saw that join.
            unsafe { worker.mailbox.post(*message) };
        });
        if mask.is_some() && self.number() == 0 {
            self.thread.tasks.waiter.end_gap();
        }
    }

    /// Ends this thread's part in a region. On the primary, returns whether all met the same constructs.
    #[inline(always)]
    pub fn join(self, team: &'static Team) -> bool {
        let position = &self.frame.position;
        let mut checksum = self.frame.work.construct_checksum().wrapping_add(position.phase.get() << 44);
        if team.queues.is_cancelled(position.region.get()) {
            self.frame.work.skip_the_rest(&team.constructs);
            checksum = DISAGREED;
        }
        self.node().join(&TeamView { member: self, team, kind: WaitKind::Join }, position.region.get(), checksum)
    }

    /// Waits for the team and all its tasks. True if the region has been cancelled instead.
    #[inline(always)]
    pub fn barrier(self) -> bool {
        self.barrier_of_kind(|| SyncKind::OtherBarrier)
    }

    #[inline(always)]
    pub fn barrier_of_kind(self, kind: impl FnOnce() -> SyncKind) -> bool {
        if events::are_heard() { self.reported_barrier(kind()) } else { self.unreported_barrier() }
    }

    #[inline(never)]
    pub(super) fn unreported_barrier(self) -> bool {
        self.barrier_gathering(|_| {})
    }

    pub fn barrier_gathering(self, gathered: impl FnMut(u32)) -> bool {
        self.scheduler().wait_for_subtree();
        let Some(team) = self.frame.team.get() else { return false };
        if team.queues.is_cancelled(self.frame.position.region.get()) {
            // Clang's canceller comes here on its way out, and must not stand in for an arrival.
            return true;
        }
        let phase = self.frame.position.phase.get() + 1;
        if self.node().barrier(&TeamView { member: self, team, kind: WaitKind::Barrier }, phase, gathered) {
            self.frame.position.phase.set(phase);
            return false;
        }
        self.region_is_cancelled()
    }

    pub fn region_is_cancelled(self) -> bool {
        self.frame.team.get().is_some_and(|team| team.queues.is_cancelled(self.frame.position.region.get()))
    }

    /// Whether the thread must now leave the construct: false unless cancellation is on.
    pub fn cancel(self, construct: Construct) -> bool {
        if !crate::config::get().settings.cancellation {
            return false;
        }
        self.thread.tell_tool(|| Event::Cancel { construct, is_detected: false });
        match (construct, self.frame.team.get()) {
            (Construct::Taskgroup, _) => self.thread.tasks.task().cancel_group(),
            (Construct::Workshare, Some(team)) => {
                team.cancelled_construct.store(self.frame.position.phase.get(), SeqCst);
                team.constructs.event_count.notify_all();
            }
            (Construct::Parallel, Some(team)) => {
                team.queues.cancel(self.frame.position.region.get(), self.size());
            }
            (_, None) => {}
        }
        true
    }

    /// Whether the thread must now leave the construct.
    pub fn cancellation_point(self, construct: Construct) -> bool {
        let is_cancelled = self.is_cancelled(construct);
        if is_cancelled {
            self.thread.tell_tool(|| Event::Cancel { construct, is_detected: true });
        }
        is_cancelled
    }

    pub fn is_cancelled(self, construct: Construct) -> bool {
        match construct {
            Construct::Parallel => self.region_is_cancelled(),
            Construct::Taskgroup => self.scheduler().is_cancelled(self.thread.tasks.task()),
            // Such a construct ends with a barrier, so the phase names it.
            Construct::Workshare => self
                .frame
                .team
                .get()
                .is_some_and(|team| team.cancelled_construct.load(SeqCst) == self.frame.position.phase.get()),
        }
    }
}
