//! Parallel regions. A body gets the words that its fork was given, and no thread ids.

use super::settings;
use crate::construct::{Among, Chunking};
use crate::dialect::Dialect::Microsoft;
use crate::process::{current_member, current_thread};
use crate::region::{self, Extras};
use crate::schedule::{Method, Plan, Space};
use crate::sys::call::{self, Arguments};
use crate::sys::tls;
use crate::team::{Clauses, RegionStart};
use crate::workshare::Loop;
use core::ffi::c_int;
use core::ops::Range;
use smallvec::SmallVec;

type Words = SmallVec<[usize; 32]>;

/// The arguments of a call, and zeros to make up the four that go in registers.
///
/// # Safety
/// The call has those arguments.
unsafe fn words(call: Arguments, which: Range<usize>) -> Words {
    // SAFETY: by the contract above.
    let mut words: Words = which.map(|index| unsafe { call.get(index) }).collect();
    words.resize(words.len().max(4), 0);
    words
}

export_variadic!(_vcomp_fork => fork);
export_variadic!(_vcomp140__vcomp_fork => fork_as_microsoft);

/// The arguments are the `if` clause, a count, the body, and that many more.
extern "C" fn fork(call: Arguments) {
    const FIXED: usize = 3;
    let thread = current_thread();
    // SAFETY: the compiler passes as many arguments as it says, and its body takes them.
    unsafe {
        let (pushed, words) =
            (thread.clauses.take(), words(call, FIXED..FIXED + (call.get(1) as c_int).max(0) as usize));
        let clauses = if call.get(0) as c_int == 0 { Clauses { num_threads: 1, ..pushed } } else { pushed };
        region::run(
            thread,
            &RegionStart::with_bare_arguments(call.get(2), &words, Microsoft),
            clauses,
            Extras::default(),
        );
    }
}

extern "C" fn fork_as_microsoft(call: Arguments) {
    settings::catch_up();
    let (mark, before) = (&tls::vcomp().is_in_parallel, tls::vcomp().is_in_parallel.get());
    // SAFETY: every fork has this argument.
    mark.set(before || unsafe { call.get(0) } as c_int != 0);
    fork(call);
    mark.set(before);
}

export! {
    /// The `num_threads` clause of the next fork.
    fn _vcomp_set_num_threads(count: c_int) {
        current_thread().clauses.num_threads.set(count.max(0) as u32)
    }
    fn _vcomp_get_thread_num() -> c_int { tls::locals().number.get() as c_int }
}

/// A loop that the compiler has parallelised by itself. Its body runs the part between its first two arguments.
struct AutomaticLoop {
    space: Space,
    /// What takes the last value of a part to its bound: 0 if bounds are inclusive, or else 1 or -1.
    to_bound: c_int,
    is_guided: bool,
    body: usize,
    words: Words,
}

impl AutomaticLoop {
    unsafe fn call(&self, first: c_int, bound: c_int) {
        let mut words = self.words.clone();
        (words[0], words[1]) = (first as usize, bound as usize);
        // SAFETY: the compiler's body takes these words.
        unsafe { call::apply(self.body, words.as_ptr(), words.len()) }
    }

    unsafe extern "C" fn work(own: *mut u8) {
        // SAFETY: `parallelise` passes its loop, and waits for the region.
        let (own, member) = (unsafe { &*own.cast::<Self>() }, current_member());
        let run = |part: Range<u64>| {
            let [first, last] = [part.start, part.end - 1].map(|iteration| own.space.at(iteration) as c_int);
            // SAFETY: the part lies in the compiler's loop.
            unsafe { own.call(first, last + own.to_bound) }
        };
        if own.is_guided {
            member.begin_loop(Loop::new(own.space, Plan::new(Method::Guided, 1, true)));
            core::iter::from_fn(|| member.next_chunk()).for_each(run);
            member.end_construct();
        } else {
            let (part, ..) = member.static_part(Among::Threads, Chunking::Blocks, own.space.trips);
            if !part.is_empty() {
                run(part);
            }
        }
    }
}

export_variadic!(C2VectParallel => parallelise);

/// The arguments are the bounds, the step, whether the second bound is inclusive, a team size, whether to deal the work
/// out as threads ask, the body, and the count of its arguments. All but the first two of those follow.
extern "C" fn parallelise(call: Arguments) {
    const BOUNDS: usize = 6;
    settings::catch_up();
    // SAFETY: the compiler passes those arguments, and its body takes its own.
    unsafe {
        let [first, bound, step, is_inclusive, threads, is_guided] = core::array::from_fn(|n| call.get(n) as c_int);
        let (space, to_bound) = match is_inclusive {
            0 => (Space::half_open(first, bound, step as u64, step >= 0), step.signum()),
            _ => (Space::inclusive(first, bound, step.into()), 0),
        };
        let words = words(call, BOUNDS..BOUNDS + (call.get(7) as c_int).max(2) as usize);
        let mut work = AutomaticLoop { space, to_bound, is_guided: is_guided != 0, body: call.get(6), words };
        if space.trips < 2 || step == 0 {
            return work.call(first, bound);
        }
        let message = RegionStart::with_data(AutomaticLoop::work, (&raw mut work).cast(), Microsoft);
        let clauses = Clauses { num_threads: threads.max(0) as u32, ..Clauses::default() };
        region::run(current_thread(), &message, clauses, Extras::default());
    }
}
