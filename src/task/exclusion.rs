//! `mutexinoutset`: tasks that may run in any order, but not at the same time.

use super::node::ReadyNode;
use super::{Access, Dependence};
use crate::sync::Mutex;
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};
use smallvec::SmallVec;

/// An address, among the children of one task.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(Siblings, usize);

/// Names the children of one task. Its address would not do: they may outlive it, and another task take its memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Siblings(u64);

impl Siblings {
    pub(super) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, SeqCst))
    }

    pub(super) fn keys(self, dependences: &[Dependence]) -> Box<[Key]> {
        let exclusive = dependences.iter().filter(|dependence| dependence.access == Access::MutexInOutSet);
        exclusive.map(|dependence| Key(self, dependence.address)).collect()
    }
}

/// The keys that are taken, each with the tasks that wait for it.
type Taken = BTreeMap<Key, VecDeque<ReadyNode>>;

#[derive(Default)]
pub(super) struct Exclusions(Mutex<Taken>);

/// Takes all of the node's keys and returns it, or queues it behind one. Holding none while waiting cannot deadlock.
fn take_all(taken: &mut Taken, node: ReadyNode) -> Option<ReadyNode> {
    if let Some(waiting) = node.keys().iter().find(|key| taken.contains_key(key)).and_then(|key| taken.get_mut(key)) {
        waiting.push_back(node);
        return None;
    }
    taken.extend(node.keys().iter().map(|&key| (key, VecDeque::new())));
    Some(node)
}

impl Exclusions {
    /// The node, if it may run now. If not, a later `leave` returns it.
    pub(super) fn enter(&self, node: ReadyNode) -> Option<ReadyNode> {
        self.0.with(|taken| take_all(taken, node))
    }

    /// Gives up a node's keys, and returns the nodes that may run as a result.
    pub(super) fn leave(&self, keys: &[Key]) -> SmallVec<[ReadyNode; 4]> {
        self.0.with(|taken| {
            let freed: SmallVec<[_; 2]> = keys.iter().filter_map(|key| taken.remove_entry(key)).collect();
            let mut runnable = SmallVec::new();
            for (key, mut waiting) in freed {
                while !taken.contains_key(&key)
                    && let Some(next) = waiting.pop_front()
                {
                    runnable.extend(take_all(taken, next));
                }
                if let Some(later) = taken.get_mut(&key) {
                    waiting.append(later);
                    *later = waiting;
                }
            }
            runnable
        })
    }
}
