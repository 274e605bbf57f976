//! Dependences among sibling tasks. Only their parent's thread uses the table; the nodes are shared.

use super::blocks::{Blocks, Origin};
use super::exclusion::{Key, Siblings};
use super::finish::Finisher;
use super::{Scheduler, Flags, ThreadTasks, Task};
use alloc::boxed::Box;
use core::ptr::{NonNull, null_mut, without_provenance_mut};
use core::sync::atomic::{AtomicPtr, AtomicU32, Ordering::*};
use hashbrown::HashTable;
use smallvec::SmallVec;

/// With this many unfinished children a producer runs some itself, and with the second number it waits.
const MANY_CHILDREN: i64 = 2048;
const MOST_CHILDREN: i64 = 16_384;
/// A producer looks at the shared count of its children only this often.
const THROTTLE_PERIOD: u64 = 64;
const SMALLEST_SWEEP: usize = 4096;
/// A set of more tasks than this is joined in one node before another set comes after it.
const SMALL_SET: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    In,
    Out,
    InOutSet,
    MutexInOutSet,
    /// `omp_all_memory`; the address means nothing.
    AllMemory,
}

#[derive(Clone, Copy)]
pub struct Dependence {
    pub address: usize,
    pub access: Access,
}

pub type Dependences = SmallVec<[Dependence; 16]>;

/// A task in the graph. It is followed in memory by one edge for each of its predecessors.
pub(super) struct Node {
    /// A stack of edges to its successors, or `FINISHED`.
    successors: AtomicPtr<Edge>,
    /// Predecessors that have not completed, plus one while the edges are being added.
    unmet: AtomicU32,
    /// One for the task until it completes, and one for the table while `mentions` is not 0.
    holders: AtomicU32,
    mentions: core::cell::Cell<u32>,
    /// `None` in a node that only joins a set, and completes as soon as that has.
    task: Option<&'static Task>,
    /// What it needs to itself while it runs, from `mutexinoutset`.
    pub(super) keys: Option<Box<[Key]>>,
    origin: Origin,
}

struct Edge {
    next: *mut Edge,
    successor: *const Node,
}

const FINISHED: *mut Edge = without_provenance_mut(1);

impl Node {
    /// A node with room for an edge from each of `edges` predecessors, and one mention.
    fn new(
        blocks: &'static Blocks,
        task: Option<&'static Task>,
        edges: usize,
        keys: Option<Box<[Key]>>,
    ) -> Option<&'static Self> {
        let (block, origin) = blocks.take(size_of::<Node>() + edges * size_of::<Edge>())?;
        let (successors, unmet, holders) = (AtomicPtr::default(), AtomicU32::new(edges as u32 + 1), AtomicU32::new(2));
        // SAFETY: the block is fresh and large enough, and lives while it has a holder.
        unsafe {
            block.cast().write(Node { successors, unmet, holders, mentions: 1.into(), task, keys, origin });
            Some(block.cast::<Node>().as_ref())
        }
    }

    /// Adds the edges that `new` made room for. Returns what to take off `unmet` to let the node start.
    fn follow(&self, predecessors: &[&Node]) -> u32 {
        let edges = (&raw const *self).wrapping_add(1).cast::<Edge>().cast_mut();
        let met = predecessors.iter().enumerate().filter(|(n, before)| !before.precede(edges.wrapping_add(*n), self));
        met.count() as u32 + 1
    }

    fn is_finished(&self) -> bool {
        self.successors.load(SeqCst) == FINISHED
    }

    /// False if this node has already completed.
    fn precede(&self, edge: *mut Edge, successor: &Node) -> bool {
        // Release publishes the edge to, and Acquire pairs with, the swap in `release_successors`.
        let link = self.successors.fetch_update(AcqRel, Acquire, |next| {
            // SAFETY: the edge is the successor's own memory, and nobody else has seen it yet.
            unsafe { edge.write(Edge { next, successor }) };
            (next != FINISHED).then_some(edge)
        });
        link.is_ok()
    }

    /// # Safety
    /// The caller is one of the holders, and does not use the node again.
    unsafe fn release_hold(node: *const Node, blocks: Option<&Blocks>) {
        // SAFETY: by the contract above; the last holder has the node to itself.
        unsafe {
            if (*node).holders.load(SeqCst) == 1 || (*node).holders.fetch_sub(1, SeqCst) == 1 {
                let Node { origin, .. } = node.read();
                Blocks::free(blocks, node.cast_mut().cast(), origin);
            }
        }
    }
}

/// Nodes that the table mentions.
type Nodes = SmallVec<[&'static Node; 2]>;

fn forget(node: &Node, blocks: &Blocks) {
    node.mentions.update(|count| count - 1);
    if node.mentions.get() == 0 {
        // SAFETY: that was the table's last mention.
        unsafe { Node::release_hold(node, Some(blocks)) };
    }
}

fn forget_finished(nodes: &mut Nodes, blocks: &Blocks) {
    nodes.retain(|node| !node.is_finished() || (forget(node, blocks), false).1);
}

/// Replaces a set with one node that follows it, so that the edges from one set to the next are not their product.
fn join(set: &mut Nodes, blocks: &'static Blocks) -> Option<()> {
    forget_finished(set, blocks);
    let node = Node::new(blocks, None, set.len(), None)?;
    let met = node.follow(set);
    if node.unmet.fetch_sub(met, SeqCst) == met {
        node.successors.store(FINISHED, SeqCst);
        // SAFETY: nothing is left to complete the node, so its hold is given up here.
        unsafe { Node::release_hold(node, Some(blocks)) };
    }
    set.drain(..).for_each(|member| forget(member, blocks));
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
    let product = address as u128 * u128::from(crate::hash::GOLDEN);
    product as u64 ^ (product >> 64) as u64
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

/// The nodes that a task must follow. The list counts as a mention of each.
struct Predecessors {
    nodes: SmallVec<[&'static Node; 8]>,
    blocks: &'static Blocks,
}

impl Predecessors {
    /// Tasks that have ended leave the set, or each later task would pay to pass over them.
    #[inline(always)]
    fn add(&mut self, set: &mut Nodes) -> Option<()> {
        if !set.is_empty() {
            forget_finished(set, self.blocks);
            self.nodes.try_reserve(set.len()).ok()?;
            for &node in &*set {
                node.mentions.update(|count| count + 1);
                self.nodes.push(node);
            }
        }
        Some(())
    }
}

impl Drop for Predecessors {
    fn drop(&mut self) {
        self.nodes.iter().for_each(|node| forget(node, self.blocks));
    }
}

/// `None` below means that memory has run out.
impl Table {
    /// `exclusive` is for a task that cannot wait for its turn in a `mutexinoutset` set, and so follows all of it.
    fn predecessors(&mut self, dependences: &[Dependence], exclusive: bool, found: &mut Predecessors) -> Option<()> {
        let blocks = found.blocks;
        found.add(&mut self.all_memory)?;
        for &Dependence { address, access } in dependences {
            if access == Access::AllMemory {
                // Later tasks of this kind then pass over only the entries that are new.
                self.sweep(blocks);
                self.entries.shrink_to_fit(|entry| hash(entry.address));
                // The earlier set of an entry precedes its latest.
                self.entries.iter_mut().try_for_each(|entry| found.add(&mut entry.latest))?;
                self.entries.iter_mut().try_for_each(|entry| found.add(&mut entry.earlier))?;
            } else if let Some(entry) = self.entries.find_mut(hash(address), |entry| entry.address == address) {
                let joins = entry.admits(access) && !(exclusive && access == Access::MutexInOutSet);
                let before = if joins { &mut entry.earlier } else { &mut entry.latest };
                if before.len() > SMALL_SET && access != Access::Out {
                    join(before, blocks)?;
                }
                found.add(before)?;
            }
        }
        Some(())
    }

    fn record(&mut self, node: &'static Node, dependences: &[Dependence], blocks: &Blocks) -> Option<()> {
        let mention = |nodes: &mut Nodes| {
            if nodes.len() == nodes.capacity() {
                // Doubling what is left keeps the cost of this pruning constant per task.
                forget_finished(nodes, blocks);
                nodes.try_reserve(nodes.len().max(1)).ok()?;
            }
            node.mentions.update(|count| count + 1);
            nodes.push(node);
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
                entry.earlier.drain(..).for_each(|node| forget(node, blocks));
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
        nodes.chain(self.all_memory.drain(..)).for_each(|node| forget(node, blocks));
    }
}

impl Task {
    /// Drops the table of a task that will make no more children.
    #[inline(always)]
    pub(super) fn forget_dependences(&self, runner: &ThreadTasks) {
        #[inline(never)]
        fn drop_table(table: *mut Table, runner: &ThreadTasks) {
            // SAFETY: the table has the layout of a box, and the task has given it up.
            unsafe { Box::from_raw(table) }.clear(&runner.blocks);
        }
        if !self.table.get().is_null() {
            drop_table(self.table.replace(null_mut()), runner);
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

    #[inline(always)]
    pub(super) fn release_successors(&self, finisher: Finisher) {
        // SAFETY: the task holds its node until here.
        if let Some(node) = unsafe { self.node.get().as_ref() } {
            release_successors(node, finisher);
        }
    }
}

#[inline(never)]
fn release_successors(node: &'static Node, finisher: Finisher) {
    if node.keys.is_some() {
        finisher.queues().exclusions.leave(node).into_iter().for_each(|next| start(next, finisher));
    }
    let mut edges = node.successors.swap(FINISHED, SeqCst);
    // SAFETY: an edge lives in its successor, which cannot start before its count is lowered here.
    while let Some(Edge { next, successor }) = unsafe { NonNull::new(edges).map(|edge| edge.read()) } {
        edges = next;
        // SAFETY: as above.
        let successor = unsafe { &*successor };
        if successor.unmet.fetch_sub(1, SeqCst) == 1 && may_start(successor, finisher) {
            start(successor, finisher);
        }
    }
    // SAFETY: this was the task's hold.
    unsafe { Node::release_hold(node, finisher.blocks()) };
}

#[inline(always)]
fn start(node: &'static Node, finisher: Finisher) {
    match node.task {
        Some(task) => finisher.release(task),
        None => release_successors(node, finisher),
    }
}

/// For a node with no unmet predecessor. If false, the holder of one of its keys releases it later.
fn may_start(node: &'static Node, finisher: Finisher) -> bool {
    node.keys.is_none() || finisher.queues().exclusions.enter(node)
}

impl Scheduler {
    /// The unfinished siblings that a new task with these dependences must follow.
    #[inline(always)]
    fn predecessors(self, dependences: &[Dependence], exclusive: bool) -> Option<Predecessors> {
        let (parent, mut found) =
            (self.thread.task(), Predecessors { nodes: SmallVec::new(), blocks: &self.thread.blocks });
        if !parent.table.get().is_null() {
            parent.with_table(|table| table.predecessors(dependences, exclusive, &mut found))?;
        }
        Some(found)
    }

    /// Waits until a task with these dependences could start.
    pub fn wait_for_dependences(self, dependences: &[Dependence]) {
        match self.predecessors(dependences, true) {
            Some(found) => found.nodes.iter().for_each(|node| self.run_descendants_until(|| node.is_finished())),
            None => self.wait_for_children(),
        }
    }

    /// Starts a task after the siblings that its dependences name.
    pub fn start_after(self, task: &'static Task, dependences: &[Dependence]) {
        let parent = self.thread.task();
        self.consult_costs(task);
        let outlasts_its_body = task.has(Flags::DETACHED);
        if task.has(Flags::UNDEFERRED) {
            self.wait_for_dependences(dependences);
            if !outlasts_its_body {
                return self.run_inline(task);
            }
        }
        let at_once = !outlasts_its_body && self.runs_at_once(task);
        let predecessors = self.predecessors(dependences, task.has(Flags::UNDEFERRED));
        let is_free = predecessors.as_ref().is_some_and(|found| found.nodes.is_empty());
        let excludes = dependences.iter().any(|dependence| dependence.access == Access::MutexInOutSet);
        if at_once && is_free && (!excludes || parent.table.get().is_null()) {
            // It ends before a sibling can ask for it, so the table need not hear of it.
            return self.run_inline(task);
        }
        let keys =
            || parent.with_table(|table| Some(table.siblings.get_or_insert_with(Siblings::new).keys(dependences)));
        let node = predecessors.and_then(|found| {
            let keys = if excludes { Some(keys()?) } else { None };
            let node = Node::new(&self.thread.blocks, Some(task), found.nodes.len(), keys)?;
            task.node.set(node);
            self.count_as_child(task);
            self.queues().open(self.position.region.get());
            Some((node, node.follow(&found.nodes)))
        });
        let Some((node, met)) = node else {
            warn_once!("memory for task dependences has run out; running tasks in turn until there is more");
            self.wait_for_children();
            task.mark(Flags::UNDEFERRED);
            self.start(task);
            return self.wait_for_children();
        };
        let blocks = &self.thread.blocks;
        let recorded = parent.with_table(|table| table.record(node, dependences, blocks)).is_some();
        if node.unmet.fetch_sub(met, SeqCst) == met && may_start(node, Finisher::Member(self)) {
            self.launch(task);
        }
        forget(node, blocks);
        if !recorded {
            // Later siblings could not find this task, so it has to end before they are made.
            self.wait_for_children();
        } else if parent.children.get().is_multiple_of(THROTTLE_PERIOD) {
            while parent.unfinished_children() > MANY_CHILDREN && self.yield_to_task() {}
            self.wait_for_fewer_children(MOST_CHILDREN);
        }
    }
}
