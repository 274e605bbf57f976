//! The runtime's few bytes of thread-local storage.
//!
//! They are reached through a TLS descriptor, so the library loads even when static TLS is used up. Nearly
//! always the loader does make them static; their offset is then kept, and access is as fast as initial-exec.

pub use super::super::common::locals::Locals;
use core::arch::{asm, global_asm};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

global_asm!(
    ".pushsection .tbss.monomp_locals, \"awT\", %nobits",
    ".globl monomp_locals",
    ".hidden monomp_locals",
    ".type monomp_locals, %tls_object",
    ".balign 8",
    "monomp_locals: .zero {size}",
    ".popsection",
    size = const size_of::<Locals>(),
);

/// From the thread pointer to the block, if that is the same on every thread; otherwise 0.
pub static STATIC_OFFSET: AtomicUsize = AtomicUsize::new(0);

static HAS_SHORTCUTS: AtomicBool = AtomicBool::new(true);

/// Without shortcuts the offset stays unknown, so that no stub answers for itself.
pub fn allow_shortcuts(is_allowed: bool) {
    HAS_SHORTCUTS.store(is_allowed, SeqCst);
    if !is_allowed {
        STATIC_OFFSET.store(0, SeqCst);
    }
}

pub fn locals() -> &'static Locals {
    static_locals().unwrap_or_else(|| locals_by_descriptor())
}

pub fn static_locals() -> Option<&'static Locals> {
    // Relaxed: every writer stores the same number, and it guards no other data.
    let offset = STATIC_OFFSET.load(Relaxed);
    // SAFETY: the offset leads to this thread's block, and `Locals` cannot be sent to another.
    (offset != 0).then(|| unsafe { at(offset) })
}

#[cold]
#[inline(never)]
extern "C" fn locals_by_descriptor() -> &'static Locals {
    let (offset, descriptor): (usize, *const [usize; 2]);
    // SAFETY: the standard descriptor call. Some loaders clobber registers that they should keep, hence "C".
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "lea rax, [rip + monomp_locals@TLSDESC]",
            "mov r12, rax",
            "call qword ptr [rax + monomp_locals@TLSCALL]",
            out("rax") offset, out("r12") descriptor, clobber_abi("C"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "adrp x0, :tlsdesc:monomp_locals",
            "ldr x1, [x0, :tlsdesc_lo12:monomp_locals]",
            "add x0, x0, :tlsdesc_lo12:monomp_locals",
            "mov x20, x0",
            ".tlsdesccall monomp_locals",
            "blr x1",
            out("x0") offset, out("x20") descriptor, clobber_abi("C"),
        );
    }
    // The descriptor of a static block holds the offset itself. In a test executable the linker removes it.
    // SAFETY: a descriptor is two words, and the loader has finished with it.
    if !cfg!(test) && unsafe { (*descriptor)[1] } == offset && HAS_SHORTCUTS.load(SeqCst) {
        // Relaxed: see `static_locals`.
        STATIC_OFFSET.store(offset, Relaxed);
    }
    // SAFETY: the offset leads to this thread's block, and `Locals` cannot be sent to another.
    unsafe { at(offset) }
}

unsafe fn at(offset: usize) -> &'static Locals {
    let address = thread_pointer().wrapping_add(offset);
    // SAFETY: the caller's offset leads to this thread's block, so not to null.
    unsafe {
        core::hint::assert_unchecked(address != 0);
        &*(address as *const Locals)
    }
}

/// A nonzero number that no other live thread has.
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: reads the register, or the word that the ABI keeps equal to it.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, fs:0", out(reg) pointer, options(nostack, nomem, pure, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, nomem, pure, preserves_flags));
    }
    pointer
}
