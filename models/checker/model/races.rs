//! Finds data races, with vector clocks. Only what the language counts orders two threads: a release with its
//! acquire, by operation or fence. A futex orders nothing.

use super::{Change, Operation, Site};
use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Default)]
struct Clock(SmallVec<[u32; 16]>);

impl Clock {
    fn at(&self, thread: usize) -> u32 {
        self.0.get(thread).copied().unwrap_or(0)
    }

    fn tick(&mut self, thread: usize) {
        self.0.resize(self.0.len().max(thread + 1), 0);
        self.0[thread] += 1;
    }

    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = other.max(*own));
    }
}

#[derive(Default)]
struct View {
    now: Clock,
    /// As of the last release fence.
    fenced: Clock,
    /// What the next acquire fence brings.
    pending: Clock,
}

struct Use {
    thread: usize,
    time: u32,
    writes: bool,
    site: Site,
}

#[derive(Default)]
pub struct Races {
    threads: Vec<View>,
    /// By address and value: what a reader of that value acquires.
    released: FxHashMap<(usize, u64), Clock>,
    /// The last write to each cell, and each thread's last read since.
    cells: FxHashMap<usize, SmallVec<[Use; 2]>>,
}

fn acquires(order: Ordering) -> bool {
    !matches!(order, Relaxed | Release)
}

fn releases(order: Ordering) -> bool {
    !matches!(order, Relaxed | Acquire)
}

impl Races {
    pub fn clear(&mut self) {
        self.threads.clear();
        self.released.clear();
        self.cells.clear();
    }

    pub fn add_thread(&mut self, parent: usize) {
        let mut view = View::default();
        if let Some(View { now, .. }) = self.threads.get_mut(parent) {
            view.now = now.clone();
            now.tick(parent);
        }
        view.now.tick(self.threads.len());
        self.threads.push(view);
    }

    pub fn fence(&mut self, thread: usize, order: Ordering) {
        let view = &mut self.threads[thread];
        if acquires(order) {
            view.now.join(&view.pending);
        }
        if releases(order) {
            view.fenced = view.now.clone();
            view.now.tick(thread);
        }
    }

    pub fn atomic(&mut self, thread: usize, operation: Operation, seen: u64, written: Option<u64>) {
        if let Change::Peek = operation.change {
            return;
        }
        let (view, address) = (&mut self.threads[thread], operation.word.address);
        let order = if written.is_some() { operation.order } else { operation.failure };
        let read = self.released.get(&(address, seen)).filter(|_| !matches!(operation.change, Change::Store(_)));
        if let Some(read) = read {
            if acquires(order) { view.now.join(read) } else { view.pending.join(read) }
        }
        if let Some(written) = written {
            // A read-modify-write carries on the release sequence that it read from.
            let mut clock = read.cloned().unwrap_or_default();
            clock.join(if releases(order) { &view.now } else { &view.fenced });
            self.released.insert((address, written), clock);
            view.now.tick(thread);
        }
    }

    pub fn plain(&mut self, thread: usize, address: usize, writes: bool, site: Site) {
        let (now, uses) = (&self.threads[thread].now, self.cells.entry(address).or_default());
        if let Some(other) = uses.iter().find(|other| (writes || other.writes) && other.time > now.at(other.thread)) {
            panic!("data race: thread {thread} at {site} and thread {} at {}", other.thread, other.site);
        }
        uses.retain(|other| !writes && (other.writes || other.thread != thread));
        uses.push(Use { thread, time: now.at(thread), writes, site });
    }
}
