//! The runtime's few bytes of thread-local storage, in the DLL's static TLS. The loader gives that to older threads too.

pub use crate::sys::common::locals::Locals;
use core::arch::{asm, global_asm};
use core::cell::Cell;
use core::ffi::c_void;
use core::sync::atomic::AtomicUsize;
use windows_sys::Win32::System::SystemInformation::GROUP_AFFINITY;

/// The most that Windows has.
const MOST_GROUPS: usize = 32;

/// What the runtime has done to a thread's affinity. All zeros is nothing.
pub(super) struct Confinement {
    /// A mask for each group.
    pub cpus: Cell<[usize; MOST_GROUPS]>,
    /// The thread's own mask from before.
    pub before: Cell<GROUP_AFFINITY>,
}

/// What to call as the thread ends, and with what. All zeros is nothing.
#[derive(Clone, Copy)]
pub(super) struct Destructor(pub Option<unsafe extern "C" fn(*mut c_void)>, pub *mut c_void);

/// All zeros on a new thread.
#[repr(C)]
pub(super) struct Block {
    locals: Locals,
    pub destructor: Cell<Destructor>,
    pub confinement: Confinement,
    vcomp: Vcomp,
}

global_asm!(
    ".section .tls$, \"dw\"",
    ".globl monomp_locals",
    ".balign 8",
    "monomp_locals: .zero {size}",
    ".text",
    size = const size_of::<Block>(),
);

/// Always 0: each thread's block is on the heap.
pub static STATIC_OFFSET: AtomicUsize = AtomicUsize::new(0);

/// A stub here takes its shortcut only while its slot is empty, which is all that the caller needs.
pub fn allow_shortcuts(_: bool) {}

#[inline(always)]
pub(super) fn block() -> &'static Block {
    let address: *const Block;
    // SAFETY: this leads to the thread's copy of the module's TLS, and a `Block` cannot be sent to another thread.
    unsafe {
        asm!(
            "mov {index:e}, [rip + _tls_index]",
            "mov {address}, gs:[0x58]",
            "mov {address}, [{address} + 8 * {index}]",
            // The offset from the template's start. GNU ld 2.40 would have the loader relocate a SECREL32.
            "lea {index}, [rip + monomp_locals]",
            "sub {index}, [rip + _tls_used]",
            "add {address}, {index}",
            index = out(reg) _, address = out(reg) address, options(nostack, nomem, pure),
        );
        &*address
    }
}

pub fn locals() -> &'static Locals {
    &block().locals
}

pub fn static_locals() -> Option<&'static Locals> {
    Some(locals())
}

/// What Microsoft's entry points keep for each thread.
pub struct Vcomp {
    /// How many changes to vcomp140.dll's process-wide settings the thread has taken up.
    pub changes_seen: Cell<u32>,
    /// Whether the thread has opened a region through that DLL whose `if` clause held.
    pub is_in_parallel: Cell<bool>,
    /// Where it is in a `copyprivate` list, or null before the first item.
    pub next_to_receive: Cell<*const usize>,
}

pub fn vcomp() -> &'static Vcomp {
    &block().vcomp
}

/// A nonzero number that no other live thread has: the address of its environment block.
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: reads the word in which that block holds its own address.
    unsafe { asm!("mov {}, gs:[0x30]", out(reg) pointer, options(nostack, nomem, pure, preserves_flags)) };
    pointer
}
