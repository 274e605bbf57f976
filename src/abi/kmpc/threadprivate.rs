//! Threadprivate variables that the runtime keeps, as Intel's compilers ask by default.

use super::{Id, LocationPtr};
use crate::process::thread_id;
use crate::threadprivate::{self, Lifecycle};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

type Construct = Option<unsafe extern "C" fn(*mut u8, usize) -> *mut u8>;
type Copier = Option<unsafe extern "C" fn(*mut u8, *mut u8, usize) -> *mut u8>;
type Destroy = Option<unsafe extern "C" fn(*mut u8, usize)>;

export! {
    /// Compiled code may index the cache by thread id itself, and calls this only where it finds null.
    fn __kmpc_threadprivate_cached(
        _at: LocationPtr, _id: Id, original: *mut u8, size: usize, cache: *const AtomicPtr<AtomicPtr<u8>>
    ) -> *mut u8 {
        let (id, known) = (thread_id(), (*cache).load(SeqCst));
        if known.is_null() || (*known.add(id as usize)).load(SeqCst).is_null() {
            (*cache).store(threadprivate::copies_including(id, original, size).as_ptr().cast_mut(), SeqCst);
        }
        (*(*cache).load(SeqCst).add(id as usize)).load(SeqCst)
    }
    fn __kmpc_threadprivate(_at: LocationPtr, _id: Id, original: *mut u8, size: usize) -> *mut u8 {
        threadprivate::copies_including(thread_id(), original, size)[thread_id() as usize].load(SeqCst)
    }
    fn __kmpc_threadprivate_register(_at: LocationPtr, original: *mut u8, construct: Construct, copy: Copier, destroy: Destroy) {
        threadprivate::register(original, Lifecycle { construct, copy, destroy, length: 0 })
    }
    fn __kmpc_threadprivate_register_vec(
        _at: LocationPtr, original: *mut u8, construct: Construct, copy: Copier, destroy: Destroy, length: usize
    ) { threadprivate::register(original, Lifecycle { construct, copy, destroy, length }) }
}
