//! The loom engine: every interleaving up to a number of preemptions, and every stale value that a load may see.

use super::{Change, Engine, Operation, Word};
use core::sync::atomic::Ordering::{self, Relaxed, SeqCst};
use loom::sync::atomic::AtomicU64;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

const STACK_WORDS: usize = 0x4000;
const MOST_STEPS: usize = 20_000;
/// No word holds this, so an exchange that expects it only reads.
const NEVER: u64 = 0xa5c3_96e1_5a3c_691e;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub preemptions: usize,
    /// How many atomics an execution may use.
    pub words: usize,
    /// Whether the order of two loads of a word is explored too, which takes several times as long.
    pub orders_loads: bool,
}

/// loom's atomic for a word. It holds the word's value xor the first one.
#[derive(Clone)]
struct Shadow {
    atomic: Rc<AtomicU64>,
    first: u64,
    newest: u64,
    /// Changed by each load, once the word has been written. loom remembers only a word's last access, so a
    /// thread's own load would otherwise hide another's from the store that follows, and that order go untried.
    loads: Option<Rc<AtomicU64>>,
}

#[derive(Default)]
struct State {
    orders_loads: bool,
    /// Made before any thread starts, because loom counts making an atomic as a write that its users must follow.
    spare: Vec<AtomicU64>,
    shadows: FxHashMap<usize, Shadow>,
    threads: Vec<loom::thread::Thread>,
    /// For each thread, whether it has made a SeqCst write since its last SeqCst fence.
    unfenced: [bool; loom::MAX_THREADS],
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

impl State {
    fn atomic(&mut self) -> Rc<AtomicU64> {
        self.spare.pop().expect("the model uses more atomics than its bounds say").into()
    }

    fn note_write(&mut self, word: Word, value: u64) {
        let loads = self.shadows[&word.address].loads.clone().or_else(|| self.orders_loads.then(|| self.atomic()));
        self.shadows.entry(word.address).and_modify(|shadow| (shadow.newest, shadow.loads) = (value, loads));
    }

    fn shadow(&mut self, word: Word) -> Shadow {
        let value = word.read();
        // Another value than the last one stored means that the memory now holds a new atomic.
        if self.shadows.get(&word.address).is_none_or(|shadow| shadow.newest != value) {
            let atomic = self.atomic();
            self.shadows.insert(word.address, Shadow { atomic, first: value, newest: value, loads: None });
        }
        self.shadows[&word.address].clone()
    }
}

struct Loom;

impl Engine for Loom {
    fn access(&self, thread: usize, Operation { word, change, order, failure }: Operation) -> u64 {
        // loom takes SeqCst accesses for AcqRel. A fence supplies what they add: a read does not pass a write.
        if order == SeqCst && !matches!(change, Change::Store(_)) && STATE.with_borrow(|state| state.unfenced[thread]) {
            self.fence(thread, SeqCst);
        }
        let Shadow { atomic, first, loads, .. } = STATE.with_borrow_mut(|state| state.shadow(word));
        let exchange = |old, new| atomic.compare_exchange(old ^ first, new ^ first, order, failure);
        let seen = match change {
            Change::Load => {
                loads.inspect(|loads| _ = loads.compare_exchange(NEVER, NEVER, Relaxed, Relaxed));
                atomic.load(order)
            }
            Change::Peek => atomic.compare_exchange(NEVER, NEVER, Relaxed, Relaxed).unwrap_err(),
            // loom orders plain stores only partly, and would let a later exchange read an overwritten one.
            Change::Store(new) | Change::Swap(new) => atomic.swap(new ^ first, order),
            Change::Exchange { old, new } => exchange(old, new).unwrap_or_else(|seen| seen),
            Change::Modify(change) => loop {
                let guess = word.read();
                if let Ok(seen) = exchange(guess, change(guess)) {
                    break seen;
                }
            },
        } ^ first;
        if let Some(value) = change.result(seen) {
            STATE.with_borrow_mut(|state| {
                state.note_write(word, value);
                state.unfenced[thread] |= order == SeqCst;
            });
        }
        seen
    }

    fn fence(&self, thread: usize, order: Ordering) {
        loom::sync::atomic::fence(order);
        STATE.with_borrow_mut(|state| state.unfenced[thread] &= order != SeqCst);
    }

    fn spawn(&self, _: usize, body: Box<dyn FnOnce()>) {
        let body = super::Coroutine(body);
        let handle = loom::thread::Builder::new().stack_size(STACK_WORDS).spawn(|| body.run()).expect("it cannot fail");
        STATE.with_borrow_mut(|state| state.threads.push(handle.thread().clone()));
    }

    fn block(&self, _: usize) {
        loom::thread::park();
    }

    fn unblock(&self, thread: usize) {
        STATE.with_borrow(|state| state.threads[thread].unpark());
    }

    fn yield_now(&self, _: usize) {
        loom::thread::yield_now();
    }
}

/// Runs a part of a model, such as setting up, in one order only.
pub fn unexplored<R>(part: impl FnOnce() -> R) -> R {
    super::outside(|_, _| loom::stop_exploring());
    let result = part();
    super::outside(|_, _| loom::explore());
    result
}

pub fn run(bounds: Bounds, body: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(bounds.preemptions);
    builder.max_branches = MOST_STEPS;
    builder.check(move || {
        let spare = (0..bounds.words << u8::from(bounds.orders_loads)).map(|_| AtomicU64::new(0)).collect();
        let threads = vec![loom::thread::current()];
        STATE.set(State { spare, threads, orders_loads: bounds.orders_loads, ..State::default() });
        super::execute(&Loom, body);
    });
}
