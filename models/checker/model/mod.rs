//! Runs a model under one of three engines, which decide who runs next and what a load sees.
//!
//! A model's threads are coroutines, and change places only inside a call to the engine.

pub mod counted;
pub mod exhaustive;
mod heap;
pub mod kernel;
mod operation;
mod races;
pub mod sampled;
mod weaken;

pub use operation::{Change, Operation, Plain, Word};
pub use weaken::{Target, Weakening};

use core::sync::atomic::{AtomicBool, Ordering, Ordering::Relaxed};
use std::cell::RefCell;

type Site = &'static core::panic::Location<'static>;

/// After this many pauses in a row, a spinning thread really looks again.
const LONGEST_STUTTER: u32 = 2000;

trait Engine {
    /// Lets other threads run, and returns what the operation then reads.
    fn access(&self, thread: usize, operation: Operation) -> u64;
    fn spawn(&self, thread: usize, body: Box<dyn FnOnce()>);
    /// Stops the thread until `unblock`, which does not come before this call.
    fn block(&self, thread: usize);
    fn unblock(&self, thread: usize);
    fn yield_now(&self, thread: usize);

    /// Whether it searches for faults. If so races are checked, time passes, and a spin's repeated looks are skipped.
    fn searches(&self) -> bool {
        true
    }
    fn fence(&self, _thread: usize, _order: Ordering) {}
    fn touch(&self, _thread: usize, _address: usize, _size: usize, _how: Plain) {}
    fn pause(&self, _thread: usize) {}
    fn system_call(&self, _thread: usize, _wakes: usize) {}
    /// Whether a futex wait returns for no reason.
    fn interrupts(&self) -> bool {
        false
    }
}

/// A spinning thread may always read again what it read last. Letting it do so without a step of the engine keeps
/// the search small, and brings the thread to its sleep, where the protocols can go wrong.
#[derive(Default)]
struct Stutter {
    pauses: u32,
    seen: Vec<(usize, u64)>,
}

impl Stutter {
    fn repeat(&self, operation: Operation) -> Option<u64> {
        let &(_, seen) =
            self.seen.iter().rfind(|(address, _)| self.pauses != 0 && *address == operation.word.address)?;
        (!matches!(operation.change, Change::Peek) && operation.change.result(seen).is_none()).then_some(seen)
    }

    fn end(&mut self) {
        self.pauses = 0;
        self.seen.clear();
    }
}

#[derive(Default)]
struct World {
    engine: Option<&'static dyn Engine>,
    executions: u64,
    current: usize,
    stutters: Vec<Stutter>,
    kernel: kernel::Kernel,
    races: races::Races,
    originals: heap::Originals,
    weakened: Option<Target>,
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
}

/// Whether the model's own code is running, not the engine's. Relaxed: one OS thread runs the model.
static INSIDE: AtomicBool = AtomicBool::new(false);

fn is_inside() -> bool {
    INSIDE.load(Relaxed)
}

fn world<R>(action: impl FnOnce(&mut World) -> R) -> R {
    WORLD.with_borrow_mut(action)
}

/// Leaves the model's code for the checker's, where other threads may run.
fn outside<R>(action: impl FnOnce(&'static dyn Engine, usize) -> R) -> R {
    INSIDE.store(false, Relaxed);
    let (engine, thread) = world(|world| (world.engine.expect("no model is running"), world.current));
    let result = action(engine, thread);
    enter(thread);
    result
}

fn enter(thread: usize) {
    world(|world| world.current = thread);
    INSIDE.store(true, Relaxed);
}

/// One execution, on the engine's first thread. The body must join the threads that it starts.
fn execute(engine: &'static dyn Engine, body: impl FnOnce()) {
    world(|world| {
        world.engine = Some(engine);
        world.executions += 1;
        world.stutters.clear();
        world.races.clear();
        world.kernel = kernel::Kernel::default();
    });
    kernel::add_thread(0);
    enter(0);
    body();
    INSIDE.store(false, Relaxed);
    world(|world| world.originals.restore());
}

pub fn weaken(target: Target) {
    world(|world| world.weakened = Some(target));
}

/// How many have begun.
pub fn executions() -> u64 {
    world(|world| world.executions)
}

fn is_weakened(site: Site) -> bool {
    world(|world| world.weakened.as_mut().is_some_and(|target| target.is_at(site)))
}

pub(crate) fn access(mut operation: Operation, site: Site) -> u64 {
    let word = operation.word;
    if !is_inside() {
        let seen = word.read();
        operation.change.result(seen).inspect(|&value| word.write(value));
        return seen;
    }
    outside(|engine, thread| {
        if let Some(seen) = world(|world| world.stutters[thread].repeat(operation)) {
            return seen;
        }
        if is_weakened(site) {
            (operation.order, operation.failure) = (Relaxed, Relaxed);
        }
        let seen = engine.access(thread, operation);
        let written = operation.change.result(seen);
        assert!(matches!(operation.change, Change::Peek) || !heap::is_freed(word.address), "use after free at {site}");
        world(|world| {
            let stutter = &mut world.stutters[thread];
            stutter.pauses = 0;
            if let Some(value) = written {
                stutter.end();
                world.originals.keep(word.address, word.size);
                word.write(value);
            }
            if engine.searches() {
                stutter.seen.extend(written.is_none().then_some((word.address, seen)));
                world.races.atomic(thread, operation, seen, written);
            }
        });
        seen
    })
}

pub(crate) fn fence(order: Ordering, site: Site) {
    if is_inside() {
        outside(|engine, thread| {
            if engine.searches() && !is_weakened(site) {
                engine.fence(thread, order);
                world(|world| {
                    world.stutters[thread].end();
                    world.races.fence(thread, order);
                });
            }
        });
    }
}

pub(crate) fn touch(address: usize, size: usize, how: Plain, site: Site) {
    if is_inside() && size != 0 && heap::is_tracked(address) {
        outside(|engine, thread| {
            assert!(!heap::is_freed(address), "use after free at {site}");
            engine.touch(thread, address, size, how);
            world(|world| {
                if how != Plain::Read {
                    world.originals.keep(address, size);
                }
                if engine.searches() {
                    world.races.plain(thread, address, how != Plain::Read, site);
                }
            });
        });
    }
}

pub fn spin_loop() {
    outside(|engine, thread| {
        engine.pause(thread);
        let pauses = world(|world| {
            world.stutters[thread].pauses += 1;
            world.stutters[thread].pauses
        });
        if engine.searches() && pauses > LONGEST_STUTTER {
            world(|world| world.stutters[thread].end());
            engine.yield_now(thread);
        }
    });
}

/// A thread's body, for engines that want one that can be sent.
struct Coroutine(Box<dyn FnOnce()>);

// SAFETY: they run it on the OS thread that made it.
unsafe impl Send for Coroutine {}

impl Coroutine {
    fn run(self) {
        self.0();
    }
}
