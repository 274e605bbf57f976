//! What the environment asks for, whichever vendor's variable said it.

use alloc::vec::Vec;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum ProcBind {
    #[default]
    False = 0,
    True = 1,
    Primary = 2,
    Close = 3,
    Spread = 4,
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
    /// End the program, rather than run on a smaller team, when a thread cannot be created.
    pub strict_threads: bool,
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
            max_task_priority: 0,
            default_device: 0,
            target_offload: TargetOffload::Default,
            num_teams: 0,
            teams_thread_limit: 0,
            allocator: 1,
            display_affinity: false,
            max_threads: 0,
            share_workers: false,
            strict_threads: false,
        }
    }
}
