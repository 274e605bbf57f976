//! What the environment asks for, whichever vendor's variable said it.

use super::binding::{Affinity, ProcBind};
use alloc::{ffi::CString, vec::Vec};

/// The most threads in one team.
pub const MAX_THREADS: u32 = 32_768;
/// The deepest nest of regions that have more than one thread.
pub const MAX_ACTIVE_LEVELS: u32 = 255;
/// The value of a thread limit that nobody set.
pub const NO_LIMIT: u32 = i32::MAX as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ScheduleKind {
    Static = 1,
    Dynamic = 2,
    Guided = 3,
    Auto = 4,
    Trapezoidal = 101,
    StaticSteal = 102,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunSchedule {
    pub kind: ScheduleKind,
    pub monotonic: bool,
    /// 0 when none was given.
    pub chunk: u32,
}

/// How long a waiting thread stays awake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WaitPolicy {
    #[default]
    Adaptive,
    /// In nanoseconds: 0 is `passive` and `u64::MAX` is `active`.
    SpinFor(u64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetOffload {
    #[default]
    Default,
    Disabled,
    Mandatory,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DisplayEnv {
    #[default]
    No,
    Standard,
    /// The vendors' variables and monomp's own too.
    Verbose,
}

/// What was asked of OMPT, and of OMPD, which monomp lacks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tools {
    pub disabled: bool,
    pub libraries: Option<CString>,
    /// `stdout`, `stderr` or a file.
    pub log: Option<CString>,
    pub debugger: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The team size for each level of nesting; empty when unset.
    pub num_threads: Vec<u32>,
    /// The binding for each level of nesting, from any vendor's variable; empty when unset.
    pub proc_bind: Vec<ProcBind>,
    pub dynamic: bool,
    pub max_active_levels: u32,
    /// Per application thread and its nested teams.
    pub thread_limit: u32,
    /// For the whole process.
    pub all_threads: u32,
    pub schedule: Option<RunSchedule>,
    pub stack_size: Option<usize>,
    pub wait: WaitPolicy,
    pub cancellation: bool,
    pub deterministic_reduction: bool,
    pub max_task_priority: u32,
    pub default_device: i32,
    pub target_offload: TargetOffload,
    /// 0 when unset.
    pub num_teams: u32,
    /// 0 when unset.
    pub teams_thread_limit: u32,
    /// The handle of a predefined allocator.
    pub allocator: usize,
    pub display_affinity: bool,
    /// The cap on default teams; 0 when unset.
    pub max_threads: u32,
    pub share_workers: bool,
    pub balance: bool,
    pub balance_directory: Option<CString>,
    pub balance_period_ms: u32,
    /// End the program, rather than run on a smaller team, when a thread cannot be created.
    pub strict_threads: bool,
    /// A memory space and its traits, numbered as in omp.h. They take the place of `allocator`.
    pub allocator_traits: Option<(usize, Vec<(i32, usize)>)>,
    /// Where to write the profile.
    pub profile: Option<CString>,
    /// Where to write the timeline.
    pub trace: Option<CString>,
    pub affinity: Affinity,
    pub affinity_format: Option<Vec<u8>>,
    /// `all_threads` is to be the number of CPUs, once that is known.
    pub one_thread_per_cpu: bool,
    /// KMP_LIBRARY=serial.
    pub serial: bool,
    pub display_env: DisplayEnv,
    pub display_kmp_settings: bool,
    pub warnings: Option<bool>,
    pub tools: Tools,
}

impl Settings {
    /// Whether threads are to be bound to places.
    pub fn binds(&self) -> bool {
        self.proc_bind_at(0) != ProcBind::False
    }

    /// The binding of a region that starts at this level of nesting. The list's last entry repeats.
    pub fn proc_bind_at(&self, level: u32) -> ProcBind {
        self.proc_bind.get(level as usize).or(self.proc_bind.last()).copied().unwrap_or_default()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            num_threads: Vec::new(),
            proc_bind: Vec::new(),
            dynamic: false,
            max_active_levels: 1,
            thread_limit: NO_LIMIT,
            all_threads: NO_LIMIT,
            schedule: None,
            stack_size: None,
            wait: WaitPolicy::Adaptive,
            cancellation: false,
            deterministic_reduction: false,
            max_task_priority: 0,
            default_device: 0,
            target_offload: TargetOffload::Default,
            num_teams: 0,
            teams_thread_limit: 0,
            allocator: 1,
            display_affinity: false,
            max_threads: 0,
            share_workers: false,
            balance: false,
            balance_directory: None,
            balance_period_ms: 50,
            strict_threads: false,
            allocator_traits: None,
            profile: None,
            trace: None,
            affinity: Affinity::default(),
            affinity_format: None,
            one_thread_per_cpu: false,
            serial: false,
            display_env: DisplayEnv::No,
            display_kmp_settings: false,
            warnings: None,
            tools: Tools::default(),
        }
    }
}
