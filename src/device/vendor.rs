//! Calls into the library that drives the devices.

use crate::sys::vendor::Loaded;
use core::mem::transmute;

/// The most arguments that any of their routines takes.
const MOST: usize = 11;

type Routine =
    unsafe extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize, usize, usize, usize) -> usize;

/// libomptarget, libgomp, or one of their plug-ins.
#[derive(Clone, Copy)]
pub struct Vendor(pub Loaded);

/// There is at least one.
#[derive(Clone, Copy)]
pub struct Devices {
    pub vendor: Vendor,
    pub count: i32,
}

impl Vendor {
    /// `None` if the library has no such routine. A result that is narrower than a word has junk above it.
    ///
    /// # Safety
    /// The routine takes these arguments, each an integer or a pointer.
    pub unsafe fn try_call(self, name: &str, arguments: &[usize]) -> Option<usize> {
        let [a, b, c, d, e, f, g, h, i, j, k] =
            core::array::from_fn::<_, MOST, _>(|index| arguments.get(index).copied().unwrap_or(0));
        // SAFETY: the caller's promise. Arguments that the routine does not take do no harm.
        self.0.routine(name).map(|code| unsafe { transmute::<usize, Routine>(code)(a, b, c, d, e, f, g, h, i, j, k) })
    }

    /// For a routine that has a way to report failure, which the caller takes on `None`.
    ///
    /// # Safety
    /// As for `try_call`.
    pub unsafe fn call(self, name: &str, arguments: &[usize]) -> Option<usize> {
        // SAFETY: the caller's promise.
        let result = unsafe { self.try_call(name, arguments) };
        if result.is_none() {
            warn_once!("{name} fails on a device, because {} does not have it", self.0.path());
        }
        result
    }

    /// For a routine that the program cannot do without.
    ///
    /// # Safety
    /// As for `try_call`.
    pub unsafe fn must_call(self, name: &str, arguments: &[usize]) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.try_call(name, arguments) }.unwrap_or_else(|| self.refuse(name))
    }

    #[cold]
    pub fn refuse(self, name: &str) -> ! {
        fatal!("{} drives the devices, and is too old to have {name}", self.0.path())
    }
}
