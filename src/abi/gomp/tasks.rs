//! Tasks, task groups and taskloop.

use super::{CBool, Outlined, reductions};
use crate::abi::depend::gnu::{self, start_after};
use crate::construct::TaskPattern;
use crate::process::current_member;
use crate::schedule::{Grain, Index, Space};
use crate::task::{Code, Dependences, EventHandle, Flags, NewTask, Reductions, Scheduler};
use crate::team::Thread;
use core::ffi::{c_int, c_long, c_ulong};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Range;

const UNTIED: u32 = 1;
const FINAL: u32 = 1 << 1;
const MERGEABLE: u32 = 1 << 2;
const DEPEND: u32 = 1 << 3;
const PRIORITY: u32 = 1 << 4;
const UP: u32 = 1 << 8;
const GRAINSIZE: u32 = 1 << 9;
const IF: u32 = 1 << 10;
const NOGROUP: u32 = 1 << 11;
const REDUCTION: u32 = 1 << 12;
const DETACH: u32 = 1 << 13;
const STRICT: u32 = 1 << 14;

/// Constructs a task's data, the first argument, from the encountering task's.
type Copier = Option<unsafe extern "C" fn(*mut u8, *mut u8)>;

/// What tasks are made from.
#[derive(Clone, Copy)]
struct Pattern {
    body: Outlined,
    data: *mut u8,
    copier: Copier,
    size: c_long,
    alignment: c_long,
}

/// The flags that a task and a taskloop have in common.
fn decode(flags: u32, deferrable: bool) -> Flags {
    Flags::FINAL.when(flags & FINAL != 0)
        | Flags::UNTIED.when(flags & UNTIED != 0)
        | Flags::MERGEABLE.when(flags & MERGEABLE != 0)
        | Flags::UNDEFERRED.when(!deferrable)
}

impl Pattern {
    #[inline(always)]
    unsafe fn instantiate(self, scheduler: Scheduler, flags: Flags) -> NewTask {
        let flags = flags | Flags::MUST_RUN.when(self.copier.is_some());
        let code = Code { function: self.body, site: self.body as usize };
        // SAFETY: GCC's data has this size, its body takes a copy, and its copier takes the two.
        unsafe {
            let task = scheduler.new_task(code, self.size as usize, self.alignment as usize, flags);
            match self.copier {
                Some(copier) => copier(task.data(), self.data),
                None if self.size == 0 => {}
                None => task.data().copy_from_nonoverlapping(self.data, self.size as usize),
            }
            task
        }
    }
}

/// Each task's data starts with its two bounds, each a `T`, and then, under `REDUCTION`, the address of the record.
struct LoopPattern<T> {
    pattern: Pattern,
    flags: u32,
    priority: c_int,
    space: Space,
    /// A task that never starts, and holds the pattern's data for a loop that outlasts the call.
    holder: Option<NewTask>,
    bound: PhantomData<T>,
}

impl<T: Index> LoopPattern<T> {
    fn bounds(&self, iterations: Range<u64>) -> [T; 2] {
        [iterations.start, iterations.end].map(|n| T::narrow(self.space.at(n)))
    }
}

impl<T: Index> TaskPattern for LoopPattern<T> {
    /// The data is on the caller's stack, so it lasts only if the caller waits or there is a copy.
    fn can_be_shared(&self) -> bool {
        self.flags & IF != 0 && (self.flags & NOGROUP == 0 || self.holder.is_some()) && self.priority <= 0
    }

    fn make(&self, scheduler: Scheduler, iterations: Range<u64>) -> NewTask {
        // SAFETY: only `taskloop` makes one of these, from GCC's arguments.
        unsafe {
            let task = self.pattern.instantiate(scheduler, decode(self.flags, self.flags & IF != 0));
            task.data().cast::<[T; 2]>().write(self.bounds(iterations));
            task.set_priority(self.priority);
            task
        }
    }

    fn try_at_once(&self, scheduler: Scheduler, iterations: Range<u64>) -> bool {
        let Pattern { body, data, copier, size, alignment } = self.pattern;
        let mut copy = MaybeUninit::<[u128; 16]>::uninit();
        if copier.is_some() || size as usize > size_of_val(&copy) || alignment as usize > align_of_val(&copy) {
            return false;
        }
        let flags = decode(self.flags, false) & (Flags::FINAL | Flags::UNDEFERRED);
        // SAFETY: as in `make`. The copy has room for the data, and outlasts the body.
        unsafe {
            copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(data, size as usize);
            copy.as_mut_ptr().cast::<[T; 2]>().write(self.bounds(iterations));
            scheduler.try_at_once(Code { function: body, site: body as usize }, copy.as_mut_ptr().cast(), flags)
        }
    }

    fn discard(self, scheduler: Scheduler) {
        self.holder.into_iter().for_each(|holder| scheduler.discard(holder));
    }
}

unsafe fn taskloop<T: Index>(pattern: Pattern, flags: u32, count: c_ulong, priority: c_int, space: Space) {
    let (member, count) = (current_member(), count.widen());
    let grain = match (flags & GRAINSIZE != 0, flags & STRICT != 0) {
        (true, true) => Grain::Exactly(count),
        (true, false) => Grain::AtLeast(count),
        (false, _) => Grain::Tasks(count),
    };
    // SAFETY: GCC's data is laid out as said above, and making a task only reads it.
    unsafe {
        let group = (flags & NOGROUP == 0).then(|| match flags & REDUCTION {
            0 => Reductions::None,
            _ => reductions::allocate(*pattern.data.cast::<T>().add(2).cast(), member.size()),
        });
        // A copier reads the caller's own variables, so its data cannot be kept.
        let can_keep = flags & NOGROUP != 0 && pattern.copier.is_none();
        let holder = can_keep.then(|| pattern.instantiate(member.scheduler(), Flags::empty()));
        let pattern = Pattern { data: holder.as_ref().map_or(pattern.data, |holder| holder.data()), ..pattern };
        let pattern = LoopPattern { pattern, flags, priority, space, holder, bound: PhantomData::<T> };
        member.taskloop(space.trips, grain, group, pattern);
    }
}

/// Whether the task is no more than a body, which can use the caller's data in place.
fn is_plain(copier: Copier, flags: u32) -> bool {
    copier.is_none() && flags & (DEPEND | DETACH | PRIORITY) == 0
}

/// It has the signature of `GOMP_task`, which can then jump here and save no registers for it.
#[inline(never)]
unsafe extern "C" fn start(
    body: Outlined,
    data: *mut u8,
    copier: Copier,
    size: c_long,
    alignment: c_long,
    condition: CBool,
    flags: u32,
    dependences: *const usize,
    priority: c_int,
    event: *mut EventHandle,
) {
    let scheduler = current_member().scheduler();
    let marks = decode(flags, condition.get());
    // SAFETY: the arguments are GCC's, and each is used only under its flag.
    unsafe {
        if is_plain(copier, flags)
            && scheduler.try_at_once(
                Code { function: body, site: body as usize },
                data,
                marks & (Flags::FINAL | Flags::UNDEFERRED),
            )
        {
            return;
        }
        let marks = marks | Flags::DETACHED.when(flags & DETACH != 0);
        let task = Pattern { body, data, copier, size, alignment }.instantiate(scheduler, marks);
        if flags & PRIORITY != 0 {
            task.set_priority(priority);
        }
        if flags & DETACH != 0 {
            *event = task.event();
            if size as usize >= size_of::<usize>() {
                *task.data().cast() = task.event();
            }
        }
        if flags & DEPEND != 0 { start_after(scheduler, task, dependences) } else { scheduler.start(task) }
    }
}

export! {
    /// Older compilers pass fewer arguments, so the last three mean something only under their flags.
    fn GOMP_task @"GOMP_2.0" (
        body: Outlined, data: *mut u8, copier: Copier, size: c_long, alignment: c_long, condition: CBool, flags: u32,
        dependences: *const usize, priority: c_int, event: *mut EventHandle
    ) {
        match Thread::quickly().filter(|thread| is_plain(copier, flags) && thread.can_call_task(!condition.get(), flags & FINAL != 0)) {
            Some(thread) => thread.call_task(|| body(data)),
            None => start(body, data, copier, size, alignment, condition, flags, dependences, priority, event),
        }
    }

    fn GOMP_taskwait @"GOMP_2.0" () { current_member().scheduler().taskwait() }
    fn GOMP_taskyield @"GOMP_3.0" () { current_member().scheduler().taskyield() }
    fn GOMP_taskwait_depend @"GOMP_5.0" (array: *const usize) {
        let mut dependences = Dependences::new();
        gnu::decode(array, &mut dependences);
        current_member().scheduler().wait_for_dependences(&dependences)
    }
    fn GOMP_taskwait_depend_nowait @"GOMP_5.1.1" (array: *const usize) {
        let scheduler = current_member().scheduler();
        start_after(scheduler, scheduler.empty_task(Flags::empty()), array)
    }

    fn GOMP_taskgroup_start @"GOMP_4.0" () { current_member().scheduler().begin_group(true, Reductions::None) }
    fn GOMP_taskgroup_end @"GOMP_4.0" () { current_member().scheduler().end_group(); }

    fn GOMP_taskloop @"GOMP_4.5" (
        body: Outlined, data: *mut u8, copier: Copier, size: c_long, alignment: c_long, flags: u32, count: c_ulong,
        priority: c_int, from: c_long, to: c_long, step: c_long
    ) {
        let space = Space::half_open(from, to, step as u64, step >= 0);
        taskloop::<c_ulong>(Pattern { body, data, copier, size, alignment }, flags, count, priority, space)
    }
    fn GOMP_taskloop_ull @"GOMP_4.5" (
        body: Outlined, data: *mut u8, copier: Copier, size: c_long, alignment: c_long, flags: u32, count: c_ulong,
        priority: c_int, from: u64, to: u64, step: u64
    ) {
        let space = Space::half_open(from, to, step, flags & UP != 0);
        taskloop::<u64>(Pattern { body, data, copier, size, alignment }, flags, count, priority, space)
    }
}
