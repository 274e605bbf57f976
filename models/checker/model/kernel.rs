//! What a model has in place of the operating system: threads, futexes and time.

use super::{Change, INSIDE, Operation, Stutter, Word, enter, outside, world};
use crate::sync::atomic::{AtomicU32, Ordering::*};
use core::panic::Location;

/// How far each look at the clock moves it: a spinning thread soon sleeps.
const TICK_NS: u64 = 25_000;
const LOCAL_WORDS: usize = 32;

struct Sleeper {
    thread: usize,
    address: usize,
}

#[derive(Default)]
pub(super) struct Kernel {
    now: u64,
    sleepers: Vec<Sleeper>,
    locals: Vec<usize>,
}

pub(super) fn add_thread(parent: usize) -> usize {
    world(|world| {
        world.races.add_thread(parent);
        world.stutters.push(Stutter::default());
        world.kernel.locals.push(0);
        world.stutters.len() - 1
    })
}

/// The address of the calling thread's own zeroed block, which has room for a `T`.
pub fn locals<T>() -> usize {
    #[repr(align(128))]
    struct Block(#[expect(dead_code)] [usize; LOCAL_WORDS]);
    const { assert!(size_of::<T>() <= size_of::<Block>()) };
    world(|world| {
        let block = &mut world.kernel.locals[world.current];
        if *block == 0 {
            *block = Box::into_raw(Box::new(Block([0; LOCAL_WORDS]))).expose_provenance();
        }
        *block
    })
}

/// Opens once. Whoever passes it sees what the opener did before.
#[derive(Default)]
pub struct Gate(AtomicU32);

impl Gate {
    pub fn open(&self) {
        // Release: pairs with the Acquire in `pass`.
        self.0.store(1, Release);
        wake(&self.0, u32::MAX);
    }

    pub fn pass(&self) {
        // An exchange reads the newest value, which spares the search a stale one.
        while self.0.compare_exchange(2, 2, Acquire, Acquire) != Err(1) {
            wait(&self.0, 0, None);
        }
    }
}

/// Starts a thread. The gate opens when it has ended.
pub fn spawn(body: impl FnOnce() + 'static) -> &'static Gate {
    let ended: &Gate = Box::leak(Box::default());
    outside(|engine, parent| {
        let thread = add_thread(parent);
        engine.system_call(parent, 0);
        let run = move || {
            enter(thread);
            body();
            ended.open();
            INSIDE.store(false, Relaxed);
        };
        engine.spawn(thread, Box::new(run));
    });
    ended
}

pub fn now() -> u64 {
    if !super::is_inside() {
        return 0;
    }
    world(|world| {
        world.stutters[world.current].end();
        world.kernel.now += if world.engine.is_some_and(|engine| engine.searches()) { TICK_NS } else { 0 };
        world.kernel.now
    })
}

pub fn yield_now() {
    outside(|engine, thread| {
        world(|world| world.stutters[thread].end());
        engine.system_call(thread, 0);
        engine.yield_now(thread);
    });
}

/// The engine's step for a futex call. No other thread runs between it and what the call then does.
fn peek(word: *const AtomicU32) -> u64 {
    let word = Word { address: word.expose_provenance(), size: size_of::<u32>() };
    super::access(Operation { word, change: Change::Peek, order: Relaxed, failure: Relaxed }, Location::caller())
}

/// A wait with a timeout lasts that long.
pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<u64>) -> bool {
    let sleeps = peek(word) == u64::from(expected);
    outside(|engine, thread| {
        world(|world| world.stutters[thread].end());
        engine.system_call(thread, 0);
        if let Some(timeout) = timeout {
            engine.yield_now(thread);
            world(|world| world.kernel.now += timeout);
        } else if sleeps && !engine.interrupts() {
            world(|world| world.kernel.sleepers.push(Sleeper { thread, address: word.as_ptr().addr() }));
            engine.block(thread);
        }
    });
    timeout.is_some()
}

pub fn wake(word: *const AtomicU32, count: u32) {
    peek(word);
    outside(|engine, thread| {
        let chosen = |sleeper: &mut Sleeper| sleeper.address == word.addr();
        let woken: Vec<_> = world(|world| world.kernel.sleepers.extract_if(.., chosen).take(count as usize).collect());
        engine.system_call(thread, woken.len().max(1));
        woken.iter().for_each(|sleeper| engine.unblock(sleeper.thread));
    });
}

pub use super::counted::nanoseconds as ticks;
