//! What a worker needs to start a region, small enough to share a cache line with the flag that announces it.

use super::Thread;
use crate::dialect::Dialect;
use crate::events::{self, Source};
use crate::sys::call;
use core::{mem::transmute, ptr::with_exposed_provenance};

const INLINE: usize = 5;

/// A region's outlined function, its arguments and its number.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Body {
    function: usize,
    /// If there are more than fit, their address and count.
    words: [usize; INLINE],
    region: u64,
}

/// How a `Body` is called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// `function(data)`.
    Data,
    /// `function(&id, &number, arguments…)`.
    Inline,
    Spilled,
    /// `function(arguments…)`, which are spilled.
    #[cfg(windows)]
    Bare,
    /// Sent to a worker, it means that the worker ends.
    Nothing,
}

/// The message in a worker's mailbox.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegionStart {
    pub size: u16,
    convention: Convention,
    pub dialect: Dialect,
    body: Body,
}

impl RegionStart {
    pub const EXIT: Self = Self::new(Convention::Nothing, Dialect::Gnu, 0, [0; INLINE]);

    const fn new(convention: Convention, dialect: Dialect, function: usize, words: [usize; INLINE]) -> Self {
        Self { size: 1, convention, dialect, body: Body { function, words, region: 0 } }
    }

    pub fn with_data(function: unsafe extern "C" fn(*mut u8), data: *mut u8, dialect: Dialect) -> Self {
        Self::new(Convention::Data, dialect, function as usize, [data.expose_provenance(), 0, 0, 0, 0])
    }

    /// For a function that takes the thread's id, its number and up to this many more words.
    pub fn with_arguments(function: usize, words: [usize; INLINE], dialect: Dialect) -> Self {
        Self::new(Convention::Inline, dialect, function, words)
    }

    /// Likewise for any number of words, which must outlast the region.
    pub fn with_many_arguments(function: usize, words: &[usize], dialect: Dialect) -> Self {
        if words.len() <= INLINE {
            return Self::with_arguments(function, core::array::from_fn(|n| *words.get(n).unwrap_or(&0)), dialect);
        }
        Self::new(Convention::Spilled, dialect, function, [words.as_ptr().expose_provenance(), words.len(), 0, 0, 0])
    }

    /// For a function that takes only these words, of which there are at least four. They must outlast the region.
    #[cfg(windows)]
    pub fn with_bare_arguments(function: usize, words: &[usize], dialect: Dialect) -> Self {
        Self::new(Convention::Bare, dialect, function, [words.as_ptr().expose_provenance(), words.len(), 0, 0, 0])
    }

    /// For a region whose body the program calls itself.
    pub fn without_body(dialect: Dialect) -> Self {
        Self::new(Convention::Nothing, dialect, 0, [0; INLINE])
    }

    pub fn for_region(self, region: u64, size: u32) -> Self {
        Self { size: size as u16, body: Body { region, ..self.body }, ..self }
    }

    pub fn region(&self) -> u64 {
        self.body.region
    }

    pub fn site(&self) -> usize {
        self.body.function
    }

    /// Usually the address of the region's shared variables, or of the first of them.
    pub fn first_argument(&self) -> *const u8 {
        core::ptr::without_provenance({ self.body.words }[0])
    }

    pub fn is_exit(&self) -> bool {
        self.convention == Convention::Nothing
    }

    /// # Safety
    /// The function takes the arguments that the message was made with, and they are still valid.
    #[inline(always)]
    pub unsafe fn call(&self, thread: &Thread, mut number: u32) {
        let mut id = thread.id;
        if events::has_tool() {
            // SAFETY: by the contract above.
            return unsafe { self.call_for_tool(thread.events(), id, number) };
        }
        type Inline = unsafe extern "C" fn(*mut u32, *mut u32, usize, usize, usize, usize, usize);
        let Body { function, words: [a, b, c, d, e], .. } = self.body;
        let (code, data) = (with_exposed_provenance::<()>(function), with_exposed_provenance::<u8>(a));
        // SAFETY: by the contract above. A C function ignores arguments beyond its own.
        unsafe {
            match self.convention {
                Convention::Data => transmute::<*const (), unsafe extern "C" fn(*mut u8)>(code)(data.cast_mut()),
                Convention::Inline => transmute::<*const (), Inline>(code)(&mut id, &mut number, a, b, c, d, e),
                Convention::Spilled => {
                    let (id, number) = ((&raw mut id).expose_provenance(), (&raw mut number).expose_provenance());
                    call::spread(id, number, data.cast(), b, function);
                }
                #[cfg(windows)]
                Convention::Bare => call::apply(function, data.cast(), b),
                Convention::Nothing => {}
            }
        }
    }

    #[cold]
    #[inline(never)]
    unsafe fn call_for_tool(self, source: &Source, mut id: u32, mut number: u32) {
        let Body { function, words: [a, b, c, d, e], .. } = self.body;
        let (id, number) = ((&raw mut id).expose_provenance(), (&raw mut number).expose_provenance());
        // SAFETY: as in `call`.
        unsafe {
            match self.convention {
                Convention::Data => source.call_for_tool(function, &[a]),
                Convention::Inline => source.call_for_tool(function, &[id, number, a, b, c, d, e]),
                #[cfg(windows)]
                Convention::Bare => source.call_for_tool(call::apply as *const () as usize, &[function, a, b]),
                Convention::Spilled => {
                    source.call_for_tool(call::spread as *const () as usize, &[id, number, a, b, function])
                }
                Convention::Nothing => {}
            }
        }
    }
}
