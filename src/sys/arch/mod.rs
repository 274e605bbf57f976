//! What differs by processor. Each file holds one subject, for x86-64 and aarch64. Windows has its own
//! `call` and `stub`, since its calling convention differs.

#[cfg(unix)]
pub mod call;
pub mod float;
pub mod frame;
pub mod relay;
#[cfg(unix)]
pub mod stub;

/// Starts to fetch the line at an address, which need not be valid, ready for writing.
pub fn prefetch_for_write<T>(address: *const T) {
    // SAFETY: a prefetch is only a hint, and never faults.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// Likewise, for reading.
pub fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch is only a hint, and never faults.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
