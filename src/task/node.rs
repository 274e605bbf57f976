//! The graph of dependences among sibling tasks, which any thread of the team may advance.

use super::NewTask;
use super::blocks::{Blocks, Origin};
use super::exclusion::Key;
use super::finish::Finisher;
use alloc::boxed::Box;
use core::cell::Cell;
use core::num::NonZeroU64;
use core::ptr::{NonNull, without_provenance_mut};
use core::sync::atomic::{AtomicPtr, AtomicU32, Ordering::*};

/// A task in the graph. It is followed in memory by one edge for each of its predecessors.
pub(super) struct Node {
    /// A stack of edges to its successors, or `FINISHED`.
    successors: AtomicPtr<Edge>,
    /// Predecessors that have not completed, plus one while the edges are being added.
    unmet: AtomicU32,
    /// One until the node completes, and one while `mentions` is not 0.
    holders: AtomicU32,
    mentions: Cell<u32>,
    /// `None` from the start in a node that only joins a set, and completes as soon as that has.
    task: Cell<Option<NewTask>>,
    /// What it needs to itself while it runs, from `mutexinoutset`.
    keys: Option<Box<[Key]>>,
    origin: Origin,
    /// A copy of its task's, which may be gone by the time that a later task follows this one.
    tool_data: Cell<Option<NonZeroU64>>,
}

struct Edge {
    next: *mut Edge,
    successor: NonNull<Node>,
}

const FINISHED: *mut Edge = without_provenance_mut(1);

/// A hold on a node for the parent's table of dependences. It stays on the parent's thread, until `forget`.
pub(super) struct Mention(NonNull<Node>);

/// The one handle to a node that has no unmet predecessor, and whose task has not been released.
pub(super) struct ReadyNode(NonNull<Node>);

// SAFETY: the handle is unique, and reaches only the node's task, which is `Send`, and its keys, which never change.
unsafe impl Send for ReadyNode {}

impl Mention {
    /// A node with room for an edge from each of `edges` predecessors.
    pub(super) fn of_new_node(blocks: &'static Blocks, edges: usize, keys: Option<Box<[Key]>>) -> Option<Self> {
        let (block, origin) = blocks.take(size_of::<Node>() + edges * size_of::<Edge>())?;
        let (successors, unmet, holders) = (AtomicPtr::default(), AtomicU32::new(edges as u32 + 1), AtomicU32::new(2));
        let (mentions, task, tool_data) = (1.into(), None.into(), None.into());
        let node = Node { successors, unmet, holders, mentions, task, keys, origin, tool_data };
        // SAFETY: the block is fresh and large enough.
        unsafe { block.cast().write(node) };
        Some(Self(block.cast()))
    }

    fn node(&self) -> &Node {
        // SAFETY: a mention holds its node.
        unsafe { self.0.as_ref() }
    }

    pub(super) fn again(&self) -> Self {
        self.node().mentions.update(|count| count + 1);
        Self(self.0)
    }

    pub(super) fn forget(self, blocks: &Blocks) {
        self.node().mentions.update(|count| count - 1);
        if self.node().mentions.get() == 0 {
            // SAFETY: that was the last mention.
            unsafe { release_hold(self.0.as_ptr(), Some(blocks)) };
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.node().successors.load(SeqCst) == FINISHED
    }

    pub(super) fn complete_with(&self, task: &NewTask) {
        task.node.set(self.0.as_ptr());
        self.node().tool_data.set(NonZeroU64::new(task.tool_data.get()));
    }

    pub(super) fn tool_data(&self) -> Option<u64> {
        self.node().tool_data.get().map(NonZeroU64::get)
    }

    /// Gives the node its task, if any, and its edges. Returns what `meet` must get to let the node start.
    ///
    /// # Safety
    /// The node is new, and was made for that many predecessors.
    pub(super) unsafe fn follow(&self, task: Option<NewTask>, predecessors: &[Mention]) -> u32 {
        if let Some(task) = task {
            self.complete_with(&task);
            self.node().task.set(Some(task));
        }
        let is_met = |(index, before): &(usize, &Mention)| {
            let edge = self.0.as_ptr().wrapping_add(1).cast::<Edge>().wrapping_add(*index);
            // Release publishes the edge to, and Acquire pairs with, the swap in `release_successors`.
            let link = before.node().successors.fetch_update(AcqRel, Acquire, |next| {
                // SAFETY: the edge is in this node's block, and nobody else has seen it yet.
                unsafe { edge.write(Edge { next, successor: self.0 }) };
                (next != FINISHED).then_some(edge)
            });
            link.is_err()
        };
        predecessors.iter().enumerate().filter(is_met).count() as u32 + 1
    }

    pub(super) fn meet(&self, count: u32) -> Option<ReadyNode> {
        (self.node().unmet.fetch_sub(count, SeqCst) == count).then_some(ReadyNode(self.0))
    }
}

impl ReadyNode {
    pub(super) fn keys(&self) -> &[Key] {
        // SAFETY: the node has not completed, so it holds itself.
        unsafe { self.0.as_ref() }.keys.as_deref().unwrap_or_default()
    }

    /// `None` if the holder of one of the node's keys will release it later.
    pub(super) fn admitted(self, finisher: Finisher) -> Option<Self> {
        if self.keys().is_empty() { Some(self) } else { finisher.queues().exclusions.enter(self) }
    }

    /// The node's task. A node without one completes here.
    pub(super) fn into_task(self, finisher: Finisher) -> Option<NewTask> {
        // SAFETY: as in `keys`; and no task will complete a node that has none.
        unsafe {
            let task = self.0.as_ref().task.take();
            if task.is_none() {
                release_successors(self.0.as_ptr(), finisher);
            }
            task
        }
    }
}

/// # Safety
/// The caller is one of the node's holders, and does not use it again.
unsafe fn release_hold(node: *const Node, blocks: Option<&Blocks>) {
    // SAFETY: by the contract above; the last holder has the node to itself.
    unsafe {
        if (*node).holders.load(SeqCst) == 1 || (*node).holders.fetch_sub(1, SeqCst) == 1 {
            Blocks::free(blocks, node.cast_mut().cast(), node.read().origin);
        }
    }
}

/// Completes a node.
///
/// # Safety
/// Its task, if it has one, has completed, and this is the only such call for it.
#[inline(never)]
pub(super) unsafe fn release_successors(node: *const Node, finisher: Finisher) {
    let start = |ready: ReadyNode| {
        if let Some(task) = ready.into_task(finisher) {
            finisher.release(task);
        }
    };
    // SAFETY: the node holds itself until the end. An edge lives in its successor, which cannot start before its
    // count is lowered here.
    unsafe {
        if let Some(keys) = &(*node).keys {
            finisher.queues().exclusions.leave(keys).into_iter().for_each(start);
        }
        let mut edges = (*node).successors.swap(FINISHED, SeqCst);
        while let Some(Edge { next, successor }) = NonNull::new(edges).map(|edge| edge.read()) {
            edges = next;
            if successor.as_ref().unmet.fetch_sub(1, SeqCst) == 1 {
                ReadyNode(successor).admitted(finisher).into_iter().for_each(start);
            }
        }
        release_hold(node, finisher.blocks());
    }
}
