//! The list of cases, and how each is run.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Threads for each CPU in the cases that oversubscribe the machine.
const OVERSUBSCRIPTION: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Case {
    ParallelOfOne,
    Parallel,
    Reduction,
    Barrier,
    Critical,
    DynamicChunk,
    DynamicLoop,
    GuidedLoop,
    TaskProducer,
    TaskTree,
    TaskWavefront,
    Resize,
    Nested,
    Busy,
    Crowded,
    TwoJobs,
    BreakEven,
}

impl Case {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no case is hidden").get_name().to_owned()
    }

    /// One operation, in words.
    pub fn description(self) -> &'static str {
        match self {
            Self::ParallelOfOne => "Region on a team of one",
            Self::Parallel => "Empty region",
            Self::Reduction => "Region with a reduction",
            Self::Barrier => "Barrier",
            Self::Critical => "Contended critical section",
            Self::DynamicChunk => "Chunk of a dynamic loop",
            Self::DynamicLoop => "Short dynamic loop",
            Self::GuidedLoop => "Short guided loop",
            Self::TaskProducer => "Task from one producer",
            Self::TaskTree => "Leaf of a task tree",
            Self::TaskWavefront => "1,024 dependent tasks",
            Self::Resize => "Region that resizes its team",
            Self::Nested => "Nested regions",
            Self::Busy => "Small working region",
            Self::Crowded => "The same, 4 threads a CPU",
            Self::TwoJobs => "The same, two jobs at once",
            Self::BreakEven => "Work at which a team pays off",
        }
    }

    /// The team sizes to measure the case on, given the sizes asked for, in ascending order.
    pub fn teams(self, sizes: &[u32]) -> Vec<u32> {
        let largest = sizes.last().copied().unwrap_or(1);
        match self {
            Self::ParallelOfOne => vec![1],
            Self::Resize | Self::Crowded => vec![OVERSUBSCRIPTION * largest],
            Self::Nested | Self::TwoJobs => vec![largest],
            Self::BreakEven => sizes.iter().copied().filter(|&size| size > 1).collect(),
            _ => sizes.to_vec(),
        }
    }

    /// Whether it is measured at each size, and not at one.
    pub fn follows_size(self) -> bool {
        self.teams(&[2, 4]).len() == 2
    }

    pub fn has_tasks(self) -> bool {
        matches!(self, Self::TaskProducer | Self::TaskTree | Self::TaskWavefront)
    }

    /// How many processes run the case at once.
    pub fn copies(self) -> usize {
        if self == Self::TwoJobs { 2 } else { 1 }
    }

    /// The case's share of the time. Where threads take turns on a CPU, a batch has to span several time slices.
    pub fn weight(self) -> u32 {
        match self {
            Self::TwoJobs => 4,
            Self::Resize | Self::Nested | Self::Crowded | Self::BreakEven => 2,
            _ => 1,
        }
    }
}
