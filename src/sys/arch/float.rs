//! A thread's floating-point controls: rounding, flushing and traps, but not the flags that results raise.

use core::arch::asm;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Controls(u64);

impl Controls {
    /// Makes these the calling thread's controls.
    pub fn impose(self) {
        if Self::current() != self {
            self.write();
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Controls {
    const SSE_FLAGS: u32 = 0x3f;

    fn sse() -> u32 {
        let mut word = core::mem::MaybeUninit::uninit();
        // SAFETY: the instruction fills the word.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) word.as_mut_ptr(), options(nostack, preserves_flags));
            word.assume_init()
        }
    }

    pub fn current() -> Self {
        let mut word = core::mem::MaybeUninit::<u16>::uninit();
        // SAFETY: the instruction fills the word.
        let x87 = unsafe {
            asm!("fnstcw [{}]", in(reg) word.as_mut_ptr(), options(nostack, preserves_flags));
            word.assume_init()
        };
        Self(u64::from(x87) << 32 | u64::from(Self::sse() & !Self::SSE_FLAGS))
    }

    #[cold]
    fn write(self) {
        let (sse, x87) = (self.0 as u32 | Self::sse() & Self::SSE_FLAGS, (self.0 >> 32) as u16);
        // SAFETY: both words came from `current`. A raised x87 flag would trap once unmasked, so they are
        // cleared. The runtime's own results do not depend on the mode.
        unsafe { asm!("ldmxcsr [{}]", "fnclex", "fldcw [{}]", in(reg) &sse, in(reg) &x87, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
impl Controls {
    pub fn current() -> Self {
        let word;
        // SAFETY: reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        Self(word)
    }

    #[cold]
    fn write(self) {
        // SAFETY: the word came from `current`. The runtime's own results do not depend on the mode.
        unsafe { asm!("msr fpcr, {}", in(reg) self.0, options(nostack, preserves_flags)) };
    }
}
