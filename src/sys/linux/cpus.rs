//! Affinity masks of any size.

use super::{errno::Errno, kernel, sandbox};
use alloc::{vec, vec::Vec};
use core::iter::successors;
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The words in a mask for the most CPUs that Linux can be built for.
const KERNEL_WORDS: usize = 8192 / 64;

/// Fills `words` with the mask of a thread, or with 0 of the calling one.
fn read_mask(thread: i32, words: &mut [u64]) -> bool {
    // SAFETY: the pointer and size come from one slice, and a `cpu_set_t` is an array of such words.
    unsafe { libc::sched_getaffinity(thread, size_of_val(words), words.as_mut_ptr().cast()) == 0 }
}

fn write_mask(words: &[u64]) -> Result<(), Errno> {
    // SAFETY: as in `read_mask`.
    let status = unsafe { libc::sched_setaffinity(0, size_of_val(words), words.as_ptr().cast()) };
    if status == 0 { Ok(()) } else { Err(Errno::last()) }
}

static MASK_AT_LOAD: [AtomicU64; KERNEL_WORDS] = [const { AtomicU64::new(0) }; KERNEL_WORDS];

super::c_library::before_constructors!(record_mask);

/// Nothing is set up yet, so it calls nothing.
extern "C" fn record_mask() -> usize {
    let arguments = [0, 8 * KERNEL_WORDS, &raw const MASK_AT_LOAD as usize, 0, 0, 0];
    // SAFETY: the array has that size, and no other thread knows of the library yet.
    let _ = unsafe { kernel::call(libc::SYS_sched_getaffinity as usize, arguments) };
    0
}

/// The loading thread's CPUs, from before a libgomp that was loaded with the library could bind it.
pub fn at_load() -> Vec<u32> {
    numbers(&MASK_AT_LOAD.each_ref().map(|word| word.load(SeqCst))).collect()
}

/// The CPUs whose bits are set, ascending.
fn numbers(words: &[u64]) -> impl Iterator<Item = u32> {
    (0..).zip(words).flat_map(|(index, &word)| {
        let without_lowest = |&left: &u64| Some(left & (left - 1)).filter(|&left| left != 0);
        successors((word != 0).then_some(word), without_lowest).map(move |left| index * 64 + left.trailing_zeros())
    })
}

/// The CPUs that a thread of this process may use, ascending. The main thread's id is the process's.
pub fn allowed_to(thread: i32) -> Option<Vec<u32>> {
    // The kernel refuses a buffer that is smaller than its own mask.
    let read = |length| {
        let mut words = vec![0; length];
        read_mask(thread, &mut words).then(|| Vec::from_iter(numbers(&words)))
    };
    Errno::preserved(|| [16, KERNEL_WORDS, 4 * KERNEL_WORDS].into_iter().find_map(read)).filter(|cpus| !cpus.is_empty())
}

/// The calling thread's CPUs. If a sandbox hides the mask, those at load, or else as many as are online.
pub fn allowed() -> Vec<u32> {
    let known = allowed_to(0).or_else(|| Some(at_load()).filter(|cpus| !cpus.is_empty()));
    known.unwrap_or_else(|| (0..count(libc::_SC_NPROCESSORS_ONLN)).collect())
}

/// The CPUs of the calling thread and of the main one, which stands for the process.
pub fn allowed_to_process() -> Vec<u32> {
    let mut cpus = allowed();
    cpus.extend(allowed_to(super::process::id() as i32).into_iter().flatten());
    cpus.sort_unstable();
    cpus.dedup();
    cpus
}

/// libc opens a file for the answer.
fn count(which: i32) -> u32 {
    // SAFETY: `sysconf` has no preconditions.
    Errno::preserved(|| if sandbox::has_appeared() { 1 } else { unsafe { libc::sysconf(which) } }).max(1) as u32
}

/// One more than the highest number that a CPU of this machine can have.
pub fn possible() -> u32 {
    let listed = || {
        let list = Errno::preserved(|| super::file::read("/sys/devices/system/cpu/possible"))?;
        list.trim_end().rsplit(['-', ',']).next()?.parse::<u32>().ok()?.checked_add(1)
    };
    let configured = (!super::c_library::COUNTS_ALL_CPUS).then(listed).flatten();
    let configured = configured.unwrap_or_else(|| count(libc::_SC_NPROCESSORS_CONF));
    configured.max(allowed_to_process().last().map_or(0, |last| last + 1))
}

/// Lets the calling thread run on these CPUs only, and moves it if it has to.
pub fn confine_self(cpus: &[u32]) -> Result<(), Errno> {
    let mut words = vec![0u64; cpus.iter().max().map_or(0, |&last| last as usize / 64) + 1];
    for &cpu in cpus {
        words[cpu as usize / 64] |= 1 << (cpu % 64);
    }
    Errno::preserved(|| write_mask(&words))
}

/// Gives the calling thread back the CPUs that it had. Since Linux 6.2 a mask that was asked for outlasts changes to
/// the cpuset, so a thread that had its whole cpuset asks for every CPU. If its CPUs have all been taken away since,
/// it keeps what is left.
pub fn restore_self(before: &[u32]) {
    if Errno::preserved(|| write_mask(&[u64::MAX; KERNEL_WORDS])).is_err() || allowed() != before {
        let _ = confine_self(before);
    }
}

/// The CPU that the calling thread is on, or `u32::MAX` if that cannot be told.
pub fn current() -> u32 {
    // SAFETY: `sched_getcpu` has no preconditions.
    Errno::preserved(|| unsafe { libc::sched_getcpu() }) as u32
}
