//! Lists of depend objects, as the `omp_target_*_async` routines get them.
//!
//! GCC's object is an address and a kind; LLVM's is a pointer to an array of records. The symbol's version cannot tell
//! which a list holds, since a program from either compiler may have been linked against any runtime. But LLVM's arrays
//! always come from `__kmpc_alloc`, so blocks that could be one are remembered.

use crate::abi::depend::{gnu, llvm};
use crate::memory::{address_set::AddressSet, handles::NULL_ALLOCATOR};
use crate::process::current_member;
use crate::task::{Code, Flags};
use core::ffi::{c_int, c_void};

/// The size of a record. The first holds the count, and the object points at the second.
const RECORD: usize = 24;

static LLVM_OBJECTS: AddressSet = AddressSet::new();

pub fn note_allocation(block: *mut c_void, size: usize, allocator: usize) {
    if allocator == NULL_ALLOCATOR && size.is_multiple_of(RECORD) && !block.is_null() {
        LLVM_OBJECTS.insert(block.addr() + RECORD);
    }
}

pub fn note_release(block: *mut c_void) {
    LLVM_OBJECTS.remove(block.addr() + RECORD);
}

/// The objects that an operation depends on.
pub struct Objects {
    pub count: c_int,
    pub list: *const usize,
}

impl Objects {
    pub const NONE: Self = Self { count: 0, list: core::ptr::null() };

    /// Runs `work` as a task with these dependences, or at once if there are none.
    ///
    /// # Safety
    /// The list is null or holds `count` depend objects, and `work` may run later, on another thread.
    pub unsafe fn before<Work: FnOnce()>(self, work: Work) {
        unsafe extern "C" fn run<Work: FnOnce()>(data: *mut u8) {
            // SAFETY: `before` wrote it there, and a task runs once.
            unsafe { data.cast::<Work>().read()() }
        }
        if self.count <= 0 || self.list.is_null() {
            return work();
        }
        let (scheduler, function) = (current_member().scheduler(), run::<Work> as unsafe extern "C" fn(*mut u8));
        let code = Code { function, site: function as usize };
        // SAFETY: the caller's promise. An object of either kind is at least a word, and the task has room for `work`.
        unsafe {
            let dependences = match LLVM_OBJECTS.contains(*self.list) {
                true => llvm::decode_depobjs(self.count, self.list.cast()),
                false => gnu::decode_depobjs(self.count, self.list.cast()),
            };
            let task = scheduler.new_task(code, size_of::<Work>(), align_of::<Work>(), Flags::MUST_RUN);
            task.data().cast::<Work>().write(work);
            scheduler.start_after(task, &dependences);
        }
    }
}
