//! The results, in the shape that `--json` saves. Fields may be added; none may change its meaning.

use super::abi::AbiName;
use super::case::Case;
use super::rounds::Measurement;
use super::runtimes::Runtime;
use super::sample::{Failure, Status};
use super::timing::median;
use crate::system;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Results {
    pub version: u32,
    pub monomp_version: &'static str,
    pub machine: Machine,
    pub rounds: u32,
    pub settings: BTreeMap<String, String>,
    /// monomp comes first.
    pub runtimes: Vec<Runtime>,
    pub round_trip_ns: Option<Spread>,
    pub results: Vec<Row>,
    pub break_even: Vec<Row>,
}

#[derive(Serialize)]
pub struct Machine {
    pub processor: String,
    pub architecture: &'static str,
    pub cpus: u32,
    pub kernel: String,
    /// Over the minute before the run.
    pub load_average: Option<f64>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Spread {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Serialize)]
pub struct Row {
    pub abi: AbiName,
    pub case: Case,
    pub threads: u32,
    pub times: Vec<Time>,
    pub fastest_peer: Option<String>,
    /// monomp's time over the fastest peer's, round by round.
    pub ratio: Option<Spread>,
}

#[derive(Serialize)]
pub struct Time {
    pub runtime: String,
    pub status: Status,
    pub detail: Option<String>,
    pub ns: Option<Spread>,
    pub samples_ns: Vec<f64>,
}

impl Results {
    pub fn new(
        machine: Machine,
        rounds: u32,
        settings: &[(String, String)],
        runtimes: Vec<Runtime>,
        round_trips: &[f64],
        measurements: Vec<Measurement>,
    ) -> Self {
        let rows = measurements.into_iter().map(|measurement| Row::new(measurement, &runtimes));
        let (break_even, results) = rows.partition(|row| row.case == Case::BreakEven);
        Self {
            version: 1,
            monomp_version: env!("CARGO_PKG_VERSION"),
            machine,
            rounds,
            settings: settings.iter().cloned().collect(),
            runtimes,
            round_trip_ns: Spread::of(round_trips),
            results,
            break_even,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.results.iter().chain(&self.break_even)
    }

    /// The ABIs that have rows.
    pub fn abis(&self) -> impl Iterator<Item = AbiName> {
        [AbiName::Gnu, AbiName::Llvm, AbiName::Vcomp].into_iter().filter(|&abi| self.rows().any(|row| row.abi == abi))
    }
}

impl Machine {
    pub fn describe() -> Self {
        Self {
            processor: system::processor().unwrap_or(std::env::consts::ARCH.into()),
            architecture: std::env::consts::ARCH,
            // The CPU mask, capped by the cgroup's quota.
            cpus: std::thread::available_parallelism().map_or(1, |count| count.get() as u32),
            kernel: system::kernel(),
            load_average: system::load_average(),
        }
    }
}

impl Spread {
    /// `None` unless the median is a number.
    fn of(values: &[f64]) -> Option<Self> {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let spread = Self { median: median(values), min: finite().reduce(f64::min)?, max: finite().reduce(f64::max)? };
        spread.median.is_finite().then_some(spread)
    }
}

impl Time {
    fn new(runtime: &Runtime, series: Result<Vec<f64>, Failure>) -> Self {
        let runtime = runtime.name.clone();
        match series {
            Ok(samples_ns) => {
                let ns = Spread::of(&samples_ns);
                Self { runtime, status: ns.map_or(Status::Never, |_| Status::Ok), detail: None, ns, samples_ns }
            }
            Err(Failure { status, detail }) => {
                Self { runtime, status, detail: Some(detail), ns: None, samples_ns: Vec::new() }
            }
        }
    }

    /// This time over another, paired by round because machines drift.
    pub fn over(&self, other: &Self) -> Option<Spread> {
        self.ns.and(other.ns)?;
        let ratios = self.samples_ns.iter().zip(&other.samples_ns).map(|(own, other)| own / other);
        Spread::of(&ratios.filter(|ratio| !ratio.is_nan()).collect::<Vec<_>>())
    }
}

impl Row {
    fn new(measurement: Measurement, runtimes: &[Runtime]) -> Self {
        let times: Vec<_> =
            measurement.series.into_iter().map(|(index, series)| Time::new(&runtimes[index], series)).collect();
        let timed_peers = times.iter().skip(1).filter_map(|time| Some((time, time.ns?.median)));
        let fastest = timed_peers.min_by(|left, right| left.1.total_cmp(&right.1)).map(|(time, _)| time);
        let (fastest_peer, ratio) = (fastest.map(|time| time.runtime.clone()), fastest.and_then(|t| times[0].over(t)));
        Self { abi: measurement.abi, case: measurement.case, threads: measurement.threads, times, fastest_peer, ratio }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ratio_pairs_rounds_with_the_fastest_peer_that_finished() {
        let runtimes = ["monomp", "slow", "hangs", "fast"].map(|name| Runtime {
            name: name.into(),
            path: name.into(),
            abis: vec![AbiName::Gnu],
        });
        let mut measurement = Measurement::new(AbiName::Gnu, Case::Barrier, 2, &runtimes);
        measurement.series[0].1 = Ok(vec![1.0, 6.0, 4.0]);
        measurement.series[1].1 = Ok(vec![1.0, 50.0, 50.0]);
        measurement.series[2].1 = Err(Failure { status: Status::Hung, detail: String::new() });
        measurement.series[3].1 = Ok(vec![4.0, 12.0, 4.0]);
        let row = Row::new(measurement, &runtimes);
        let ratio = row.ratio.unwrap();
        assert_eq!((row.fastest_peer.as_deref(), ratio.median, ratio.min, ratio.max), (Some("fast"), 0.5, 0.25, 1.0));
    }
}
