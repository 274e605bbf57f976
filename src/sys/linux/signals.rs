//! A thread's signal mask.

use super::{c_library::OWN_SIGNALS, kernel};

/// One bit for each signal. A mask is never 0: it always has the bit of SIGKILL, which the kernel ignores.
pub type Mask = core::num::NonZeroU64;

const fn bit(signal: i32) -> u64 {
    1 << (signal - 1)
}

/// Signals that are meant for one thread: faults, profilers' ticks, those with which Boehm's collector and Go stop
/// threads, and libc's own.
const FOR_ONE_THREAD: u64 = bit(libc::SIGSEGV)
    | bit(libc::SIGBUS)
    | bit(libc::SIGFPE)
    | bit(libc::SIGILL)
    | bit(libc::SIGTRAP)
    | bit(libc::SIGSYS)
    | bit(libc::SIGABRT)
    | bit(libc::SIGPROF)
    | bit(libc::SIGVTALRM)
    | bit(libc::SIGPWR)
    | bit(libc::SIGXCPU)
    | bit(libc::SIGURG)
    | (bit(*OWN_SIGNALS.end() + 1) - bit(*OWN_SIGNALS.start()));

/// Returns the mask from before.
fn change(how: i32, signals: u64) -> Mask {
    const NEVER_BLOCKED: Mask = Mask::new(bit(libc::SIGKILL)).unwrap();
    let mut before = 0u64;
    let (new, old) = ((&raw const signals).expose_provenance(), (&raw mut before).expose_provenance());
    // SAFETY: both pointers are to words of the size given. With valid arguments the call cannot fail.
    let _ = unsafe { kernel::call(libc::SYS_rt_sigprocmask as usize, [how as usize, new, old, 8, 0, 0]) };
    NEVER_BLOCKED | before
}

pub fn current() -> Mask {
    change(libc::SIG_BLOCK, 0)
}

pub fn set(mask: Mask) {
    change(libc::SIG_SETMASK, mask.get());
}

/// Blocks the signals that are sent to a process as a whole, and returns the mask from before.
pub fn block_shared() -> Mask {
    change(libc::SIG_BLOCK, !FOR_ONE_THREAD)
}
