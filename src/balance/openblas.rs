//! Keeps each OpenBLAS that has a pool of its own within the job's share, and never above the size that it was given.

use super::planner::UNLIMITED;
use crate::python;
use crate::sync::Mutex;
use crate::sys::errno::Errno;
use crate::sys::modules::{self, Module};
use alloc::vec::Vec;
use core::ffi::c_int;
use core::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::SeqCst};

/// Wheels rename OpenBLAS's functions, so that their copies do not clash.
const AFFIXES: [[&[u8]; 2]; 4] = [[b"", b""], [b"", b"64_"], [b"scipy_", b""], [b"scipy_", b"64_"]];
const USES_PTHREADS: c_int = 1;

#[derive(Clone, Copy)]
struct Pool {
    resize: extern "C" fn(c_int),
    /// The size that was last seen or written.
    size: u32,
    /// The size that the program or the environment gave it.
    ceiling: u32,
    /// The last size below a ceiling that was written here, and that ceiling.
    lowered: (u32, u32),
}

static POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());
static SHARE: AtomicU32 = AtomicU32::new(UNLIMITED);
/// Whether the next safe point should look at the pools.
static IS_DUE: AtomicBool = AtomicBool::new(false);
static HAS_LOWERED: AtomicBool = AtomicBool::new(false);
/// The share that a block of threadpoolctl's has put back, or 0. A pool that has that size was not given it on purpose.
static WRITTEN_BACK: AtomicU32 = AtomicU32::new(0);

/// Whether the pools may need resizing. A library can be loaded, and a size written back, at any time.
pub(super) fn set_share(share: u32, is_retry: bool) -> bool {
    let is_due = SHARE.swap(share, SeqCst) != share || is_retry && (share != UNLIMITED || HAS_LOWERED.load(SeqCst));
    if is_due {
        IS_DUE.store(true, SeqCst);
    }
    is_due
}

pub fn note_write_back(size: u32) {
    WRITTEN_BACK.store(size, SeqCst);
}

impl Pool {
    fn find(module: &Module) -> Option<Self> {
        // SAFETY: OpenBLAS has this `int`, which stays 0 until its constructor has run.
        let size = unsafe { &*(module.address_of(b"blas_cpu_number")? as *const AtomicI32) }.load(SeqCst);
        let size = u32::try_from(size).ok().filter(|&size| size != 0)?;
        let function = |name: &[u8]| {
            AFFIXES.iter().find_map(|[prefix, suffix]| module.address_of(&[prefix, name, suffix].concat()))
        };
        // SAFETY: these are the types of OpenBLAS's functions.
        let (threading, resize) = unsafe {
            (
                core::mem::transmute::<usize, extern "C" fn() -> c_int>(function(b"openblas_get_parallel")?),
                core::mem::transmute::<usize, extern "C" fn(c_int)>(function(b"openblas_set_num_threads")?),
            )
        };
        (threading() == USES_PTHREADS).then_some(Self { resize, size, ceiling: size, lowered: (0, 0) })
    }

    /// Takes a size that someone else wrote as the new ceiling, unless it is one of ours that is being put back.
    fn observe(&mut self, size: u32) {
        let (lowered_to, lowered_from) = self.lowered;
        if size != self.size {
            let is_ours = size == WRITTEN_BACK.load(SeqCst) || size == lowered_to && self.ceiling != lowered_from;
            (self.size, self.ceiling) = (size, if is_ours { lowered_from.max(size) } else { size });
        }
    }

    fn due_size(&self) -> Option<u32> {
        // A limit that equals the pool's size at the time leaves no mark on the ceiling.
        let limit = python::openblas_limit().unwrap_or(UNLIMITED).max(self.size);
        let size = self.ceiling.min(SHARE.load(SeqCst)).min(limit);
        (size != self.size).then_some(size)
    }
}

/// Brings the list up to date with what is loaded, and then acts on it. It does nothing if another thread is at it.
fn with_pools(action: impl FnOnce(&mut [Pool]) -> bool) -> bool {
    let update = |known: &mut Vec<Pool>| {
        let before = core::mem::take(known);
        modules::find(|module| {
            let found = Pool::find(module)?;
            let mut pool = *before.iter().find(|old| core::ptr::fn_addr_eq(old.resize, found.resize)).unwrap_or(&found);
            pool.observe(found.size);
            known.push(pool);
            None::<()>
        });
        action(known)
    };
    Errno::preserved(|| POOLS.try_with(update)).unwrap_or(false)
}

pub fn is_loaded() -> bool {
    with_pools(|pools| !pools.is_empty())
}

/// Called with the interpreter's lock.
pub(super) fn is_out_of_step() -> bool {
    if SHARE.load(SeqCst) != UNLIMITED && is_loaded() {
        python::watch_openblas_limits();
    }
    with_pools(|pools| pools.iter().any(|pool| pool.due_size().is_some()))
}

/// Resizes the pools if that is due. The calling thread is between library calls.
pub fn at_safe_point() {
    if IS_DUE.load(SeqCst) && IS_DUE.swap(false, SeqCst) {
        with_pools(|pools| {
            for pool in pools {
                let Some(size) = pool.due_size() else { continue };
                (pool.resize)(size as c_int);
                pool.size = size;
                WRITTEN_BACK.store(0, SeqCst);
                if size < pool.ceiling {
                    pool.lowered = (size, pool.ceiling);
                    HAS_LOWERED.store(true, SeqCst);
                }
            }
            true
        });
    }
}

/// The child keeps the ceilings, unless the fork caught another thread at them.
///
/// # Safety
/// No other thread exists.
pub(super) unsafe fn reset_in_child() {
    if POOLS.try_with(|_| ()).is_none() {
        // SAFETY: by the contract above.
        unsafe { POOLS.reset(Vec::new()) };
    }
}
