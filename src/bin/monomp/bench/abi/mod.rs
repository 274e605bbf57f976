//! OpenMP constructs, spelled as the calls that each family of compilers emits for them.

mod gnu;
mod llvm;
mod vcomp;

pub use gnu::Gnu;
pub use llvm::Llvm;
pub use vcomp::Vcomp;

use crate::system;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum AbiName {
    /// The GOMP_* calls that GCC emits.
    Gnu,
    /// The __kmpc_* calls that Clang and Intel's compilers emit.
    Llvm,
    /// The _vcomp_* calls that Microsoft's compiler emits.
    #[cfg_attr(not(windows), value(skip))]
    Vcomp,
}

impl AbiName {
    pub fn title(self) -> &'static str {
        match self {
            Self::Gnu => "GNU ABI (built by GCC)",
            Self::Llvm => "LLVM ABI (built by Clang or icx)",
            Self::Vcomp => "vcomp ABI (built by MSVC)",
        }
    }

    /// vcomp is OpenMP 2.0.
    pub fn has_tasks(self) -> bool {
        self != Self::Vcomp
    }
}

/// The values of `omp_sched_t`.
#[derive(Clone, Copy)]
pub enum Schedule {
    Dynamic = 2,
    Guided = 3,
}

/// What a task reads, and what it writes.
pub struct Dependences<'a> {
    pub inputs: [&'a AtomicI64; 2],
    pub output: &'a AtomicI64,
}

/// A value stands for one thread inside a region. Loops run from 0 to `count`, and end without a barrier.
pub trait Abi: Copy {
    /// Finds this ABI's entry points. Nothing else works until it has succeeded.
    fn bind(library: &Library) -> Result<()>;
    /// `threads` is the num_threads clause, if there is one.
    fn parallel(threads: Option<u32>, body: impl Fn(Self) + Copy + Sync);
    fn barrier(self);
    /// Ends with a barrier.
    fn single(self, body: impl FnOnce());
    fn critical(self, body: impl FnOnce());
    fn static_loop(self, count: i64, body: impl FnMut(i64));
    fn dynamic_loop(self, count: i64, body: impl FnMut(i64));
    fn set_schedule(schedule: Schedule);
    /// Takes its schedule from `set_schedule` and, unlike the others, ends with a barrier.
    fn runtime_loop(self, count: i64, body: impl FnMut(i64));
    fn reduce(self, part: i64, total: &AtomicI64);
    /// # Safety
    /// What `body` borrows must live until a `taskwait` or a barrier has waited for the task.
    unsafe fn task(self, dependences: Option<Dependences>, body: impl FnOnce(Self) + Copy + Send);
    fn taskwait(self);
}

/// A runtime, loaded for the life of the process.
pub struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    pub fn load(path: &Path) -> Result<Self> {
        // SAFETY: loading runs the library's constructors, and this process exists to run the library's code.
        let handle = unsafe { system::load_library(path, true) }?;
        let library = Self(ManuallyDrop::new(handle));
        Routines::bind(&library)?;
        Ok(library)
    }

    /// # Safety
    /// `F` is a function pointer with the entry point's signature.
    unsafe fn find<F: Copy>(&self, name: &str) -> Result<F> {
        // A libgomp from before GCC 9, as some wheels carry, has its loops only under their older names.
        let older = name.replace("maybe_", "").replace("nonmonotonic_", "");
        // SAFETY: the caller gives the type, and the pointer stays valid because the library is never closed.
        let found = [name, &older].into_iter().find_map(|name| unsafe { self.0.get::<F>(name.as_bytes()) }.ok());
        found.map(|function| *function).with_context(|| format!("it has no {name}"))
    }
}

/// Declares a table of entry points. It is a static, so that a call through it costs what one through the PLT does.
macro_rules! entry_points {
    ($table:ident, $getter:ident: $($name:ident: $type:ty,)*) => {
        #[allow(non_snake_case)]
        struct $table {
            $($name: $type,)*
        }

        static TABLE: std::sync::OnceLock<$table> = std::sync::OnceLock::new();

        impl $table {
            fn bind(library: &Library) -> anyhow::Result<()> {
                let table = Self {$(
                    // SAFETY: the ABI gives this name this signature.
                    $name: unsafe { library.find(stringify!($name)) }?,
                )*};
                TABLE.get_or_init(|| table);
                Ok(())
            }
        }

        #[inline(always)]
        fn $getter() -> &'static $table {
            TABLE.get().expect("the entry points are bound before any case runs")
        }
    };
}
use entry_points;

entry_points! {
    Routines, routines:
    omp_get_thread_num: extern "C" fn() -> c_int,
    omp_get_num_threads: extern "C" fn() -> c_int,
    omp_set_num_threads: extern "C" fn(c_int),
}

pub fn thread_number() -> i64 {
    (routines().omp_get_thread_num)().into()
}

pub fn team_size() -> i64 {
    (routines().omp_get_num_threads)().into()
}

pub fn set_default_team(threads: u32) {
    (routines().omp_set_num_threads)(threads as c_int)
}

/// Allows two active levels. Before OpenMP 5.0, and so in vcomp and in libgomp before GCC 11, that also takes `omp_set_nested`.
/// It is called only where a trial shows the need, because newer runtimes warn that it is deprecated.
pub fn allow_nesting<A: Abi>(library: &Library) {
    // SAFETY: the specification gives both names this signature.
    let setter = |name| unsafe { library.find::<extern "C" fn(c_int)>(name) };
    if let Ok(set_levels) = setter("omp_set_max_active_levels") {
        set_levels(2);
    }
    let inner_size = AtomicI64::new(0);
    A::parallel(Some(2), |_| A::parallel(Some(2), |_| inner_size.store(team_size(), Relaxed)));
    if inner_size.into_inner() == 1
        && let Ok(set_nested) = setter("omp_set_nested")
    {
        set_nested(1);
    }
}

/// A region's body as the one word that a runtime hands to each thread. A body that fits travels in the word
/// itself, so that workers read no more of the primary's stack than they do in compiled code.
#[inline(always)]
fn pack<F: Copy>(body: &F) -> *mut c_void {
    if size_of::<F>() == size_of::<*mut c_void>() {
        // SAFETY: the sizes are equal, and a one-word capture has no padding.
        unsafe { std::mem::transmute_copy(body) }
    } else {
        std::ptr::from_ref(body).cast_mut().cast()
    }
}

/// # Safety
/// `word` comes from `pack::<F>`, whose argument is still alive.
#[inline(always)]
unsafe fn unpack<F: Copy>(word: *mut c_void) -> F {
    // SAFETY: this undoes what `pack` did for the same type.
    unsafe { if size_of::<F>() == size_of_val(&word) { std::mem::transmute_copy(&word) } else { *word.cast() } }
}
