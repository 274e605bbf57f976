//! `monomp bench`: what each construct costs on this machine, on monomp and on its peers.

mod abi;
mod case;
mod chart;
mod kernels;
#[cfg_attr(unix, path = "places.rs")]
#[cfg_attr(windows, path = "../windows/bench/places.rs")]
mod places;
mod protocol;
mod results;
mod round_trip;
mod rounds;
mod runtimes;
mod sample;
mod search;
mod svg;
mod sweep_chart;
mod table;
mod timing;
mod worker;

use crate::files::Output;
use crate::terminal;
use abi::AbiName;
use anyhow::{Context, Result, ensure};
use case::Case;
use clap::{ValueEnum, value_parser};
use results::{Machine, Results};
use rounds::Measurement;
use sample::Sampler;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

/// Measure monomp beside the other OpenMP runtimes on this machine
///
/// Each runtime runs in a process of its own, with its default settings, in interleaved rounds. The exit status
/// is 1 if monomp itself hung, crashed or gave a wrong result.
#[derive(clap::Args)]
pub struct Bench {
    /// Runtimes to measure: libraries, or directories that hold some [default: the active virtualenv or conda environment]
    #[arg(value_name = "RUNTIME")]
    runtimes: Vec<PathBuf>,
    /// Measure only monomp and the runtimes named, without looking for the other vendors'
    #[arg(long)]
    no_search: bool,
    /// The cases to run, separated by commas [default: all]
    #[arg(long, value_name = "CASE", value_delimiter = ',')]
    cases: Vec<Case>,
    /// Team sizes, separated by commas [default: up to four, from 2 to the number of CPUs]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=4096))]
    threads: Vec<u32>,
    /// Measure how costs grow with the team: at every power of two up to the number of CPUs, charted against the size
    #[arg(long)]
    sweep: bool,
    /// Measure through one ABI only
    #[arg(long)]
    abi: Option<AbiName>,
    /// How many times to measure everything
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
    rounds: u32,
    /// About how long the whole run may take [default: 45, or under --sweep 30 for each size]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    seconds: Option<Duration>,
    /// How long a runtime may stay silent before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    timeout: Duration,
    /// Set a variable for every runtime; others that tune OpenMP are cleared
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Save the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save the results as a chart
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Take one sample of the runtime named, for the process that started this one.
    #[arg(long, hide = true)]
    worker: Option<String>,
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!(seconds > 0.0 && seconds <= 86_400.0, "expected more than 0 seconds, and at most a day");
    Ok(Duration::from_secs_f64(seconds))
}

fn setting(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).context("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// At most four sizes from 2 to `cpus`, evenly spread over the powers of two.
fn default_sizes(cpus: u32) -> Vec<u32> {
    let powers = f64::from(cpus).log2().max(1.0) - 1.0;
    let smaller = (0..3).map(|step| 2 << (powers * f64::from(step) / 3.0).round() as u32);
    smaller.filter(|&size| size < cpus).chain([cpus]).collect()
}

/// The powers of two below `cpus`, from 1, and then `cpus`.
fn sweep_sizes(cpus: u32) -> Vec<u32> {
    (0..=cpus.ilog2()).map(|power| 1 << power).filter(|&size| size < cpus).chain([cpus]).collect()
}

impl Bench {
    pub fn execute(self) -> Result<ExitCode> {
        if let (Some(job), [runtime]) = (&self.worker, self.runtimes.as_slice()) {
            return worker::serve(runtime, job).map(|()| ExitCode::SUCCESS);
        }
        let [json, svg] = Output::reserve_all([self.json.as_deref(), self.svg.as_deref()])?;
        let runtimes = runtimes::gather(&self.runtimes, !self.no_search)?;
        let machine = Machine::describe();
        let sizes = self.sizes(machine.cpus);
        let mut measurements = self.measurements(&sizes, &runtimes);
        ensure!(
            !measurements.is_empty(),
            "nothing to measure: break_even needs a team of two or more, and vcomp has no tasks"
        );
        if cfg!(debug_assertions) {
            eprintln!("monomp: this is a debug build, whose own code slows every case");
        }
        if let Some(load) = machine.load_average.filter(|&load| load > 0.5 * f64::from(machine.cpus)) {
            eprintln!("monomp: the load average is {load}; other work on this machine distorts the figures");
        }

        let sampler = Sampler { settings: &self.settings, timeout: self.timeout };
        let time = self.seconds.unwrap_or(Duration::from_secs(if self.sweep { 30 * sizes.len() as u64 } else { 45 }));
        let round_trips = rounds::run(&mut measurements, &runtimes, &sampler, self.rounds, time)?;
        let monomp_failed = measurements.iter().any(|measurement| measurement.series[0].1.is_err());
        let results = Results::new(machine, self.rounds, &self.settings, runtimes, &round_trips, measurements);

        let draw = if self.sweep { sweep_chart::render } else { chart::render };
        // Each is tried even if another fails: the measurements took long to make.
        let outcomes = [
            terminal::print(std::io::stdout(), &table::render(&results)?),
            json.map_or(Ok(()), |file| file.save_json(&results)),
            svg.map_or(Ok(()), |file| file.save(|out| Ok(out.write_all(draw(&results)?.as_bytes())?))),
        ];
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(ExitCode::from(u8::from(monomp_failed)))
    }

    fn sizes(&self, cpus: u32) -> Vec<u32> {
        let usual = if self.sweep { sweep_sizes } else { default_sizes };
        let mut sizes = if self.threads.is_empty() { usual(cpus) } else { self.threads.clone() };
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    fn measurements(&self, sizes: &[u32], runtimes: &[runtimes::Runtime]) -> Vec<Measurement> {
        let is_wanted = |case: &&Case| match self.cases.is_empty() {
            true => !self.sweep || case.follows_size(),
            false => self.cases.contains(case),
        };
        let mut measurements = Vec::new();
        for &abi in AbiName::value_variants().iter().filter(|&&abi| self.abi.is_none_or(|only| only == abi)) {
            for &case in
                Case::value_variants().iter().filter(is_wanted).filter(|case| abi.has_tasks() || !case.has_tasks())
            {
                measurements.extend(
                    case.teams(sizes).into_iter().map(|threads| Measurement::new(abi, case, threads, runtimes)),
                );
            }
        }
        measurements
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn default_sizes_span_the_machine() {
        let distinct = |cpus| Vec::from_iter(std::collections::BTreeSet::from_iter(super::default_sizes(cpus)));
        assert_eq!(distinct(1), [1]);
        assert_eq!(distinct(2), [2]);
        assert_eq!(distinct(6), [2, 4, 6]);
        assert_eq!(distinct(16), [2, 4, 8, 16]);
        assert_eq!(distinct(128), [2, 8, 32, 128]);
        assert_eq!([1, 4, 24].map(super::sweep_sizes), [vec![1], vec![1, 2, 4], vec![1, 2, 4, 8, 16, 24]]);
    }
}
