//! Tasks and taskloop. The compiler asks for a task, fills it in, and then submits it.

use super::{Id, LocationPtr};
use crate::abi::depend::llvm::{self, Info};
use crate::construct::TaskPattern;
use crate::events;
use crate::process::{current_member, current_thread};
use crate::schedule::{Grain, Space};
use crate::task::{Code, Dependences, EventHandle, Flags, NewTask, Reductions, Scheduler, Task};
use crate::team::Thread;
use core::ffi::c_int;
use core::ops::Range;

const TIED: c_int = 1;
const FINAL: c_int = 1 << 1;
const DESTRUCTORS: c_int = 1 << 3;
/// It completes when someone calls `__kmpc_proxy_task_completed`.
const PROXY: c_int = 1 << 4;
const PRIORITY: c_int = 1 << 5;

pub type Routine = unsafe extern "C" fn(Id, *mut Head) -> c_int;
type Duplicate = Option<unsafe extern "C" fn(*mut Head, *mut Head, c_int)>;

/// `kmp_task_t`, the start of a task's data. The last two fields exist only under their flags.
#[repr(C)]
pub struct Head {
    shareds: *mut u8,
    /// Null in a task that only stands for its dependences.
    pub routine: Option<Routine>,
    part: i32,
    destructors: Routine,
    priority: c_int,
}

/// Compilers count on this alignment for the private variables that follow the head.
const ALIGNMENT: usize = 64;

pub unsafe fn task_of<'a>(head: *mut Head) -> &'a Task {
    // SAFETY: the caller's head came from `allocate`, so it directly follows its descriptor.
    unsafe { &*head.cast::<Task>().sub(1) }
}

#[inline(always)]
pub unsafe fn allocate(
    scheduler: Scheduler,
    flags: Flags,
    size: usize,
    shareds: usize,
    routine: Option<Routine>,
) -> *mut Head {
    // flang finds the shared variables by this rule, and not through the pointer to them.
    let size = size.next_multiple_of(align_of::<usize>());
    let code = routine.map_or(Code::default(), |routine| Code { function: run, site: routine as usize });
    // SAFETY: `run` takes a head, and the compiler's size covers these three fields.
    unsafe {
        let head = scheduler.new_task(code, size + shareds, ALIGNMENT, flags).data().cast::<Head>();
        (*head).shareds = if shareds == 0 { core::ptr::null_mut() } else { head.cast::<u8>().add(size) };
        (*head).routine = routine;
        (*head).part = 0;
        head
    }
}

#[inline(always)]
unsafe fn call(routine: Routine, thread: &Thread, head: *mut Head) {
    // SAFETY: the routine is the head's own.
    unsafe {
        match events::has_tool() {
            true => thread.events().call_for_tool(routine as usize, &[thread.id as usize, head.expose_provenance()]),
            false => _ = routine(thread.id as Id, head),
        }
    }
}

unsafe extern "C" fn run(data: *mut u8) {
    // SAFETY: `allocate` made the data.
    unsafe {
        let (head, member) = (data.cast::<Head>(), current_member());
        let task = task_of(head);
        if task.has(Flags::MUST_RUN) && member.scheduler().is_cancelled(task) {
            member.scheduler().skip_body(task);
        } else if let Some(routine) = (*head).routine {
            call(routine, member.thread, head);
        }
        finish(head);
    }
}

/// Runs the parts that an untied task has asked for, and then its destructors.
#[inline(always)]
unsafe fn finish(head: *mut Head) {
    // SAFETY: the caller's head came from `allocate`.
    unsafe {
        let task = task_of(head);
        while task.has(Flags::ANOTHER_PART) {
            task.flags.update(|flags| flags - Flags::ANOTHER_PART);
            if let Some(routine) = (*head).routine {
                call(routine, current_thread(), head);
            }
        }
        if task.has(Flags::DESTRUCTORS) {
            ((*head).destructors)(current_thread().id as Id, head);
        }
    }
}

/// The task, with what the compiler has filled in since it asked for it.
unsafe fn filled(head: *mut Head) -> NewTask {
    // SAFETY: the compiler submits a head from `allocate` once, with a priority if the flag says so.
    unsafe {
        let task = NewTask::from_data(head.cast());
        if task.has(Flags::PRIORITY) {
            task.set_priority((*head).priority);
        }
        task
    }
}

unsafe fn dependences(count: c_int, list: *const Info, more_count: c_int, more: *const Info, into: &mut Dependences) {
    // SAFETY: the compiler passes two lists with their lengths.
    unsafe {
        llvm::decode(count, list, into);
        llvm::decode(more_count, more, into);
    }
}

struct Taskloop {
    pattern: *mut Head,
    deferrable: bool,
    /// Inside the pattern's data; both inclusive.
    lower: *mut u64,
    upper: *mut u64,
    step: i64,
    grouped: bool,
    duplicate: Duplicate,
}

impl TaskPattern for (Taskloop, Space) {
    fn can_be_shared(&self) -> bool {
        // SAFETY: only `run` makes one of these, with a pattern from `allocate`.
        self.0.deferrable && !unsafe { task_of(self.0.pattern) }.has(Flags::PRIORITY)
    }

    fn make(&self, scheduler: Scheduler, iterations: Range<u64>) -> NewTask {
        let (taskloop, space) = self;
        let bounds = [space.at(iterations.start), space.at(iterations.end - 1)];
        // SAFETY: as above.
        unsafe { filled(taskloop.copy(scheduler, bounds, iterations.end == space.trips)) }
    }

    fn discard(self, scheduler: Scheduler) {
        // SAFETY: as above, and the pattern is never started.
        unsafe {
            finish(self.0.pattern);
            scheduler.discard(NewTask::from_data(self.0.pattern.cast()));
        }
    }
}

impl Taskloop {
    unsafe fn run(self, grain: Grain) {
        // SAFETY: the pattern came from `allocate`, and the bounds are inside it. Making a task only reads it.
        unsafe {
            // The bounds' sign is not known, but an empty loop's differ by less than half the range.
            let space = Space::inclusive(0, (*self.upper).wrapping_sub(*self.lower) as i64, self.step);
            let space = Space { start: *self.lower, ..space };
            current_member().taskloop(space.trips, grain, self.grouped.then_some(Reductions::None), (self, space));
        }
    }

    unsafe fn copy(&self, scheduler: Scheduler, [lower, upper]: [u64; 2], is_last: bool) -> *mut Head {
        // SAFETY: the copy has the pattern's size, so what lies inside one lies as far inside the other.
        unsafe {
            let pattern = task_of(self.pattern);
            let kept = Flags::FINAL | Flags::UNTIED | Flags::MUST_RUN | Flags::DESTRUCTORS | Flags::PRIORITY;
            let flags = pattern.flags.get() & kept | Flags::UNDEFERRED.when(!self.deferrable);
            let head = allocate(scheduler, flags, pattern.size(), 0, (*self.pattern).routine);
            let (from, to) = (pattern.data(), head.cast::<u8>());
            let moved = move |field: *mut u8| to.offset(field.offset_from(from));
            to.copy_from_nonoverlapping(from, pattern.size());
            if !(*head).shareds.is_null() {
                (*head).shareds = moved((*head).shareds);
            }
            (*moved(self.lower.cast()).cast(), *moved(self.upper.cast()).cast()) = (lower, upper);
            if let Some(duplicate) = self.duplicate {
                duplicate(head, self.pattern, is_last.into());
            }
            head
        }
    }
}

fn grain(kind: c_int, value: u64, strict: bool) -> Grain {
    match kind {
        1 if strict => Grain::Exactly(value),
        1 => Grain::AtLeast(value),
        2 => Grain::Tasks(value),
        _ => Grain::Unspecified,
    }
}

#[inline(always)]
pub fn decode(flags: c_int) -> Flags {
    Flags::FINAL.when(flags & FINAL != 0)
        | (Flags::DESTRUCTORS | Flags::MUST_RUN).when(flags & DESTRUCTORS != 0)
        | Flags::DETACHED.when(flags & PROXY != 0)
        | Flags::UNTIED.when(flags & TIED == 0)
        | Flags::PRIORITY.when(flags & PRIORITY != 0)
}

export! {
    fn __kmpc_omp_task_alloc(
        _at: LocationPtr, _id: Id, flags: c_int, size: usize, shareds: usize, routine: Option<Routine>
    ) -> *mut Head {
        allocate(current_member().scheduler(), decode(flags), size, shareds, routine)
    }
    /// An untied task submits itself, while it runs, to ask for its next part.
    fn __kmpc_omp_task | __kmpc_omp_task_parts (_at: LocationPtr, _id: Id, head: *mut Head) -> c_int {
        let member = current_member();
        if core::ptr::eq(task_of(head), member.thread.task()) {
            task_of(head).mark(Flags::ANOTHER_PART);
        } else {
            member.scheduler().start(filled(head));
        }
        0
    }
    fn __kmpc_omp_task_with_deps(
        _at: LocationPtr, _id: Id, head: *mut Head, count: c_int, list: *const Info, more_count: c_int, more: *const Info
    ) -> c_int {
        let mut all = Dependences::new();
        dependences(count, list, more_count, more, &mut all);
        current_member().scheduler().start_after(filled(head), &all);
        0
    }
    fn __kmpc_omp_task_begin_if0(_at: LocationPtr, _id: Id, head: *mut Head) { current_member().scheduler().begin_undeferred(NewTask::from_data(head.cast())) }
    fn __kmpc_omp_task_complete_if0(_at: LocationPtr, _id: Id, head: *mut Head) {
        finish(head);
        current_member().scheduler().end_undeferred()
    }
    /// Affinity is a hint.
    fn __kmpc_omp_reg_task_with_affinity() -> c_int { 0 }

    fn __kmpc_omp_taskwait() -> c_int {
        current_member().scheduler().taskwait();
        0
    }
    fn __kmpc_omp_taskyield() -> c_int {
        current_member().scheduler().taskyield();
        0
    }
    fn __kmpc_omp_wait_deps(_at: LocationPtr, _id: Id, count: c_int, list: *const Info, more_count: c_int, more: *const Info) {
        let mut all = Dependences::new();
        dependences(count, list, more_count, more, &mut all);
        current_member().scheduler().wait_before_undeferred(&all)
    }
    fn __kmpc_omp_taskwait_deps_51(
        _at: LocationPtr, _id: Id, count: c_int, list: *const Info, more_count: c_int, more: *const Info, nowait: c_int
    ) {
        let (scheduler, mut all) = (current_member().scheduler(), Dependences::new());
        dependences(count, list, more_count, more, &mut all);
        match nowait {
            0 => scheduler.wait_before_undeferred(&all),
            _ => scheduler.start_after(scheduler.empty_task(Flags::empty()), &all),
        }
    }

    fn __kmpc_task_allow_completion_event(_at: LocationPtr, _id: Id, head: *mut Head) -> EventHandle {
        current_member().scheduler().expect_event(&NewTask::from_data(head.cast()))
    }
    fn __kmpc_proxy_task_completed(_id: Id, head: *mut Head) { task_of(head).event().fulfill(); }
    fn __kmpc_proxy_task_completed_ooo(head: *mut Head) { task_of(head).event().fulfill(); }
    /// The offload library asks these two before it polls a device from a task. Here a helper thread waits instead.
    fn __kmpc_omp_has_task_team() -> bool { false }
    fn __kmpc_omp_get_target_async_handle_ptr() -> *mut *mut u8 { core::ptr::null_mut() }

    fn __kmpc_get_taskid() -> u64 { current_thread().task().id().into() }

    fn __kmpc_taskloop(
        _at: LocationPtr, _id: Id, pattern: *mut Head, condition: c_int, lower: *mut u64, upper: *mut u64, step: i64,
        nogroup: c_int, kind: c_int, value: u64, duplicate: Duplicate
    ) {
        Taskloop { pattern, deferrable: condition != 0, lower, upper, step, grouped: nogroup == 0, duplicate }
            .run(grain(kind, value, false))
    }
    fn __kmpc_taskloop_5(
        _at: LocationPtr, _id: Id, pattern: *mut Head, condition: c_int, lower: *mut u64, upper: *mut u64, step: i64,
        nogroup: c_int, kind: c_int, value: u64, strict: c_int, duplicate: Duplicate
    ) {
        Taskloop { pattern, deferrable: condition != 0, lower, upper, step, grouped: nogroup == 0, duplicate }
            .run(grain(kind, value, strict != 0))
    }
}

unsupported!(
    "access to LLVM's own task structures": __kmpc_get_parent_taskid, __kmpc_get_current_task, __kmpc_invoke_task_func,
    __kmpc_task_get_depnode, __kmpc_task_get_successors,
);
