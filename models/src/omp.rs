//! OpenMP's constructs for closures, each as thin as the entry point that it stands for.

use crate::construct::{Contribution, TaskPattern};
use crate::dialect::Dialect;
use crate::lock::Critical;
use crate::process::{current_member, current_thread};
use crate::region::{self, Extras};
use crate::schedule::{Grain, Method, Plan, Space};
use crate::task::{Access, Code, Dependence, EventHandle, Flags, NewTask, Reductions, Scheduler};
use crate::team::{Clauses, Member, RegionStart};
use crate::workshare::Loop;
use core::cell::Cell;
use core::ops::Range;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// Puts a value where the checker watches it, until the execution ends.
pub fn shared<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// Plain variables, all 0. Two uses of one that nothing orders fail the model.
pub fn variables(count: u32) -> &'static [Cell<u32>] {
    Box::leak((0..count).map(|_| Cell::new(0)).collect())
}

pub fn variable() -> &'static Cell<u32> {
    &variables(1)[0]
}

pub fn increment(variable: &Cell<u32>) {
    variable.update(|value| value + 1);
}

pub fn all_are(variables: &[Cell<u32>], expected: u32) {
    variables.iter().for_each(|variable| assert_eq!(variable.get(), expected));
}

pub fn parallel<F: Fn(Member)>(threads: u32, body: F) {
    unsafe extern "C" fn call<F: Fn(Member)>(body: *mut u8) {
        // SAFETY: it is the closure below, which outlasts the region.
        unsafe { (*body.cast::<F>())(current_member()) };
    }
    let message = RegionStart::with_data(call::<F>, (&raw const body).cast_mut().cast(), Dialect::Gnu);
    let clauses = Clauses { num_threads: threads, ..Clauses::default() };
    // SAFETY: `call` takes the closure.
    let size = unsafe { region::run(current_thread(), &message, clauses, Extras::default()) };
    assert_eq!(size, threads);
}

unsafe extern "C" fn call_once<F: FnOnce() + Copy>(body: *mut u8) {
    // SAFETY: the closure is the task's data.
    unsafe { body.cast::<F>().read()() };
}

pub fn new_task<F: FnOnce() + Copy + 'static>(flags: Flags, body: F) -> NewTask {
    let code = Code { function: call_once::<F>, ..Code::default() };
    // SAFETY: the data has the closure's size and alignment, and the code takes it.
    unsafe {
        let task = current_member().scheduler().new_task(code, size_of::<F>(), align_of::<F>(), flags);
        task.data().cast::<F>().write(body);
        task
    }
}

pub fn task(body: impl FnOnce() + Copy + 'static) {
    current_member().scheduler().start(new_task(Flags::empty(), body));
}

/// As GCC's code starts a task: with no descriptor if it runs at once, and then this returns true.
pub fn plain_task<F: FnOnce() + Copy + 'static>(flags: Flags, mut body: F) -> bool {
    let (scheduler, code) = (current_member().scheduler(), Code { function: call_once::<F>, ..Code::default() });
    // SAFETY: the code takes the closure.
    let has_run = unsafe { scheduler.try_at_once(code, (&raw mut body).cast(), flags) };
    if !has_run {
        scheduler.start(new_task(flags, body));
    }
    has_run
}

/// A `taskloop` with a task for each iteration.
pub fn taskloop<F: Fn(usize) + Copy + 'static>(trips: u32, is_grouped: bool, body: F) {
    struct Pattern<F>(F);
    impl<F: Fn(usize) + Copy + 'static> TaskPattern for Pattern<F> {
        fn can_be_shared(&self) -> bool {
            true
        }

        fn make(&self, _: Scheduler, iterations: Range<u64>) -> NewTask {
            let body = self.0;
            new_task(Flags::empty(), move || body(iterations.start as usize))
        }

        fn discard(self, _: Scheduler) {}
    }
    let group = is_grouped.then_some(Reductions::None);
    // SAFETY: making a task only copies the closure.
    unsafe { current_member().taskloop(trips.into(), Grain::Exactly(1), group, Pattern(body)) };
}

/// Adds each thread's `own` to `total`, as Clang's code does.
pub fn reduce(own: &Cell<u32>, total: &AtomicU32, blocking: bool, lock: &Critical) {
    unsafe extern "C" fn combine(into: *mut u8, from: *mut u8) {
        // SAFETY: both are the variables that threads offer below.
        unsafe { (*into.cast::<Cell<u32>>()).update(|sum| sum + (*from.cast::<Cell<u32>>()).get()) };
    }
    let (member, values) = (current_member(), core::ptr::from_ref(own).cast_mut().cast());
    // SAFETY: `combine` takes two such variables.
    if unsafe { member.begin_reduction(values, Some(combine), true, blocking, lock) } != Contribution::Taken {
        total.fetch_add(own.get(), SeqCst);
        member.end_reduction(blocking, lock);
    }
}

pub fn start_after(task: NewTask, uses: &[(Access, &Cell<u32>)]) {
    let named = uses.iter().map(|&(access, variable)| Dependence { address: variable.as_ptr().addr(), access });
    current_member().scheduler().start_after(task, &named.collect::<Vec<_>>());
}

pub fn task_after(uses: &[(Access, &Cell<u32>)], body: impl FnOnce() + Copy + 'static) {
    start_after(new_task(Flags::empty(), body), uses);
}

pub fn fulfill(event: EventHandle) {
    // SAFETY: the handle is a task's.
    assert!(unsafe { event.fulfill() });
}

pub fn taskwait() {
    current_member().scheduler().wait_for_children();
}

pub fn taskgroup(body: impl FnOnce()) {
    current_member().scheduler().begin_group(true, Reductions::None);
    body();
    // SAFETY: no reference to the group was taken.
    unsafe { current_member().scheduler().end_group() };
}

/// A `nowait` loop with chunks of one iteration. The thread leaves it when the body says false.
pub fn for_each(method: Method, ordered: bool, trips: u32, body: impl FnMut(usize) -> bool) {
    for_each_by(Plan::new(method, 1, false).ordered(ordered), trips, body);
}

pub fn for_each_by(plan: Plan, trips: u32, mut body: impl FnMut(usize) -> bool) {
    let member = current_member();
    member.begin_loop(Loop::new(Space::counting_to(trips.into()), plan));
    std::iter::from_fn(|| member.next_chunk()).flatten().all(|iteration| body(iteration as usize));
    member.end_construct();
}

/// Reads the settings, once, before any execution.
pub fn start() {
    crate::process::load();
    crate::sync::wait::set_policy(crate::config::get().settings.wait);
}

pub fn end_workers() {
    assert!(crate::process::pause(true));
}
