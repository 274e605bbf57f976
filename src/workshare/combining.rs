//! A combining tree: threads that want one cache line at the same moment send a single thread to it.
//!
//! A thread posts a request and adds its bit to its node. If it is the first there, it *leads*: it waits until the node's
//! last leader is back, takes every request that has come by then, and carries them up. So the slower the top, the more
//! each leader carries. Nobody waits for a thread that has not come, so the tree can serve `nowait` constructs.

use crate::sync::{CachePadded, EventCount, SMALL_TEAM, set_bits, wait::Waiter};
use alloc::boxed::Box;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::SeqCst};

/// The threads under a node of each level. A node has a bit for each.
pub const SPANS: [u32; 2] = [SMALL_TEAM, u64::BITS];

const WAITING: u32 = 0;
const SERVED: u32 = 1;
/// The leader had another key, so the thread must post again.
const REFUSED: u32 = 2;

#[derive(Default)]
struct Request {
    key: AtomicU64,
    /// What the thread brings, and then its answer.
    value: AtomicU64,
    state: AtomicU32,
}

#[derive(Default)]
struct Node {
    /// The threads whose requests no leader has taken.
    posted: AtomicU64,
    /// Whether a leader is on its way up.
    is_busy: AtomicBool,
}

pub struct CombiningTree {
    requests: Box<[CachePadded<Request>]>,
    nodes: Levels<Node>,
}

pub(super) type Levels<T> = [Box<[CachePadded<T>]>; SPANS.len()];

/// A line for each node of each level. A team that fits under one node of the lowest needs none.
pub(super) fn nodes_for<T: Default>(threads: u32) -> Levels<T> {
    SPANS.map(|span| {
        (0..if threads > SPANS[0] { threads.div_ceil(span) } else { 0 }).map(|_| Default::default()).collect()
    })
}

impl CombiningTree {
    pub(super) fn new(threads: u32) -> Self {
        let requests = (0..threads).filter(|_| threads > SPANS[0]).map(|_| CachePadded::default()).collect();
        Self { requests, nodes: nodes_for(threads) }
    }
}

/// One thread's way into the tree of a team of more than `SPANS[0]`.
#[derive(Clone, Copy)]
pub struct Combiner<'a> {
    pub(super) tree: &'a CombiningTree,
    pub(super) event_count: &'a EventCount,
    pub(super) waiter: &'a Waiter,
    pub(super) number: u32,
    pub(super) size: u32,
}

/// The event count's keys for a thread's request and for a node, chosen not to be iterations.
fn request_key(number: u32) -> u64 {
    u64::MAX / 2 + u64::from(number)
}

fn node_key(level: usize, index: u32) -> u64 {
    u64::MAX / 4 + ((level as u64) << u32::BITS) + u64::from(index)
}

impl<'a> Combiner<'a> {
    fn levels(self) -> usize {
        SPANS.iter().filter(|&&span| span < self.size).count()
    }

    fn followers(self, bits: u64) -> impl Iterator<Item = (u32, &'a Request)> {
        let numbers = set_bits(bits).map(move |bit| self.number / u64::BITS * u64::BITS + bit);
        numbers.map(move |number| (number, &*self.tree.requests[number as usize]))
    }

    fn answer(self, (number, request): (u32, &Request), state: u32) {
        request.state.store(state, SeqCst);
        self.event_count.notify(request_key(number));
    }

    /// Returns another leader's answer, or else that of `lead`, which gets the bits of those who brought the same key.
    /// They wait until it has answered each.
    fn meet(self, level: usize, key: u64, value: u64, lead: impl FnOnce(u64) -> u64) -> u64 {
        let (own, bit) = (&*self.tree.requests[self.number as usize], 1 << (self.number % u64::BITS));
        let index = self.number / SPANS[level];
        let node = &*self.tree.nodes[level][index as usize];
        own.key.store(key, SeqCst);
        own.value.store(value, SeqCst);
        loop {
            own.state.store(WAITING, SeqCst);
            if node.posted.fetch_add(bit, SeqCst) == 0 {
                break;
            }
            self.event_count.until(self.waiter, request_key(self.number), || own.state.load(SeqCst) != WAITING);
            if own.state.load(SeqCst) == SERVED {
                return own.value.load(SeqCst);
            }
        }
        // No other thread can come here until the swap.
        self.event_count.until(self.waiter, node_key(level, index), || !node.is_busy.load(SeqCst));
        node.is_busy.store(true, SeqCst);
        let mut bits = node.posted.swap(0, SeqCst) & !bit;
        for (number, request) in self.followers(bits).filter(|(_, request)| request.key.load(SeqCst) != key) {
            bits &= !(1 << (number % u64::BITS));
            self.answer((number, request), REFUSED);
        }
        let answer = lead(bits);
        node.is_busy.store(false, SeqCst);
        self.event_count.notify(node_key(level, index));
        answer
    }

    /// As `counter.fetch_add(amount, SeqCst)`.
    #[inline(never)]
    pub fn fetch_add(self, counter: &AtomicU64, amount: u64) -> u64 {
        self.add_from(0, counter, amount)
    }

    fn add_from(self, level: usize, counter: &AtomicU64, amount: u64) -> u64 {
        if level == self.levels() {
            return counter.fetch_add(amount, SeqCst);
        }
        // The complement of an address is no construct's number.
        self.meet(level, !(core::ptr::from_ref(counter).addr() as u64), amount, |bits| {
            let others: u64 = self.followers(bits).map(|(_, request)| request.value.load(SeqCst)).sum();
            let before = self.add_from(level + 1, counter, amount + others);
            self.followers(bits).fold(before + amount, |before, (number, request)| {
                let amount = request.value.swap(before, SeqCst);
                self.answer((number, request), SERVED);
                before + amount
            });
            before
        })
    }

    /// Has `absorb` take in the values of any threads that are at this `construct` now, and then calls `at_top`. False
    /// if another thread has taken in this one's instead.
    pub fn gather(self, construct: u64, values: *mut u8, absorb: &dyn Fn(*mut u8), at_top: &dyn Fn()) -> bool {
        self.gather_from(0, construct, values, absorb, at_top)
    }

    fn gather_from(self, level: usize, key: u64, values: *mut u8, absorb: &dyn Fn(*mut u8), at_top: &dyn Fn()) -> bool {
        if level == self.levels() {
            at_top();
            return true;
        }
        let lead = |bits| {
            for (number, request) in self.followers(bits) {
                absorb(core::ptr::with_exposed_provenance_mut(request.value.swap(0, SeqCst) as usize));
                self.answer((number, request), SERVED);
            }
            self.gather_from(level + 1, key, values, absorb, at_top).into()
        };
        self.meet(level, key, values.expose_provenance() as u64, lead) != 0
    }
}
