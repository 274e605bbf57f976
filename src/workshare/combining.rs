//! A combining tree: threads that want one cache line at the same moment send a single thread to it.
//!
//! A thread posts a request and adds its bit to its node. If it is the first there, it *leads*: it takes every request
//! that has come by then, and carries them up. The others wait for it, but nobody waits for a thread that has not come,
//! so the tree can serve `nowait` constructs.

use crate::sync::{CachePadded, EventCount, set_bits, wait::Waiter};
use alloc::boxed::Box;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

/// The threads under a node of each level. A node has a bit for each.
pub const SPANS: [u32; 2] = [8, u64::BITS];

const WAITING: u32 = 0;
const SERVED: u32 = 1;
/// The leader had another key.
const REFUSED: u32 = 2;

#[derive(Default)]
struct Request {
    key: AtomicU64,
    /// What the thread brings, and then its answer.
    value: AtomicU64,
    state: AtomicU32,
}

pub struct CombiningTree {
    requests: Box<[CachePadded<Request>]>,
    nodes: [Box<[CachePadded<AtomicU64>]>; SPANS.len()],
}

/// A line for each node of each level. A team that fits under one node of the lowest needs none.
pub(super) fn nodes_for(threads: u32) -> [Box<[CachePadded<AtomicU64>]>; SPANS.len()] {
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

enum Role {
    /// With the bits of those who have the same key, and now wait for this thread.
    Leads(u64),
    Served(u64),
}

/// In the event count, where it is far from any iteration.
fn wake_key(number: u32) -> u64 {
    u64::MAX / 2 + u64::from(number)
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
        self.event_count.notify(wake_key(number));
    }

    fn meet(self, level: usize, key: u64, value: u64) -> Role {
        let (own, bit) = (&self.tree.requests[self.number as usize], 1 << (self.number % u64::BITS));
        let node = &self.tree.nodes[level][(self.number / SPANS[level]) as usize];
        own.key.store(key, SeqCst);
        own.value.store(value, SeqCst);
        own.state.store(WAITING, SeqCst);
        if node.fetch_add(bit, SeqCst) != 0 {
            self.event_count.until(self.waiter, wake_key(self.number), || own.state.load(SeqCst) != WAITING);
            return if own.state.load(SeqCst) == SERVED {
                Role::Served(own.value.load(SeqCst))
            } else {
                Role::Leads(0)
            };
        }
        let mut bits = node.swap(0, SeqCst) & !bit;
        for other in self.followers(bits).filter(|(_, request)| request.key.load(SeqCst) != key) {
            bits &= !(1 << (other.0 % u64::BITS));
            self.answer(other, REFUSED);
        }
        Role::Leads(bits)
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
        let bits = match self.meet(level, core::ptr::from_ref(counter).addr() as u64, amount) {
            Role::Served(before) => return before,
            Role::Leads(bits) => bits,
        };
        let others: u64 = self.followers(bits).map(|(_, request)| request.value.load(SeqCst)).sum();
        let before = self.add_from(level + 1, counter, amount + others);
        self.followers(bits).fold(before + amount, |before, follower| {
            let amount = follower.1.value.swap(before, SeqCst);
            self.answer(follower, SERVED);
            before + amount
        });
        before
    }

    /// Has `absorb` take in the values of any threads that are at this `construct` now. False if another thread has
    /// taken in this one's.
    pub fn gather(self, construct: u64, values: *mut u8, absorb: impl Fn(*mut u8)) -> bool {
        // An odd key is no counter's address.
        (0..self.levels()).all(|level| match self.meet(level, 2 * construct + 1, values.expose_provenance() as u64) {
            Role::Served(_) => false,
            Role::Leads(bits) => {
                for follower in self.followers(bits) {
                    absorb(core::ptr::with_exposed_provenance_mut(follower.1.value.load(SeqCst) as usize));
                    self.answer(follower, SERVED);
                }
                true
            }
        })
    }
}
