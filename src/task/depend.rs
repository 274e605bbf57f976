//! Dependences among sibling tasks. Only their parent's thread uses its table of them.

use super::blocks::Blocks;
use super::exclusion::Siblings;
use super::finish::Finisher;
use super::node::Mention;
use super::{Flags, NewTask, Scheduler, Task, ThreadTasks};
use crate::events::{self, Access, Dependence, Endpoint, Event};
use alloc::boxed::Box;
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::Ordering::SeqCst;
use hashbrown::HashTable;
use smallvec::SmallVec;

/// With this many unfinished children a producer runs some itself, and with the second number it waits. Both are
/// guesses.
const MANY_CHILDREN: i64 = 2048;
const MOST_CHILDREN: i64 = 16_384;
/// A producer looks at the shared count of its children only this often.
const THROTTLE_PERIOD: u64 = 64;
const SMALLEST_SWEEP: usize = 4096;
/// A set of more tasks than this is joined in one node before another set comes after it.
const SMALL_SET: usize = 4;

pub type Dependences = SmallVec<[Dependence; 16]>;

type Nodes = SmallVec<[Mention; 2]>;

fn forget_finished(nodes: &mut Nodes, blocks: &Blocks) {
    let mut kept = 0;
    for index in 0..nodes.len() {
        if !nodes[index].is_finished() {
            nodes.swap(kept, index);
            kept += 1;
        }
    }
    while nodes.len() > kept
        && let Some(node) = nodes.pop()
    {
        node.forget(blocks);
    }
}

/// Replaces a set with one node that follows it, so that the edges from one set to the next are not their product.
fn join(set: &mut Nodes, scheduler: Scheduler) -> Option<()> {
    let blocks = &scheduler.thread.blocks;
    forget_finished(set, blocks);
    let node = Mention::of_new_node(blocks, set.len(), None)?;
    // SAFETY: the node was just made for this set.
    if let Some(ready) = node.meet(unsafe { node.follow(None, set) }) {
        let _ = ready.into_task(Finisher::Member(scheduler));
    }
    set.drain(..).for_each(|member| member.forget(blocks));
    set.push(node);
    Some(())
}

/// The last two sets of tasks to use an address. Those of one set may run together.
struct Entry {
    address: usize,
    access: Access,
    latest: Nodes,
    earlier: Nodes,
}

impl Entry {
    fn admits(&self, access: Access) -> bool {
        access == self.access && access != Access::Out
    }
}

fn hash(address: usize) -> u64 {
    crate::hash::fold(address as u64)
}

#[derive(Default)]
pub(super) struct Table {
    entries: HashTable<Entry>,
    /// The last task that depended on all memory.
    all_memory: Nodes,
    /// Entries whose tasks have all completed are dropped when there are this many.
    sweep_at: usize,
    /// Named at the first `mutexinoutset`.
    siblings: Option<Siblings>,
}

/// The nodes that a task must follow.
struct Predecessors {
    nodes: SmallVec<[Mention; 8]>,
    scheduler: Scheduler,
}

impl Predecessors {
    /// Tasks that have ended leave the set, or each later task would pay to pass over them.
    #[inline(always)]
    fn add(&mut self, set: &mut Nodes) -> Option<()> {
        if !set.is_empty() {
            forget_finished(set, &self.scheduler.thread.blocks);
            self.nodes.try_reserve(set.len()).ok()?;
            set.iter().for_each(|node| self.nodes.push(node.again()));
        }
        Some(())
    }
}

impl Drop for Predecessors {
    fn drop(&mut self) {
        while let Some(node) = self.nodes.pop() {
            node.forget(&self.scheduler.thread.blocks);
        }
    }
}

/// `None` below means that memory has run out.
impl Table {
    /// `exclusive` is for a task that cannot wait for its turn in a `mutexinoutset` set, and so follows all of it.
    fn predecessors(&mut self, dependences: &[Dependence], exclusive: bool, found: &mut Predecessors) -> Option<()> {
        found.add(&mut self.all_memory)?;
        for &Dependence { address, access } in dependences {
            if access == Access::AllMemory {
                // Later tasks of this kind then pass over only the entries that are new.
                self.sweep(&found.scheduler.thread.blocks);
                self.entries.shrink_to_fit(|entry| hash(entry.address));
                // The earlier set of an entry precedes its latest.
                self.entries.iter_mut().try_for_each(|entry| found.add(&mut entry.latest))?;
                self.entries.iter_mut().try_for_each(|entry| found.add(&mut entry.earlier))?;
            } else if let Some(entry) = self.entries.find_mut(hash(address), |entry| entry.address == address) {
                let joins = entry.admits(access) && !(exclusive && access == Access::MutexInOutSet);
                let before = if joins { &mut entry.earlier } else { &mut entry.latest };
                if before.len() > SMALL_SET && access != Access::Out {
                    join(before, found.scheduler)?;
                }
                found.add(before)?;
            }
        }
        Some(())
    }

    fn record(&mut self, node: &Mention, dependences: &[Dependence], blocks: &Blocks) -> Option<()> {
        let mention = |nodes: &mut Nodes| {
            if nodes.len() == nodes.capacity() {
                // Doubling what is left keeps the cost of this pruning constant per task.
                forget_finished(nodes, blocks);
                nodes.try_reserve(nodes.len().max(1)).ok()?;
            }
            nodes.push(node.again());
            Some(())
        };
        if dependences.iter().any(|dependence| dependence.access == Access::AllMemory) {
            self.clear(blocks);
            return mention(&mut self.all_memory);
        }
        if self.entries.len() >= self.sweep_at {
            self.sweep(blocks);
        }
        self.entries.try_reserve(dependences.len(), |entry| hash(entry.address)).ok()?;
        for &Dependence { address, access } in dependences {
            let entry =
                self.entries.entry(hash(address), |entry| entry.address == address, |entry| hash(entry.address));
            let entry = entry.or_insert_with(|| Entry { address, access, latest: Nodes::new(), earlier: Nodes::new() });
            let entry = entry.into_mut();
            if !entry.admits(access) {
                entry.earlier.drain(..).for_each(|node| node.forget(blocks));
                core::mem::swap(&mut entry.earlier, &mut entry.latest);
                entry.access = access;
            }
            mention(&mut entry.latest)?;
        }
        Some(())
    }

    fn sweep(&mut self, blocks: &Blocks) {
        self.entries.retain(|entry| {
            forget_finished(&mut entry.latest, blocks);
            forget_finished(&mut entry.earlier, blocks);
            !(entry.latest.is_empty() && entry.earlier.is_empty())
        });
        self.sweep_at = SMALLEST_SWEEP.max(2 * self.entries.len()).max(self.entries.capacity() / 2);
    }

    /// Forgets every task, but not the name of the siblings.
    fn clear(&mut self, blocks: &Blocks) {
        let entries = core::mem::take(&mut self.entries).into_iter();
        let nodes = entries.flat_map(|entry| entry.latest.into_iter().chain(entry.earlier));
        nodes.chain(self.all_memory.drain(..)).for_each(|node| node.forget(blocks));
    }
}

impl Task {
    /// Drops the table of a task that will make no more children.
    pub(super) fn forget_dependences(&self, thread: &ThreadTasks) {
        #[inline(never)]
        fn drop_table(table: *mut Table, thread: &ThreadTasks) {
            // SAFETY: the table has the layout of a box, and the task has given it up.
            unsafe { Box::from_raw(table) }.clear(&thread.blocks);
        }
        if !self.table.get().is_null() {
            drop_table(self.table.replace(null_mut()), thread);
        }
    }

    /// The table must not be borrowed across a call that can run a task.
    fn with_table<R>(&self, action: impl FnOnce(&mut Table) -> Option<R>) -> Option<R> {
        // SAFETY: only the task's own thread comes here, and no action runs a task.
        unsafe {
            if self.table.get().is_null() {
                let table = NonNull::new(alloc::alloc::alloc(core::alloc::Layout::new::<Table>()))?.cast();
                table.write(Table::default());
                self.table.set(table.as_ptr());
            }
            action(&mut *self.table.get())
        }
    }
}

impl Scheduler {
    /// The unfinished siblings that a new task with these dependences must follow.
    #[inline(always)]
    fn predecessors(self, dependences: &[Dependence], exclusive: bool) -> Option<Predecessors> {
        let (parent, mut found) = (self.thread.task(), Predecessors { nodes: SmallVec::new(), scheduler: self });
        if !parent.table.get().is_null() {
            parent.with_table(|table| table.predecessors(dependences, exclusive, &mut found))?;
        }
        Some(found)
    }

    /// Waits until a task with these dependences could start.
    pub fn wait_for_dependences(self, dependences: &[Dependence]) {
        if dependences.is_empty() {
            return;
        }
        self.events().tell_tool(|| Event::DependenceWait(Endpoint::Begin, dependences));
        self.wait_for_predecessors(dependences);
        self.events().tell_tool(|| Event::DependenceWait(Endpoint::End, dependences));
    }

    fn wait_for_predecessors(self, dependences: &[Dependence]) {
        match self.predecessors(dependences, true) {
            Some(found) => found.nodes.iter().for_each(|node| self.run_descendants_until(|| node.is_finished())),
            None => self.wait_for_children(),
        }
    }

    /// The same, where an undeferred task may follow. Clang gives such a task's dependences only to this wait.
    pub fn wait_before_undeferred(self, dependences: &[Dependence]) {
        self.wait_for_dependences(dependences);
        if self.position.queues.get().is_some_and(|queues| queues.detached.load(SeqCst) != 0) {
            // The task takes no keys, so it stands for a writer in place of one of a set.
            let widen = |access| if access == Access::MutexInOutSet { Access::Out } else { access };
            let widened = dependences.iter().map(|&own| Dependence { access: widen(own.access), ..own });
            self.thread.waited_for.set(widened.collect());
        }
    }

    /// Makes later siblings wait for an undeferred task that outlasts its body.
    pub(super) fn record_undeferred(self, task: &NewTask) {
        let (dependences, blocks) = (self.thread.waited_for.take(), &self.thread.blocks);
        if !dependences.is_empty() {
            let record =
                |node: &Mention| self.thread.task().with_table(|table| table.record(node, &dependences, blocks));
            let node = Mention::of_new_node(blocks, 0, None).filter(|node| record(node).is_some());
            let node = node.unwrap_or_else(|| fatal!("no memory for the dependences of a detached task"));
            node.complete_with(task);
            node.forget(blocks);
        }
    }

    /// Starts a task after the siblings that its dependences name.
    pub fn start_after(self, task: NewTask, dependences: &[Dependence]) {
        self.report_creation(&task, dependences);
        self.submit_after(task, dependences);
        self.events().emit(|| Event::TaskSubmitted);
    }

    fn submit_after(self, task: NewTask, dependences: &[Dependence]) {
        let parent = self.thread.task();
        task.has_dependences.set(true);
        self.consult_costs(&task);
        let outlasts_its_body = task.has(Flags::DETACHED);
        if task.has(Flags::UNDEFERRED) {
            self.wait_for_predecessors(dependences);
            if !outlasts_its_body {
                return self.run_inline(task);
            }
        }
        let at_once = !outlasts_its_body && self.runs_at_once(&task);
        let predecessors = self.predecessors(dependences, task.has(Flags::UNDEFERRED));
        let is_free = predecessors.as_ref().is_some_and(|found| found.nodes.is_empty());
        let excludes = dependences.iter().any(|dependence| dependence.access == Access::MutexInOutSet);
        if at_once && is_free && (!excludes || parent.table.get().is_null()) {
            // It ends before a sibling can ask for it, so the table need not hear of it.
            return self.run_inline(task);
        }
        let keys =
            || parent.with_table(|table| Some(table.siblings.get_or_insert_with(Siblings::new).keys(dependences)));
        let blocks = &self.thread.blocks;
        let new_node = |found: &Predecessors| {
            Mention::of_new_node(blocks, found.nodes.len(), if excludes { Some(keys()?) } else { None })
        };
        let Some((node, found)) = predecessors.and_then(|found| Some((new_node(&found)?, found))) else {
            warn_once!("memory for task dependences has run out; running tasks in turn until there is more");
            self.wait_for_children();
            task.mark(Flags::UNDEFERRED);
            self.submit(task);
            return self.wait_for_children();
        };
        if events::has_tool() {
            for earlier in found.nodes.iter().filter_map(Mention::tool_data) {
                self.events().tell_tool(|| Event::TaskDependence { earlier, later: &task.tool_data });
            }
        }
        self.count_as_child(&task);
        self.queues().open(self.position.region.get());
        // SAFETY: the node was just made for these predecessors.
        let (met, finisher) = (unsafe { node.follow(Some(task), &found.nodes) }, Finisher::Member(self));
        drop(found);
        let recorded = parent.with_table(|table| table.record(&node, dependences, blocks)).is_some();
        if let Some(task) = node.meet(met).and_then(|ready| ready.admitted(finisher)?.into_task(finisher)) {
            self.launch(task);
        }
        node.forget(blocks);
        if !recorded {
            // Later siblings could not find this task, so it has to end before they are made.
            self.wait_for_children();
        } else if parent.children.get().is_multiple_of(THROTTLE_PERIOD) {
            while parent.unfinished_children() > MANY_CHILDREN && self.yield_to_task() {}
            self.wait_for_fewer_children(MOST_CHILDREN);
        }
    }
}
