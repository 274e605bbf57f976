//! Which vendor's behaviour an entry point promises, where the two differ.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Gnu,
    Llvm,
    #[cfg(windows)]
    Microsoft,
}

/// Declares a method for each difference. Its `match` is exhaustive, so a new dialect must answer every one.
macro_rules! differences {
    ($($(#[$doc:meta])* $name:ident -> $type:ty { Gnu => $gnu:expr, Llvm => $llvm:expr, Microsoft => $microsoft:expr })+) => {
        impl Dialect {$(
            $(#[$doc])*
            pub fn $name(self) -> $type {
                match self {
                    Self::Gnu => $gnu,
                    Self::Llvm => $llvm,
                    #[cfg(windows)]
                    Self::Microsoft => $microsoft,
                }
            }
        )+}
    };
}

// vcomp is OpenMP 2.0. Where it has no such feature, it answers as Microsoft's own libomp does.
differences! {
    /// GCC's and MSVC's code may set flush-to-zero inside a region and expect to keep it.
    restores_float_controls -> bool { Gnu => false, Llvm => true, Microsoft => false }
    /// Side by side, with the CPUs divided among them, rather than in turn, each with every CPU.
    runs_teams_at_once -> bool { Gnu => false, Llvm => true, Microsoft => true }
    /// `schedule(auto)` is guided, rather than static.
    auto_is_guided -> bool { Gnu => false, Llvm => true, Microsoft => true }
    /// An unset `schedule(runtime)` is dynamic, rather than static.
    runtime_is_dynamic -> bool { Gnu => true, Llvm => false, Microsoft => false }
    /// A thread may get many neighbouring chunks of a nonmonotonic dynamic loop in a row, as it does on libomp.
    deals_chunks_in_runs -> bool { Gnu => false, Llvm => true, Microsoft => false }
    /// `OMP_PROC_BIND=true` means `spread`, rather than `close`.
    true_binding_spreads -> bool { Gnu => false, Llvm => true, Microsoft => true }
    /// A `proc_bind` clause also holds for nested regions that OMP_PROC_BIND says nothing of.
    hands_down_proc_bind -> bool { Gnu => true, Llvm => false, Microsoft => false }
    displays_affinity_on_stderr -> bool { Gnu => true, Llvm => false, Microsoft => false }
    /// `%i` in an affinity format is the thread's handle, rather than the kernel's id.
    names_threads_by_handle -> bool { Gnu => true, Llvm => false, Microsoft => false }
    /// `0-1`, rather than `0,1`.
    shows_two_cpus_as_range -> bool { Gnu => true, Llvm => false, Microsoft => false }
    default_affinity_format -> &'static [u8] {
        Gnu => b"level %L thread %i affinity %A",
        Llvm => b"OMP: pid %P tid %i thread %n bound to OS proc set {%A}",
        Microsoft => Self::Llvm.default_affinity_format()
    }
}
