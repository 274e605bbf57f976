//! The events, and the words that they share with the core.

use core::cell::Cell;

/// A `site` is the address of the function that the compiler outlined. Events marked "tool" reach no profile.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// Tool: an application thread's first use, or a worker's start.
    ThreadBegin {
        is_worker: bool,
    },
    /// Tool.
    ThreadEnd,
    /// On the creator.
    ThreadCreated,

    /// On the primary, before it wakes the team.
    RegionBegin {
        site: usize,
        size: u32,
        requested: u32,
        /// Whether the program calls the primary's body itself.
        by_program: bool,
    },
    /// On the primary, after the join.
    RegionEnd,
    /// On each thread of the team, around the region's body.
    /// `team` tells apart regions that run at the same time.
    WorkBegin {
        site: usize,
        team: usize,
        number: u32,
        size: u32,
        /// Whether a loop that is combined with the region begins next. The thread makes no call for that.
        has_loop: bool,
    },
    WorkEnd,
    /// Tool: the thread is past the region's last barrier, and will run none of its tasks.
    ImplicitTaskEnd,
    /// Tool: around a `teams` construct. The region that carries its teams, if any, is not the program's.
    LeagueBegin {
        count: u32,
    },
    LeagueEnd,
    /// Tool: before a thread becomes the initial thread of that team of a league, or of a `target` region.
    InitialTaskBegin(Option<u32>),
    InitialTaskEnd,

    /// A thread has at most one open for each region. One whose end the compiler leaves unmarked ends at the next, or
    /// at a barrier.
    ConstructBegin(Work),
    ConstructEnd(Work),
    /// Tool: the thread gets these logical iterations of the open construct.
    Chunk {
        start: u64,
        count: u64,
    },
    /// Tool.
    Masked(Endpoint),
    /// Tool: around a thread's addition to a reduction's result.
    Reduction(Endpoint),
    /// Tool: after the wait for a sink, or before a source is posted. `address` is where both meet.
    Doacross {
        is_sink: bool,
        indices: &'a [i64],
        address: usize,
    },

    /// Around a wait that the program asked for, even if it is over at once. For a taskgroup, that is at its end.
    SyncBegin(SyncKind),
    SyncEnd(SyncKind),
    /// Tool.
    TaskgroupBegin,
    Mutex {
        kind: MutexKind,
        step: MutexStep,
        address: usize,
    },
    /// Tool.
    Flush,
    /// Tool: a `cancel` directive takes effect, or a cancellation point finds that one has.
    Cancel {
        construct: Construct,
        is_detected: bool,
    },
    /// Tool: an `error` directive.
    Error {
        message: &'a [u8],
        is_fatal: bool,
    },

    /// Before the task can start. `data` is its word for the tool.
    TaskCreate {
        site: usize,
        data: &'a Cell<u64>,
        traits: TaskTraits,
        dependences: &'a [Dependence],
    },
    /// The task has been queued, or has run, and its creator goes on.
    TaskSubmitted,
    /// Tool: the task must follow an unfinished one, whose word for the tool was `earlier`.
    TaskDependence {
        earlier: u64,
        later: &'a Cell<u64>,
    },
    /// Tool: around a wait for the tasks that these dependences name.
    DependenceWait(Endpoint, &'a [Dependence]),
    /// Tool: around the making of the tasks for this many iterations.
    Taskloop(Endpoint, u64),
    /// Tool: a task that is about to be created will run these iterations.
    TaskloopChunk {
        data: &'a Cell<u64>,
        start: u64,
        count: u64,
    },
    /// Tool: the next task to begin does so at a `taskyield`.
    TaskYield,
    /// During both, that task is the running one.
    TaskBegin {
        site: usize,
    },
    TaskEnd,
    /// Tool: the running task's body is skipped.
    TaskDiscarded,
    /// Tool: on any thread, even one that has no state, while the task cannot yet complete.
    TaskFulfilled(&'a Cell<u64>),

    /// Only a wait that is not over at the first look. It ends before the thread runs a task.
    WaitBegin(WaitKind),
    WaitEnd,
    /// Inside a wait: the thread stops spinning.
    Sleep,
    Wake,
    /// Inside a wait: another thread ran on this one's CPU.
    Contended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Begin,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitKind {
    /// A worker between regions.
    Idle,
    Barrier,
    /// For the rest of the team, at the end of a region.
    Join,
    Tasks,
    /// For an earlier iteration, or for what another thread of the team publishes.
    Turn,
    Lock,
}

/// A construct that divides work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    pub kind: WorkKind,
    /// Its iterations or sections.
    pub count: u64,
    /// Whether the schedule came from `schedule(runtime)`.
    pub is_runtime: bool,
}

impl Work {
    pub fn new(kind: WorkKind, count: u64) -> Self {
        Self { kind, count, is_runtime: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkKind {
    StaticLoop,
    DynamicLoop,
    GuidedLoop,
    Sections,
    SingleExecutor,
    SingleOther,
    Distribute,
    Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncKind {
    ExplicitBarrier,
    /// The one that closes a loop, sections, `single` or scope.
    WorkshareBarrier,
    /// One that the runtime adds, or whose kind the compiler does not tell.
    OtherBarrier,
    /// The one that closes a region, which only a tool hears of.
    RegionBarrier,
    Taskwait,
    Taskgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutexKind {
    Lock,
    NestLock,
    Critical,
    Atomic,
    Ordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutexStep {
    Init {
        hint: u32,
    },
    /// A test may be followed by nothing.
    Acquire {
        is_test: bool,
    },
    Acquired {
        is_test: bool,
    },
    /// A nestable lock's holder has set it again, or has unset it and still holds it.
    Nested(Endpoint),
    /// Before any other thread can acquire it.
    Released,
    Destroy,
}

/// What a `cancel` directive names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Parallel,
    /// A loop or sections.
    Workshare,
    Taskgroup,
}

#[derive(Clone, Copy)]
pub struct TaskTraits {
    pub is_undeferred: bool,
    pub is_final: bool,
    pub is_untied: bool,
    pub is_mergeable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    In,
    Out,
    InOutSet,
    MutexInOutSet,
    /// `omp_all_memory`; the address means nothing.
    AllMemory,
}

#[derive(Clone, Copy)]
pub struct Dependence {
    pub address: usize,
    pub access: Access,
}
