//! Constructs for a device. libgomp does their work, but it would defer them to tasks of its own, which know nothing of
//! the program's. So `nowait` and `depend` are seen to here, and it is given neither.

use super::maps::Maps;
use super::{NOWAIT, Outlined, VALUE_FOLLOWS, deferred_only_with, thread_limit};
use crate::abi::depend::gnu::start_after;
use crate::device::{self, Vendor, helpers, libgomp};
use crate::events;
use crate::process::{current_member, current_thread};
use crate::task::Code;
use core::ffi::c_int;

#[derive(Clone, Copy)]
pub struct Target {
    pub libgomp: Vendor,
    pub number: c_int,
}

impl Target {
    /// # Safety
    /// The routine takes a device and then these arguments.
    pub unsafe fn call(self, routine: &str, rest: &[usize]) {
        let mut arguments = [self.number as usize; 9];
        arguments[1..=rest.len()].copy_from_slice(rest);
        // SAFETY: the caller's promise.
        unsafe { self.libgomp.must_call(routine, &arguments[..=rest.len()]) };
    }
}

#[derive(Clone, Copy)]
pub struct Request {
    target: Target,
    routine: &'static str,
    flags: u32,
    /// A region's body, and its launch arguments.
    body: Option<Outlined>,
    arguments: *const isize,
}

/// The start of a task's data. Copies of all that it points to follow.
#[derive(Clone, Copy)]
struct Deferred(Request, Maps);

impl Request {
    pub fn region(target: Target, body: Outlined, flags: u32, arguments: *const isize) -> Self {
        libgomp::check_code(body as usize);
        Self { target, routine: "GOMP_target_ext", flags, body: Some(body), arguments }
    }

    pub fn data(target: Target, routine: &'static str, flags: u32) -> Self {
        Self { target, routine, flags, body: None, arguments: core::ptr::null() }
    }

    /// # Safety
    /// The request, the maps and the dependences are one construct's.
    pub unsafe fn start(self, maps: Maps, dependences: *const usize) {
        // As in libgomp, data with no dependences moves at once. Its descriptors may not outlast the call.
        let is_deferred = self.flags & NOWAIT != 0 && self.body.is_some();
        // SAFETY: the caller's promise. The task has room for each copy, and they are in the order of their alignments.
        unsafe {
            if dependences.is_null() && !is_deferred {
                return self.run(maps);
            }
            let words = word_count(self.arguments);
            let header = (size_of::<Deferred>() + 8 * words + 10 * maps.count).next_multiple_of(8);
            let (scheduler, (size, alignment)) = (current_member().scheduler(), maps.footprint(header));
            let function = run_task as unsafe extern "C" fn(*mut u8);
            let code = Code { function, site: self.body.unwrap_or(function) as usize };
            // A tool must see the work as part of the task, and no event that the program does not have.
            let has_helper = self.flags & NOWAIT != 0 && !events::has_tool();
            let flags = deferred_only_with(self.flags) | helpers::HANDS_OVER.when(has_helper);
            let task = scheduler.new_task(code, size, alignment, flags);

            let mut next = task.data().add(size_of::<Deferred>());
            let arguments = append(&mut next, self.arguments, words);
            let (sizes, kinds) = (append(&mut next, maps.sizes, maps.count), append(&mut next, maps.kinds, maps.count));
            maps.copy_to(task.data(), header);
            let own = Maps { count: maps.count, addresses: task.data().add(header).cast(), sizes, kinds };
            task.data().cast::<Deferred>().write(Deferred(Self { arguments, ..self }, own));
            start_after(scheduler, task, dependences);
        }
    }

    unsafe fn run(self, Maps { count, addresses, sizes, kinds }: Maps) {
        let (addresses, sizes, kinds) = (addresses as usize, sizes as usize, kinds as usize);
        let flags = (self.flags & !NOWAIT) as usize;
        // SAFETY: these are the routines' arguments, with no dependences.
        unsafe {
            let Some(body) = self.body else {
                return self.target.call(self.routine, &[count, addresses, sizes, kinds, flags, 0]);
            };
            let rest = [body as usize, count, addresses, sizes, kinds, flags, 0, self.arguments as usize];
            // libgomp may yet run the body on this thread.
            device::run_target(current_thread(), thread_limit(self.arguments), || {
                self.target.call(self.routine, &rest)
            });
        }
    }
}

unsafe extern "C" fn run_task(data: *mut u8) {
    // SAFETY: `Request::start` laid the data out, and it lasts until the task completes.
    unsafe {
        let Deferred(request, maps) = data.cast::<Deferred>().read();
        helpers::hand_over(current_thread().task(), move || request.run(maps));
    }
}

/// The length of a list of launch arguments, with the 0 that ends it. A null list has none.
unsafe fn word_count(arguments: *const isize) -> usize {
    let mut count = 0;
    // SAFETY: the list is null, or ends with 0.
    while let Some(&word) = unsafe { arguments.wrapping_add(count).as_ref() } {
        count += 1 + usize::from(word & VALUE_FOLLOWS != 0);
        if word == 0 {
            break;
        }
    }
    count
}

/// Copies an array to `next`, which it moves on. An empty one gives null.
unsafe fn append<T>(next: &mut *mut u8, array: *const T, length: usize) -> *const T {
    let start = if length == 0 { return core::ptr::null() } else { next.cast::<T>() };
    // SAFETY: the caller has made room, and the array has that length.
    unsafe {
        start.copy_from_nonoverlapping(array, length);
        *next = start.add(length).cast();
    }
    start
}
