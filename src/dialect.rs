//! Which vendor's behaviour an entry point promises, where the two differ.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Gnu,
    Llvm,
}

/// Declares a method for each difference. Its `match` is exhaustive, so a new dialect must answer every one.
macro_rules! differences {
    ($($(#[$doc:meta])* $name:ident -> $type:ty { $($dialect:ident => $answer:expr),+ })+) => {
        impl Dialect {$(
            $(#[$doc])*
            pub fn $name(self) -> $type {
                match self { $(Self::$dialect => $answer),+ }
            }
        )+}
    };
}

differences! {
    /// GCC's code may set flush-to-zero inside a region and expect to keep it.
    restores_float_controls -> bool { Gnu => false, Llvm => true }
    /// Side by side, with the CPUs divided among them, rather than in turn, each with every CPU.
    runs_teams_at_once -> bool { Gnu => false, Llvm => true }
    /// `schedule(auto)` is guided, rather than static.
    auto_is_guided -> bool { Gnu => false, Llvm => true }
    /// An unset `schedule(runtime)` is dynamic, rather than static.
    runtime_is_dynamic -> bool { Gnu => true, Llvm => false }
    /// `OMP_PROC_BIND=true` means `spread`, rather than `close`.
    true_binding_spreads -> bool { Gnu => false, Llvm => true }
    /// A `proc_bind` clause also holds for nested regions that OMP_PROC_BIND says nothing of.
    hands_down_proc_bind -> bool { Gnu => true, Llvm => false }
    displays_affinity_on_stderr -> bool { Gnu => true, Llvm => false }
    /// `%i` in an affinity format is the thread's handle, rather than the kernel's id.
    names_threads_by_handle -> bool { Gnu => true, Llvm => false }
    /// `0-1`, rather than `0,1`.
    shows_two_cpus_as_range -> bool { Gnu => true, Llvm => false }
    default_affinity_format -> &'static [u8] {
        Gnu => b"level %L thread %i affinity %A",
        Llvm => b"OMP: pid %P tid %i thread %n bound to OS proc set {%A}"
    }
}
