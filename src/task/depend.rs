//! Dependences among sibling tasks. Only their parent's thread uses the table; the nodes are shared.

use super::blocks::{Blocks, Origin};
use super::exclusion::Key;
use super::finish::Finisher;
use super::{Context, Flags, Runner, Task};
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
    pub(super) task: &'static Task,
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
    unsafe fn let_go(node: *const Node, blocks: Option<&Blocks>) {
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
        unsafe { Node::let_go(node, Some(blocks)) };
    }
}

fn forget_finished(nodes: &mut Nodes, blocks: &Blocks) {
    nodes.retain(|node| !node.is_finished() || (forget(node, blocks), false).1);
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
}

/// Lists of predecessors, which borrow the table's mentions. `None` below means that memory has run out.
type Predecessors = SmallVec<[&'static Node; 8]>;

impl Table {
    fn predecessors(&self, dependences: &[Dependence], exclusive: bool, found: &mut Predecessors) -> Option<()> {
        let mut add = |nodes: &Nodes| {
            for &node in nodes.iter().filter(|node| !node.is_finished()) {
                found.try_reserve(1).ok()?;
                found.push(node);
            }
            Some(())
        };
        add(&self.all_memory)?;
        for &Dependence { address, access } in dependences {
            if access == Access::AllMemory {
                // The earlier set of an entry precedes its latest.
                self.entries.iter().try_for_each(|entry| add(&entry.latest).and(add(&entry.earlier)))?;
            } else if let Some(entry) = self.entries.find(hash(address), |entry| entry.address == address) {
                let joins = entry.admits(access) && !(exclusive && access == Access::MutexInOutSet);
                add(if joins { &entry.earlier } else { &entry.latest })?;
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

    fn clear(&mut self, blocks: &Blocks) {
        let entries = core::mem::take(&mut self.entries).into_iter();
        let nodes = entries.flat_map(|entry| entry.latest.into_iter().chain(entry.earlier));
        nodes.chain(self.all_memory.drain(..)).for_each(|node| forget(node, blocks));
    }
}

impl Task {
    /// Drops the table of a task that will make no more children.
    #[inline(always)]
    pub(super) fn forget_dependences(&self, runner: &Runner) {
        #[inline(never)]
        fn drop_table(table: *mut Table, runner: &Runner) {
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
        finisher.hub().exclusions.leave(node).into_iter().for_each(|next| finisher.release(next.task));
    }
    let mut edges = node.successors.swap(FINISHED, SeqCst);
    // SAFETY: an edge lives in its successor, which cannot start before its count is lowered here.
    while let Some(Edge { next, successor }) = unsafe { NonNull::new(edges).map(|edge| edge.read()) } {
        edges = next;
        // SAFETY: as above.
        let successor = unsafe { &*successor };
        if successor.unmet.fetch_sub(1, SeqCst) == 1 && may_start(successor, finisher) {
            finisher.release(successor.task);
        }
    }
    // SAFETY: this was the task's hold.
    unsafe { Node::let_go(node, finisher.blocks()) };
}

/// For a node with no unmet predecessor. If false, the holder of one of its keys releases it later.
fn may_start(node: &'static Node, finisher: Finisher) -> bool {
    node.keys.is_none() || finisher.hub().exclusions.enter(node)
}

impl Context {
    /// Waits until a task with these dependences could start.
    pub fn wait_for_dependences(self, dependences: &[Dependence]) {
        let (parent, mut predecessors) = (self.runner.task(), Predecessors::new());
        if parent.table.get().is_null() {
            return;
        }
        match parent.with_table(|table| table.predecessors(dependences, true, &mut predecessors)) {
            Some(()) => predecessors.iter().for_each(|node| self.help_descendants_until(|| node.is_finished())),
            None => self.wait_for_children(),
        }
    }

    /// Starts a task after the siblings that its dependences name.
    pub fn start_after(self, task: &'static Task, dependences: &[Dependence]) {
        let parent = self.runner.task();
        self.judge_grain(task);
        let outlasts_its_body = task.has(Flags::DETACHED);
        if task.has(Flags::UNDEFERRED) {
            self.wait_for_dependences(dependences);
            if !outlasts_its_body {
                return self.run_inline(task);
            }
        }
        let (mut predecessors, exclusive) = (Predecessors::new(), task.has(Flags::UNDEFERRED));
        let at_once = !outlasts_its_body && self.runs_at_once(task);
        let listed = parent.table.get().is_null()
            || parent.with_table(|table| table.predecessors(dependences, exclusive, &mut predecessors)).is_some();
        let excludes = dependences.iter().any(|dependence| dependence.access == Access::MutexInOutSet);
        if listed && at_once && predecessors.is_empty() && (!excludes || parent.table.get().is_null()) {
            // It ends before a sibling can ask for it, so the table need not hear of it.
            return self.run_inline(task);
        }
        let keys = excludes.then(|| Key::all(parent, dependences));
        let Some(node) = listed.then(|| self.new_node(task, predecessors.len(), keys)).flatten() else {
            warn_once!("memory for task dependences has run out; running tasks in turn until there is more");
            self.wait_for_children();
            task.mark(Flags::UNDEFERRED);
            self.start(task);
            return self.wait_for_children();
        };
        self.count_as_child(task);
        self.link(node, &predecessors, dependences);
    }

    fn new_node(self, task: &'static Task, edges: usize, keys: Option<Box<[Key]>>) -> Option<&'static Node> {
        let (block, origin) = self.runner.blocks.take(size_of::<Node>() + edges * size_of::<Edge>())?;
        let (successors, unmet, holders) = (AtomicPtr::default(), AtomicU32::new(edges as u32 + 1), AtomicU32::new(2));
        // SAFETY: the block is fresh and large enough, and lives while it has a holder.
        let node = unsafe {
            block.cast().write(Node { successors, unmet, holders, mentions: 1.into(), task, keys, origin });
            block.cast::<Node>().as_ref()
        };
        task.node.set(node);
        Some(node)
    }

    fn link(self, node: &'static Node, predecessors: &[&Node], dependences: &[Dependence]) {
        let (parent, blocks) = (self.runner.task(), &self.runner.blocks);
        self.hub().open(self.post.region.get());
        let edges = (&raw const *node).wrapping_add(1).cast::<Edge>().cast_mut();
        let met = predecessors.iter().enumerate().filter(|(n, before)| !before.precede(edges.wrapping_add(*n), node));
        let met = met.count() as u32 + 1;
        let recorded = parent.with_table(|table| table.record(node, dependences, blocks)).is_some();
        if node.unmet.fetch_sub(met, SeqCst) == met && may_start(node, Finisher::Member(self)) {
            self.launch(node.task);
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
