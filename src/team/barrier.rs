//! The barrier, which also finishes the team's tasks, and the cancellation that cuts it short.

use super::{Member, Message, Team};
use crate::events::WaitKind;
use crate::sync::tree::{Node, Party, Signals};
use crate::sys::signals;
use core::sync::atomic::Ordering::SeqCst;

/// What a `cancel` directive names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Parallel,
    /// A loop or sections.
    Workshare,
    Taskgroup,
}

struct Seat {
    member: Member,
    team: &'static Team,
    kind: WaitKind,
}

impl Party for Seat {
    #[inline(always)]
    fn signals(&self, number: u32) -> &Signals {
        self.team.signals(number)
    }

    #[inline(always)]
    fn wake(&self, number: u32) {
        self.team.hub.wake(number);
    }

    #[inline(always)]
    fn wait(&self, ready: impl Fn() -> bool) -> bool {
        let Self { member, team, kind } = *self;
        if member.tasks().ends_soon(&ready) {
            return true;
        }
        // A task that this thread runs here may fork, and the child has no team to wait for.
        let gives_up = || {
            member.frame.team.get().is_none()
                || kind == WaitKind::Barrier && team.hub.is_cancelled(member.frame.post.region.get())
        };
        let came = core::cell::Cell::new(false);
        member.tasks().help_until(kind, || {
            came.set(ready());
            came.get() || gives_up()
        });
        came.get()
    }
}

impl Member {
    #[inline(always)]
    pub fn node(self) -> Node {
        Node::new(self.number(), self.size(), self.frame.radix_bits.get())
    }

    /// Passes the region on to this thread's children in the tree.
    #[inline(always)]
    pub fn fork(self, team: &'static Team, message: &Message) {
        let mut mask = None;
        self.node().fork(&Seat { member: self, team, kind: WaitKind::Join }, |child| {
            let Some(worker) = team.member(child) else { return };
            if worker.runner.parker.signals.wants_offer() {
                worker.runner.parker.signals.offer(*mask.get_or_insert_with(signals::current));
            }
            // SAFETY: the worker read its last message before it joined, and its primary saw that join.
            unsafe { worker.mailbox.post(*message) };
        });
    }

    /// Ends this thread's part in a region. On the primary, returns whether all met the same constructs.
    #[inline(always)]
    pub fn join(self, team: &'static Team) -> bool {
        let post = &self.frame.post;
        let tally = self.frame.work.tally().wrapping_add(post.phase.get() << 44);
        self.node().join(&Seat { member: self, team, kind: WaitKind::Join }, post.region.get(), tally)
    }

    /// Waits for the team and all its tasks. True if the region has been cancelled instead.
    #[inline(never)]
    pub fn barrier(self) -> bool {
        self.barrier_gathering(|_| {})
    }

    #[inline(always)]
    pub fn barrier_gathering(self, gathered: impl FnMut(u32)) -> bool {
        self.tasks().wait_for_subtree();
        let Some(team) = self.frame.team.get() else { return false };
        if team.hub.is_cancelled(self.frame.post.region.get()) {
            // Clang's canceller comes here on its way out, and must not stand in for an arrival.
            return true;
        }
        let phase = self.frame.post.phase.get() + 1;
        if self.node().barrier(&Seat { member: self, team, kind: WaitKind::Barrier }, phase, gathered) {
            self.frame.post.phase.set(phase);
            return false;
        }
        self.region_is_cancelled()
    }

    #[inline(always)]
    pub fn region_is_cancelled(self) -> bool {
        self.frame.team.get().is_some_and(|team| team.hub.is_cancelled(self.frame.post.region.get()))
    }

    /// Whether the thread must now leave the construct: false unless cancellation is on.
    pub fn cancel(self, construct: Construct) -> bool {
        if !crate::config::get().settings.cancellation {
            return false;
        }
        match (construct, self.frame.team.get()) {
            (Construct::Taskgroup, _) => self.thread.runner.task().cancel_group(),
            (Construct::Workshare, Some(team)) => {
                team.cancelled_construct.store(self.frame.post.phase.get(), SeqCst);
                team.bell.ring_all();
            }
            (Construct::Parallel, Some(team)) => {
                team.hub.cancel(self.frame.post.region.get(), self.size());
                team.bell.ring_all();
            }
            (_, None) => {}
        }
        true
    }

    pub fn is_cancelled(self, construct: Construct) -> bool {
        match construct {
            Construct::Parallel => self.region_is_cancelled(),
            Construct::Taskgroup => self.tasks().is_cancelled(self.thread.runner.task()),
            // Such a construct ends with a barrier, so the phase names it.
            Construct::Workshare => self
                .frame
                .team
                .get()
                .is_some_and(|team| team.cancelled_construct.load(SeqCst) == self.frame.post.phase.get()),
        }
    }
}
