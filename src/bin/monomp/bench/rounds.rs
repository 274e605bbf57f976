//! Runs every case on every runtime, in interleaved rounds, within the time allowed.

use super::abi::AbiName;
use super::case::Case;
use super::protocol::Job;
use super::round_trip;
use super::runtimes::Runtime;
use super::sample::{Failure, Sample, Sampler, Status};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use std::time::{Duration, Instant};

/// The range of time for a sample of weight one. Longer ones gain nothing: processes differ more than batches do.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(5);
const LONGEST_SAMPLE: Duration = Duration::from_millis(200);
/// A runtime that has hung this often is left out from then on, so that the run still ends in time.
const HANGS_TOLERATED: u32 = 3;

/// One case on one team through one ABI.
pub struct Measurement {
    pub abi: AbiName,
    pub case: Case,
    pub threads: u32,
    /// The runtimes that serve the ABI, by index, each with its samples in the order of the rounds.
    pub series: Vec<(usize, Result<Vec<f64>, Failure>)>,
}

impl Measurement {
    pub fn new(abi: AbiName, case: Case, threads: u32, runtimes: &[Runtime]) -> Self {
        let serving = (0..runtimes.len()).filter(|&index| runtimes[index].abis.contains(&abi));
        Self { abi, case, threads, series: serving.map(|index| (index, Ok(Vec::new()))).collect() }
    }

    fn weight(&self) -> u32 {
        self.case.weight() * self.series.len() as u32
    }
}

/// Divides the time that is left among the samples, less what process starts and overruns have cost so far.
struct Budget {
    total: Duration,
    weight_left: u32,
    weight_done: u32,
    granted: Duration,
    spent: Duration,
}

impl Budget {
    fn unit(&self) -> Duration {
        let excess = self.spent.saturating_sub(self.granted) / self.weight_done.max(1);
        let even_share = self.total.saturating_sub(self.spent) / self.weight_left.max(1);
        even_share.saturating_sub(excess).clamp(SHORTEST_SAMPLE, LONGEST_SAMPLE)
    }

    fn charge(&mut self, weight: u32, granted: Duration, spent: Duration) {
        self.weight_left -= weight;
        self.weight_done += weight;
        self.granted += granted;
        self.spent += spent;
    }
}

/// Fills in the measurements, and returns the cache line's round trips.
pub fn run(
    measurements: &mut [Measurement],
    runtimes: &[Runtime],
    sampler: &Sampler,
    rounds: u32,
    time: Duration,
) -> Result<Vec<f64>> {
    let weight_left = measurements.iter().map(Measurement::weight).sum::<u32>() * rounds;
    let mut budget =
        Budget { total: time, weight_left, weight_done: 0, granted: Duration::ZERO, spent: Duration::ZERO };
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {eta:>4} left  {wide_msg}")?;
    let progress = ProgressBar::new(weight_left.into()).with_style(style);
    let (mut round_trips, mut hangs) = (Vec::new(), vec![0; runtimes.len()]);

    for round in 0..rounds as usize {
        if progress.is_hidden() {
            eprintln!("round {} of {rounds}", round + 1);
        }
        round_trips.extend(round_trip::measure(budget.unit(), round, rounds as usize));
        for measurement in measurements.iter_mut() {
            progress.set_message(format!("round {} of {rounds}: {}", round + 1, measurement.case.name()));
            let weight = measurement.case.weight();
            let job = Job {
                abi: measurement.abi,
                case: measurement.case,
                threads: measurement.threads,
                allowed: budget.unit() * weight,
            };
            // Each round starts with another runtime, so that none always follows the same one.
            let count = measurement.series.len();
            for turn in 0..count {
                let (index, series) = &mut measurement.series[(round + turn) % count];
                let start = Instant::now();
                let mut waited_out = false;
                if let Ok(samples) = series {
                    match sample_unless_hanging(sampler, &runtimes[*index], job, &mut hangs[*index])? {
                        Ok(nanoseconds) => samples.push(nanoseconds),
                        Err(failure) => (waited_out, *series) = (failure.status == Status::Hung, Err(failure)),
                    }
                }
                // The other runtimes' samples are not cut short to pay for a hang.
                budget.charge(weight, job.allowed, if waited_out { job.allowed } else { start.elapsed() });
                progress.inc(weight.into());
            }
        }
    }
    progress.finish_and_clear();
    Ok(round_trips)
}

fn sample_unless_hanging(sampler: &Sampler, runtime: &Runtime, job: Job, hangs: &mut u32) -> Result<Sample> {
    if *hangs >= HANGS_TOLERATED {
        return Ok(Err(Failure { status: Status::Skipped, detail: format!("it had hung {hangs} times") }));
    }
    let sample = sampler.take(&runtime.path, job)?;
    *hangs += u32::from(sample.as_ref().is_err_and(|failure| failure.status == Status::Hung));
    Ok(sample)
}
