//! Threadprivate variables for compilers that leave the copies to the runtime rather than to ELF TLS.

use crate::sync::Mutex;
use crate::sys::heap;
use crate::team::pool::MAX_IDS;
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

const ALIGNMENT: usize = 128;

/// How to make and end a copy of a C++ object. Each function also gets `length`, which only arrays' read.
#[derive(Clone, Copy, Default)]
pub struct Lifecycle {
    pub construct: Option<unsafe extern "C" fn(*mut u8, usize) -> *mut u8>,
    pub copy: Option<unsafe extern "C" fn(*mut u8, *mut u8, usize) -> *mut u8>,
    pub destroy: Option<unsafe extern "C" fn(*mut u8, usize)>,
    pub length: usize,
}

#[derive(Clone, Copy)]
struct Variable {
    original: *mut u8,
    lifecycle: Lifecycle,
    /// Its bytes when it was first asked for, which each copy starts from.
    image: Option<&'static [u8]>,
    /// Indexed by thread id, also by compiled code, so it can never move. Pages that no id reaches stay untouched.
    copies: &'static [AtomicPtr<u8>],
}

// SAFETY: the original is only compared, or handed to the program's own constructors.
unsafe impl Send for Variable {}

static VARIABLES: Mutex<Vec<Variable>> = Mutex::new(Vec::new());

fn update(original: *mut u8, change: impl FnOnce(&mut Variable)) -> Variable {
    VARIABLES.with(|variables| {
        let index = variables.iter().position(|variable| variable.original == original).unwrap_or_else(|| {
            // SAFETY: zeroed memory is an array of null pointers.
            let copies =
                unsafe { heap::calloc(MAX_IDS as usize, size_of::<usize>()).cast::<[_; MAX_IDS as usize]>().as_ref() };
            let copies = copies.unwrap_or_else(|| fatal!("no memory for a threadprivate variable"));
            variables.push(Variable { original, lifecycle: Lifecycle::default(), image: None, copies });
            variables.len() - 1
        });
        change(&mut variables[index]);
        variables[index]
    })
}

pub fn register(original: *mut u8, lifecycle: Lifecycle) {
    update(original, |variable| variable.lifecycle = lifecycle);
}

/// The variable's copies by thread id, among which is now one for `id`. Thread 0 uses the original.
///
/// # Safety
/// The variable has this size, its lifecycle is valid, and the caller is thread `id`.
pub unsafe fn copies_including(id: u32, original: *mut u8, size: usize) -> &'static [AtomicPtr<u8>] {
    // SAFETY: by the contract above. Constructors run outside the lock, since they may come back here.
    unsafe {
        let snapshot = || &*Box::leak(Box::<[u8]>::from(core::slice::from_raw_parts(original, size)));
        let Variable { lifecycle, image, copies, .. } = update(original, |v| _ = v.image.get_or_insert_with(snapshot));
        let own = &copies[id as usize];
        if id == 0 {
            own.store(original, SeqCst);
        } else if own.load(SeqCst).is_null() {
            let (image, copy) = (image.unwrap_or_default(), heap::memalign(ALIGNMENT, size.max(1)).cast::<u8>());
            if copy.is_null() {
                fatal!("no memory for a {size}-byte copy of a threadprivate variable");
            }
            copy.write_bytes(0, size);
            own.store(copy, SeqCst);
            match (lifecycle.construct, lifecycle.copy) {
                (Some(construct), _) => _ = construct(copy, lifecycle.length),
                (None, Some(construct)) => _ = construct(copy, original, lifecycle.length),
                (None, None) => copy.copy_from_nonoverlapping(image.as_ptr(), image.len().min(size)),
            }
        }
        copies
    }
}

/// Ends the copies of a thread whose id will go to another.
pub fn end_thread(id: u32) {
    for variable in VARIABLES.with(|variables| variables.clone()).iter().rev() {
        let copy = variable.copies[id as usize].load(SeqCst);
        if !copy.is_null() && copy != variable.original {
            // SAFETY: `copies_including` made it, and its thread is the caller.
            unsafe {
                if let Some(destroy) = variable.lifecycle.destroy {
                    destroy(copy, variable.lifecycle.length);
                }
                variable.copies[id as usize].store(core::ptr::null_mut(), SeqCst);
                heap::free(copy.cast());
            }
        }
    }
}

pub fn before_fork() {
    VARIABLES.hold();
}

/// # Safety
/// It follows `before_fork` on the same thread, in the parent or the child.
pub unsafe fn after_fork() {
    // SAFETY: by the contract above.
    unsafe { VARIABLES.release_hold() };
}
