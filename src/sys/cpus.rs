//! Affinity masks of any size.

use super::errno::Errno;
use alloc::{vec, vec::Vec};
use core::iter::successors;

/// The words in a mask for the most CPUs that Linux can be built for.
pub const KERNEL_WORDS: usize = 8192 / 64;

/// Fills `words` with the calling thread's mask. It uses neither the heap nor anything that libc has to set up.
pub fn read_mask(words: &mut [u64]) -> bool {
    // SAFETY: the pointer and size come from one slice, and a `cpu_set_t` is an array of such words.
    unsafe { libc::sched_getaffinity(0, size_of_val(words), words.as_mut_ptr().cast()) == 0 }
}

/// Gives the calling thread this mask, and moves it if it has to.
pub fn write_mask(words: &[u64]) -> bool {
    // SAFETY: as in `read_mask`.
    unsafe { libc::sched_setaffinity(0, size_of_val(words), words.as_ptr().cast()) == 0 }
}

/// Whether a seccomp filter watches this thread. Some end the process for setting a mask.
pub fn calls_are_filtered() -> bool {
    // SAFETY: this request takes no arguments.
    unsafe { libc::prctl(libc::PR_GET_SECCOMP) > 0 }
}

/// The CPUs whose bits are set, ascending.
pub fn numbers(words: &[u64]) -> impl Iterator<Item = u32> {
    (0..).zip(words).flat_map(|(index, &word)| {
        let without_lowest = |&left: &u64| Some(left & (left - 1)).filter(|&left| left != 0);
        successors((word != 0).then_some(word), without_lowest).map(move |left| index * 64 + left.trailing_zeros())
    })
}

/// The CPUs that the calling thread may use, ascending. If a sandbox hides the mask, as many as are online.
pub fn allowed() -> Vec<u32> {
    Errno::preserved(|| {
        // The kernel refuses a buffer that is smaller than its own mask.
        let read = |length| {
            Some(vec![0; length]).and_then(|mut words| read_mask(&mut words).then(|| Vec::from_iter(numbers(&words))))
        };
        [16, KERNEL_WORDS, 4 * KERNEL_WORDS].into_iter().find_map(read).filter(|cpus| !cpus.is_empty()).unwrap_or_else(
            // SAFETY: `sysconf` has no preconditions.
            || (0..unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as u32).collect(),
        )
    })
}

/// One more than the highest number that a CPU of this machine can have.
pub fn possible() -> u32 {
    // SAFETY: `sysconf` has no preconditions.
    let configured = Errno::preserved(|| unsafe { libc::sysconf(libc::_SC_NPROCESSORS_CONF) }).max(1) as u32;
    configured.max(allowed().last().map_or(0, |last| last + 1))
}

/// Lets a thread run on these CPUs only.
///
/// # Safety
/// The thread must not have ended.
pub unsafe fn confine(thread: libc::pthread_t, cpus: &[u32]) -> Result<(), Errno> {
    let mut words = vec![0u64; cpus.iter().max().map_or(0, |&last| last as usize / 64) + 1];
    for &cpu in cpus {
        words[cpu as usize / 64] |= 1 << (cpu % 64);
    }
    // SAFETY: the thread is alive, and the pointer and size come from one slice.
    match unsafe { libc::pthread_setaffinity_np(thread, size_of_val(&words[..]), words.as_ptr().cast()) } {
        0 => Ok(()),
        error => Err(Errno(error)),
    }
}

pub fn confine_self(cpus: &[u32]) -> Result<(), Errno> {
    // SAFETY: the calling thread is alive.
    unsafe { confine(libc::pthread_self(), cpus) }
}

/// The CPU that the calling thread is on, or `u32::MAX` if that cannot be told.
pub fn current() -> u32 {
    // SAFETY: `sched_getcpu` has no preconditions.
    Errno::preserved(|| unsafe { libc::sched_getcpu() }) as u32
}
