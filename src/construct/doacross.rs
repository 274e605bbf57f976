//! Loops whose iterations wait for named earlier ones.

use crate::schedule::Space;
use crate::team::Member;
use crate::workshare::Grid;

impl Member {
    /// Comes before `begin_loop`. `rows_are_shared_out` says that the loop divides only the first dimension.
    pub fn begin_doacross(self, dimensions: impl Iterator<Item = Space>, rows_are_shared_out: bool) {
        if self.frame.team.get().is_some() {
            let grid = Grid::new(dimensions.collect(), rows_are_shared_out, |size| self.share_memory(size, 1));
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
            let mark = grid.mark(index)?;
            grid.post(&mark);
            self.frame.team.get().map(|team| team.constructs.event_count.notify(mark.key))
        });
    }

    pub fn await_iteration(self, index: impl Fn(usize) -> i64) {
        self.with_grid(|grid| grid.mark(index).map(|mark| self.await_turn(mark.key, || grid.is_posted(&mark))));
    }

    fn with_grid(self, action: impl FnOnce(&Grid) -> Option<()>) -> Option<()> {
        let grid = self.frame.work.doacross.take();
        let result = grid.as_deref().and_then(action);
        self.frame.work.doacross.set(grid);
        result
    }
}
