//! What a team's thread tells listeners of the constructs that it is in.

use super::Member;
use crate::events::{self, Event, SyncKind, Work};

impl Member {
    #[inline(always)]
    pub fn report_construct(self, work: impl FnOnce() -> Work) {
        if events::are_heard() {
            events::out_of_line(move || {
                let work = work();
                self.report_construct_end();
                self.frame.open_construct.set(Some(work));
                self.thread.emit(|| Event::ConstructBegin(work));
            });
        }
    }

    /// Ends the open construct, if there is one.
    #[inline(always)]
    pub fn report_construct_end(self) {
        if events::are_heard()
            && let Some(work) = self.frame.open_construct.take()
        {
            self.thread.emit(|| Event::ConstructEnd(work));
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn reported_barrier(self, kind: SyncKind) -> bool {
        self.report_construct_end();
        self.thread.emit(|| Event::SyncBegin(kind));
        let is_cancelled = self.unreported_barrier();
        self.thread.emit(|| Event::SyncEnd(kind));
        is_cancelled
    }

    /// Follows a region's body.
    #[inline(always)]
    pub fn report_work_end(self) {
        if events::are_heard() {
            events::out_of_line(move || {
                self.report_construct_end();
                self.thread.emit(|| Event::WorkEnd);
                if events::has_tool() {
                    self.end_implicit_task_for_tool();
                }
            });
        }
    }

    /// A join lets workers go on to run tasks, but a tool expects every implicit task to have ended with its region. So
    /// a whole barrier comes first.
    fn end_implicit_task_for_tool(self) {
        self.thread.tell_tool(|| Event::SyncBegin(SyncKind::RegionBarrier));
        if self.unreported_barrier() {
            // A cancellation may leave tasks. With no phase of the region, the thread leaves them to their makers.
            self.frame.position.phase.set(self.frame.position.region.get() - 1);
        }
        self.thread.tell_tool(|| Event::SyncEnd(SyncKind::RegionBarrier));
        self.thread.tell_tool(|| Event::ImplicitTaskEnd);
    }
}
