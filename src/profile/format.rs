//! The layout of a recording, shared by the library that writes one and the program that reads it.
//!
//! A recording is a sequence of little-endian 64-bit words: `MAGIC`, `VERSION`, then records. Each record starts
//! with a `Tag`. A zero in place of a tag means that the rest of that `BLOCK` is unused. Readers skip kinds that they
//! do not know, and words at the end of a record that they do not know; any other change needs a new version.
//! Times are nanoseconds on CLOCK_MONOTONIC.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub const MAGIC: u64 = u64::from_le_bytes(*b"monompRC");
pub const VERSION: u64 = 1;
/// In words.
pub const BLOCK: usize = 512;

/// Relaxed throughout: one thread writes each word, and readers are other processes that tolerate stale values.
#[repr(transparent)]
pub struct Word(pub AtomicU64);

impl Word {
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }
}

pub struct Tag {
    pub kind: u8,
    /// How many words follow.
    pub length: usize,
    /// The kernel's id of the thread that wrote the record.
    pub thread: u32,
}

impl Tag {
    pub fn pack(self) -> u64 {
        u64::from(self.kind) | (self.length as u64) << 8 | u64::from(self.thread) << 32
    }

    pub fn unpack(word: u64) -> Self {
        Self { kind: word as u8, length: (word as u32 >> 8) as usize, thread: (word >> 32) as u32 }
    }
}

/// # Safety
/// The type is `repr(C)`, and holds nothing but `Word`s.
pub unsafe trait Record: Sized {
    const KIND: u8;
    const WORDS: usize = size_of::<Self>() / size_of::<Word>();

    /// The record at the start of `words`, and the words after it.
    fn split(words: &[Word]) -> Option<(&Self, &[Word])> {
        let (own, rest) = words.split_at_checked(Self::WORDS)?;
        // SAFETY: the type is laid out as that many words.
        Some((unsafe { &*own.as_ptr().cast() }, rest))
    }
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident = $kind:literal {$($(#[$note:meta])* $field:ident $([$count:expr])?,)*})*) => {$(
        $(#[$doc])*
        #[repr(C)]
        pub struct $name {
            $($(#[$note])* pub $field: records!(@type $($count)?),)*
        }

        // SAFETY: every field is a word or an array of words.
        unsafe impl Record for $name {
            const KIND: u8 = $kind;
        }
    )*};
    (@type) => { Word };
    (@type $count:expr) => { [Word; $count] };
}

records! {
    /// The first record.
    Process = 1 {
        pid,
        parent,
        started,
        /// In the affinity mask.
        cpus,
        /// The cgroup's quota in thousandths of a CPU, or 0.
        quota,
        /// What one reading of the clock takes.
        clock_cost,
        /// 1 if spans are recorded.
        timeline,
        /// Events of threads for which there was no room at all. Any thread may add to it.
        dropped,
        /// While recording: the cgroup's accounting periods, and those in which it ran out of quota.
        periods,
        throttled_periods,
    }

    /// Followed by the command's arguments, each ended by a zero byte.
    Command = 2 {
        length,
    }

    /// Where an outlined function is. Followed by its file's build id and then that file's path.
    Site = 3 {
        /// Other records name the site by this. It means nothing else.
        id,
        /// In the file's own address space.
        offset,
        build_id_length,
        path_length,
    }

    Thread = 4 {
        last_seen,
        threads_created,
        resizes,
        sleeps,
        /// Waiting without sleeping.
        spinning,
        /// Times that the runtime found its CPU taken by another thread.
        contentions,
        /// Regions that are missing from the totals, and spans that are missing from the timeline.
        dropped_totals,
        dropped_spans,
        /// Over a stretch as long as `observed`, the time on a CPU, and the time ready to run but kept waiting for one.
        observed,
        running,
        queued,
    }

    /// The regions that a thread opened at one site with one team size.
    Calls = 5 {
        site,
        size,
        count,
        total,
        shortest,
        longest,
        /// The sum, over calls, of the longest time that a member spent in the region's body.
        inside,
        histogram[BUCKETS],
    }

    /// A thread's part, as one member, in the regions at one site with one team size.
    Share = 6 {
        site,
        size,
        number,
        count,
        work,
        /// The sum, over calls, of `bucket` of the work. Unlike `work`, a few outliers do not move it.
        work_buckets,
        /// The part of its waits inside the body that is the runtime's own cost.
        overhead,
        /// The rest of its waits for earlier iterations, which no schedule would remove.
        turns,
        tasks,
        dynamic_loops,
    }

    /// A stretch of the timeline.
    Span = 7 {
        start,
        end,
        site,
        /// An `Activity` in the low byte, and its detail above that.
        activity,
    }

    /// The rest of what is known of the process. Followed by the machine's name.
    Run = 8 {
        /// Time outside every region: before the recording began, up to the last region, and from there to the end.
        before,
        between,
        after,
        /// While recording, as `sys::usage::Paging` has them.
        page_faults,
        peak_pages,
        system_time,
        /// Of all threads, OpenMP's or not, over about the stretch that `Thread::observed` covers.
        cpu_time,
        /// Each is 1 or 0.
        is_balanced,
        has_openblas_pool,
        host_length,
    }

    /// Followed by `NAME=value`, for one of `VARIABLES`.
    Variable = 9 {
        length,
    }

    /// Followed by the labels that a thread had pushed, with zero bytes between them.
    Label = 10 {
        id,
        length,
    }

    /// A line of Python. Followed by its file's name and then its function's.
    Line = 11 {
        id,
        number,
        file_length,
        function_length,
    }

    /// The outermost regions that a thread opened at one site, under one label, from one line. An absent id is 0.
    Caller = 12 {
        site,
        label,
        /// The user's own line, and the line of an installed package that it led to.
        line,
        inner_line,
        count,
        total,
        /// The time outside every region that these calls ended.
        serial,
    }

    /// A thread's part, as one member, in one construct of the regions at one site with one team size.
    Construct = 13 {
        region,
        size,
        number,
        site,
        /// A `Kind`.
        kind,
        count,
        /// Less the tasks and locks inside it. A barrier has the work that led up to it in no other construct.
        work,
        work_buckets,
        waiting,
        overhead,
        /// For a loop: its last `Schedule`, 1 if that came from `schedule(runtime)`, and the sum of its trip counts.
        schedule,
        has_runtime_schedule,
        iterations,
        /// For a `single`: the site of the barrier that it took for its own, or 0.
        barrier,
    }
}

/// Pairs of variables in which MPI's launchers give a process its rank and the job's size, the most specific first.
pub const RANK_VARIABLES: [[&str; 2]; 6] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["PALS_RANKID", "PALS_SIZE"],
    ["PMIX_RANK", "SLURM_STEP_NUM_TASKS"],
    ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"],
];

/// Recorded beside those, so that advice does not ask for what has been done.
pub const VARIABLES: [&str; 4] =
    ["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_MAX_", "OMP_DYNAMIC", "OPENBLAS_THREAD_TIMEOUT"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Loop = 1,
    Sections,
    Single,
    Barrier,
    Task,
    Taskwait,
    Taskgroup,
    Critical,
    Lock,
    Ordered,
    Atomic,
    Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    Static = 1,
    Dynamic,
    Guided,
}

/// What a span stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// Its detail is the team's size.
    Region = 1,
    /// Its detail is the member's number.
    Work,
    Task,
    Sleep,
    Idle,
    Join,
    Barrier,
    TaskWait,
    Lock,
    Turn,
    /// Its detail is a `Kind`.
    Construct,
}

/// A histogram has 16 buckets for each doubling, from 1 ns up to about 18 minutes.
pub const BUCKETS: usize = 16 * 37;

pub fn bucket(nanoseconds: u64) -> usize {
    let shift = (nanoseconds | 16).ilog2() - 4;
    (16 * shift as usize + (nanoseconds >> shift) as usize).min(BUCKETS - 1)
}

/// The least time in a bucket.
pub fn bucket_start(bucket: usize) -> u64 {
    let shift = (bucket / 16).saturating_sub(1);
    ((bucket - 16 * shift) as u64) << shift
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_tile_the_range_and_are_at_most_a_sixteenth_wide() {
        for index in 0..BUCKETS {
            let (start, end) = (bucket_start(index), bucket_start(index + 1));
            assert_eq!((bucket(start), bucket(end - 1)), (index, index));
            assert!(end - start <= (start / 16).max(1));
        }
        assert_eq!(bucket(u64::MAX), BUCKETS - 1);
    }
}
