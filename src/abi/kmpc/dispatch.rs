//! Loops whose chunks the runtime hands out one by one, sections, and doacross. Bounds are inclusive.

use super::static_loops::{MODIFIERS, report};
use super::{Id, LocationPtr};
use crate::construct::{Among, Chunking};
use crate::dialect::Dialect::Llvm;
use crate::process::current_member;
use crate::schedule::{Index, Method, Plan, Space};
use crate::team::{Member, Thread};
use crate::workshare::Loop;
use core::ffi::c_int;
use core::ops::Range;

const NONMONOTONIC: c_int = 1 << 30;
/// Each kind from 33 up comes again 32 higher for ordered loops, and both again 128 higher as "no merge".
const ORDERED: c_int = 32;
const NO_MERGE: c_int = 128;

#[inline(always)]
fn decode(member: Member, schedule: c_int, chunk: i64) -> Plan {
    let kind = schedule & !(MODIFIERS | NO_MERGE);
    let (ordered, chunk) = (kind > 2 * ORDERED, chunk.max(0) as u64);
    // Compilers from before OpenMP 5.0 send no modifier, and mean monotonic.
    let monotonic = schedule & NONMONOTONIC == 0;
    let (plan, width) = (|method, chunk| Plan::new(method, chunk, monotonic), chunk.min(u32::MAX.into()) as u32);
    let runtime = || Plan::runtime(member.thread.icvs().schedule, monotonic, Llvm);
    match if ordered { kind - ORDERED } else { kind } {
        // Intel's compiler unrolls a chunk, trusting that it is no longer than the clause says.
        33 => Plan { exact: true, ..plan(Method::Static, chunk.max(1)) },
        34 | 40 | 41 => plan(Method::Static, 0),
        35 | 44 => Plan { exact: true, ..plan(Method::Dynamic, chunk.max(1)) },
        36 | 39 | 42 | 43 => plan(Method::Guided, chunk),
        37 => runtime(),
        38 => Plan::auto(Llvm),
        45 => plan(Method::Static, 0).in_multiples_of(width),
        46 => plan(Method::Guided, 0).in_multiples_of(width),
        47 => runtime().in_multiples_of(width),
        _ => fatal!("a loop has schedule kind {kind}, which monomp does not support"),
    }
    .ordered(ordered)
    .dealt_as_in(Llvm)
}

#[inline(never)]
fn begin(space: Space, schedule: c_int, chunk: i64) {
    let member = current_member();
    member.begin_loop(Loop::new(space, decode(member, schedule, chunk)));
}

/// Where a chunk goes. The flag and the stride may be null.
#[derive(Clone, Copy)]
struct Out<T> {
    last: *mut c_int,
    lower: *mut T,
    upper: *mut T,
    stride: *mut T,
}

impl<T: Index> Out<T> {
    unsafe fn deliver(self, member: Member, values: Range<u64>, is_last: bool) -> c_int {
        let step = member.chunks().space.get().step;
        // SAFETY: the compiler passes its variables.
        unsafe {
            (*self.lower, *self.upper) = (T::narrow(values.start), T::narrow(values.end.wrapping_sub(step)));
            if let Some(stride) = self.stride.as_mut() {
                *stride = T::narrow(step);
            }
            report(self.last, is_last);
        }
        1
    }

    unsafe fn next(self) -> c_int {
        let quick = Thread::quickly().map(|thread| (thread.member(), thread.member().chunks().quick_chunk()));
        let Self { last, lower, upper, stride } = self;
        // SAFETY: the compiler passes its variables.
        unsafe {
            match quick {
                Some((member, Ok(chunk))) => self.deliver(member, chunk.values, false),
                Some((_, Err(drawn))) => Self::next_after(drawn, last, lower, upper, stride),
                None => Self::next_after(None, last, lower, upper, stride),
            }
        }
    }

    /// When no chunk is left the flag stays as it was: `lastprivate` reads it afterwards.
    #[inline(never)]
    unsafe fn next_after(drawn: Option<u64>, last: *mut c_int, lower: *mut T, upper: *mut T, stride: *mut T) -> c_int {
        let member = current_member();
        member.next_chunk_after(drawn).map_or(0, |chunk| {
            let space = member.chunks().space.get();
            let values = space.at(chunk.start)..space.at(chunk.end);
            // SAFETY: the compiler passes its variables.
            unsafe { Self { last, lower, upper, stride }.deliver(member, values, chunk.end == space.trips) }
        })
    }
}

macro_rules! dispatch {
    ($($index:ty, $step:ty: $init:ident, $next:ident, $distributed:ident;)*) => {$(
        export! {
            fn $init(_at: LocationPtr, _id: Id, schedule: c_int, lower: $index, upper: $index, step: $step, chunk: $step) {
                begin(Space::inclusive(lower, upper, step.into()), schedule, chunk.into())
            }
            fn $next(_at: LocationPtr, _id: Id, last: *mut c_int, lower: *mut $index, upper: *mut $index, stride: *mut $index) -> c_int {
                Out { last, lower, upper, stride }.next()
            }
            /// The team's block of the loop, and whether it is the last.
            fn $distributed(
                _at: LocationPtr, _id: Id, schedule: c_int, last: *mut c_int, lower: $index, upper: $index, step: $step, chunk: $step
            ) {
                let whole = Space::inclusive(lower, upper, step.into());
                let (part, _, is_last) = current_member().static_part(Among::Teams, Chunking::Blocks, whole.trips);
                report(last, is_last);
                begin(whole.part(part), schedule, chunk.into())
            }
        }
    )*};
}

dispatch! {
    i32, i32: __kmpc_dispatch_init_4, __kmpc_dispatch_next_4, __kmpc_dist_dispatch_init_4;
    u32, i32: __kmpc_dispatch_init_4u, __kmpc_dispatch_next_4u, __kmpc_dist_dispatch_init_4u;
    i64, i64: __kmpc_dispatch_init_8, __kmpc_dispatch_next_8, __kmpc_dist_dispatch_init_8;
    u64, i64: __kmpc_dispatch_init_8u, __kmpc_dispatch_next_8u, __kmpc_dist_dispatch_init_8u;
}

/// `kmp_dim`.
#[repr(C)]
struct Dimension {
    first: i64,
    last: i64,
    step: i64,
}

impl Dimension {
    /// Compilers count from 0 and pass the trip count, one past the last iteration. That matters only after the
    /// first dimension, where a sink can point forwards, and would wait for an iteration that never comes.
    fn space(&self, index: usize) -> Space {
        let is_count = index != 0 && self.first == 0 && self.step == 1;
        Space::inclusive(self.first, self.last.saturating_sub(is_count.into()), self.step)
    }
}

export! {
    /// An ordered loop's turn passes when its ordered part ends, or when the next chunk is asked for.
    fn __kmpc_dispatch_fini_4 | __kmpc_dispatch_fini_4u | __kmpc_dispatch_fini_8 | __kmpc_dispatch_fini_8u () {}
    fn __kmpc_dispatch_deinit | __kmpc_end_sections () { crate::process::report_construct_end() }
    fn __kmpc_ordered() { current_member().begin_ordered() }
    fn __kmpc_end_ordered() { current_member().end_ordered() }

    /// The count comes only with each request, so the loop is endless and the caller stops past its last section.
    fn __kmpc_sections_init() -> c_int {
        let member = current_member();
        member.begin_loop(Loop::new(Space::counting_to(c_int::MAX as u64), Plan::sections()));
        (member.size() > 1).into()
    }
    fn __kmpc_next_section() -> c_int { current_member().next_chunk().map_or(c_int::MAX, |section| section.start as c_int) }

    fn __kmpc_doacross_init(_at: LocationPtr, _id: Id, depth: c_int, dimensions: *const Dimension) {
        current_member().begin_doacross((0..depth as usize).map(|index| (*dimensions.add(index)).space(index)), false)
    }
    fn __kmpc_doacross_wait(_at: LocationPtr, _id: Id, indices: *const i64) { current_member().await_iteration(|n| *indices.add(n)) }
    fn __kmpc_doacross_post(_at: LocationPtr, _id: Id, indices: *const i64) { current_member().post_iteration(|n| *indices.add(n)) }
    fn __kmpc_doacross_fini() { current_member().end_doacross() }
}
