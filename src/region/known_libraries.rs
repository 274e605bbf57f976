//! Libraries that hang on a smaller team than they have planned for. With a runtime of their own they always get that
//! team. Here they could be nested in another library's region, or meet a size or a cap that another has set.
//! docs/compatibility.md lists them.

use crate::sys::modules::{self, Module};
use crate::team::Thread;
use core::sync::atomic::{AtomicI32, Ordering::SeqCst};

struct Library {
    /// The exported function that opens the regions in question.
    function: &'static str,
    /// The exported `int` that holds the most threads that it plans for.
    planned_size: &'static str,
}

/// OpenBLAS's jobs wait for each other. From 0.3.34, once `openblas_set_num_threads` has been called, it no longer
/// asks whether it is inside a region.
const LIBRARIES: [Library; 1] = [Library { function: "exec_blas", planned_size: "blas_cpu_number" }];

/// Compilers put an outlined function beside its source. The distance leaves out the other regions of a file into
/// which such a library was linked.
const BESIDE: usize = 16 << 10;

/// Whether the site lies in a file that this thread has lately found to be none of these.
#[inline(always)]
pub(super) fn is_ordinary_code(thread: &Thread, site: usize) -> bool {
    thread.ordinary_code.get().iter().any(|&(start, length)| site.wrapping_sub(start) < length)
}

/// The team that the region at `site` needs, if it is one of these libraries'.
#[cold]
pub(super) fn planned_size(thread: &Thread, site: usize) -> Option<u32> {
    let examine = |module: &Module| {
        let found = LIBRARIES.iter().find_map(|library| {
            module.address_of(library.function.as_bytes()).zip(module.address_of(library.planned_size.as_bytes()))
        });
        let Some((function, size)) = found else {
            thread.ordinary_code.update(|[a, b, c, _]| [(module.code().start, module.code().len()), a, b, c]);
            return None;
        };
        // SAFETY: the table says that the variable is an `int`, and the library's region is about to run.
        (function.abs_diff(site) < BESIDE).then(|| unsafe { &*(size as *const AtomicI32) }.load(SeqCst).max(1) as u32)
    };
    modules::containing(site, examine)?
}
