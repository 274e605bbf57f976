//! Loops whose iterations wait for named earlier ones.

use crate::events::{self, Event};
use crate::schedule::Space;
use crate::team::Member;
use crate::workshare::{Grid, Mark};
use alloc::vec::Vec;

impl Member {
    /// Comes before `begin_loop`. `rows_are_shared_out` says that the loop divides only the first dimension.
    pub fn begin_doacross(self, dimensions: impl Iterator<Item = Space>, rows_are_shared_out: bool) {
        if self.frame.team.get().is_some() {
            let share = |size| self.share_memory(size, 1);
            let grid = Grid::new(dimensions.collect(), rows_are_shared_out, self.size(), share);
            self.frame.work.doacross.set(Some(grid.into()));
            // Clang begins no loop for a static schedule.
            self.frame.work.has_fixed_turns.set(true);
        }
    }

    pub(super) fn is_in_doacross(self) -> bool {
        self.with_grid(|_| Some(())).is_some()
    }

    pub fn end_doacross(self) {
        self.frame.work.doacross.take();
    }

    /// `index` gives the loop variable of each dimension.
    pub fn post_iteration(self, index: impl Fn(usize) -> i64) {
        self.with_grid(|grid| {
            let mark = grid.mark(&index)?;
            self.report_iteration(grid, &mark, false, &index);
            grid.post(&mark);
            self.frame.team.get().map(|team| team.constructs.event_count.notify(mark.key))
        });
    }

    pub fn await_iteration(self, index: impl Fn(usize) -> i64) {
        self.with_grid(|grid| {
            let mark = grid.mark(&index)?;
            if !grid.is_known_posted(&mark) && !grid.is_posted(&mark) {
                self.await_mark(grid, &mark);
            }
            self.report_iteration(grid, &mark, true, &index);
            Some(())
        });
    }

    #[inline(never)]
    fn await_mark(self, grid: &Grid, mark: &Mark) {
        // Right behind the row before, a thread would take that row's line at each of its iterations.
        (0..grid.lag).for_each(|_| core::hint::spin_loop());
        self.await_turn(mark.key, || grid.is_posted(mark));
    }

    #[inline(always)]
    fn report_iteration(self, grid: &Grid, mark: &Mark, is_sink: bool, index: &impl Fn(usize) -> i64) {
        if events::has_tool() {
            let address = core::ptr::from_ref(grid.word(mark)).addr();
            events::out_of_line(move || {
                let indices: Vec<i64> = (0..grid.depth()).map(index).collect();
                self.thread.tell_tool(|| Event::Doacross { is_sink, indices: &indices, address });
            });
        }
    }

    #[inline(always)]
    fn with_grid(self, action: impl FnOnce(&Grid) -> Option<()>) -> Option<()> {
        let grid = self.frame.work.doacross.take();
        let result = grid.as_deref().and_then(action);
        // The action leaves the cell empty, so there is nothing to drop.
        core::mem::forget(self.frame.work.doacross.replace(grid));
        result
    }
}
