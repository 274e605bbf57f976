//! `monomp top`.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../../../balance/cpu_set.rs"]
mod cpu_set;
mod jobs;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../../../balance/record.rs"]
mod record;

use crate::terminal::{abridged, columns, json, plural, print};
use anyhow::Result;
use jobs::{Job, Sample};
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

/// Long enough for the kernel's accounts, which are in hundredths of a second.
const FIRST_INTERVAL: Duration = Duration::from_millis(250);
const INTERVAL: Duration = Duration::from_secs(1);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Show your jobs that run under --balance, and their shares of the CPUs
///
/// In a terminal the table is renewed each second, until Ctrl-C. Otherwise it is printed once.
#[derive(clap::Args)]
pub struct Top {
    /// Print the jobs once, as JSON
    #[arg(long)]
    json: bool,
    /// Print the table once, even in a terminal
    #[arg(long, conflicts_with = "json")]
    once: bool,
}

#[derive(serde::Serialize)]
struct Report {
    jobs: Vec<Job>,
}

impl Top {
    pub fn execute(self) -> Result<ExitCode> {
        let (mut before, mut interval) = (Sample::take()?, FIRST_INTERVAL);
        loop {
            std::thread::sleep(std::mem::replace(&mut interval, INTERVAL));
            let now = Sample::take()?;
            let jobs = now.jobs_since(&before);
            if self.json || self.once || !io::stdout().is_terminal() {
                print(io::stdout(), &if self.json { json(&Report { jobs })? } else { table(&jobs) })?;
                return Ok(ExitCode::SUCCESS);
            }
            print(io::stdout(), &(CLEAR_SCREEN.to_owned() + &fitted(&table(&jobs), console::Term::stdout().size())))?;
            before = now;
        }
    }
}

fn table(jobs: &[Job]) -> String {
    if jobs.is_empty() {
        return "No job of yours is being balanced. `monomp run --balance -- COMMAND` starts one.\n".into();
    }
    let mut lines =
        vec![["PID", "BUSY CALLERS", "SHARE", "CPU USED", "CPUS ALLOWED", "COMMAND"].map(String::from).into()];
    for job in jobs {
        let figures = [job.pid, job.busy_callers, job.share].map(|figure| figure.to_string());
        lines.push([&figures[..], &[format!("{:.2}", job.cpu_used), ranges(&job.cpus), job.shown_command()]].concat());
    }
    columns(lines, 0..4)
}

/// Such as `0-3,8`.
fn ranges(cpus: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    cpus.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

/// As much of the table as a terminal has room for.
fn fitted(table: &str, (rows, width): (u16, u16)) -> String {
    let (all, room) = (table.lines().count(), usize::from(rows).saturating_sub(2).max(2));
    let mut text: String =
        table.lines().take(room).map(|line| abridged(line, usize::from(width).saturating_sub(4)) + "\n").collect();
    if all > room {
        text += &format!("and {}\n", plural((all - room) as u64, "more job"));
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn cpus_are_shown_as_ranges() {
        assert_eq!(super::ranges(&[0, 1, 2, 5, 7, 8]), "0-2,5,7-8");
    }

    #[test]
    fn a_small_terminal_gets_the_first_jobs() {
        assert_eq!(super::fitted("heading\n123456789\nb\nc\n", (4, 12)), "heading\n12345678...\nand 2 more jobs\n");
    }
}
