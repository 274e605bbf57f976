//! `monomp doctor`.

mod devices;
mod findings;
mod hook;
mod machine;
#[cfg_attr(unix, path = "process.rs")]
#[cfg_attr(windows, path = "../windows/doctor/process.rs")]
mod process;
mod python;
mod report;
mod survey;
#[cfg_attr(unix, path = "watch.rs")]
#[cfg_attr(windows, path = "../windows/doctor/watch.rs")]
mod watch;

use crate::binary::scan;
use crate::terminal::{self, error_chain, shown};
use anyhow::{Context, Result};
use process::Process;
use report::Report;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use survey::{Subject, Survey};

/// Find the OpenMP runtimes that files, directories or a process use, and say what will go wrong
///
/// Files are read and never run. The exit status is 0 for at most one runtime, 1 for more than one, and 2 for an
/// error. With nothing to examine, it shows the CPUs and settings alone.
#[derive(clap::Args)]
pub struct Doctor {
    /// Executables, shared libraries, and directories such as a virtualenv or a conda environment
    paths: Vec<PathBuf>,
    /// Examine a running process
    #[arg(long, value_name = "N", conflicts_with = "command", value_parser = clap::value_parser!(u32).range(1..))]
    pid: Option<u32>,
    /// Print the report as JSON; a command's own output goes to standard error
    #[arg(long)]
    json: bool,
    /// List every library that was found for a file, process or command
    #[arg(long)]
    libraries: bool,
    /// A command to run, watching what it and its children load
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Doctor {
    pub fn execute(self) -> Result<ExitCode> {
        let mut survey = Survey::new();
        let mut subjects = Vec::new();
        for path in &self.paths {
            match survey.add_path(path) {
                Ok(subject) => subjects.push(subject),
                Err(reason) => survey.errors.push(scan::Skipped { path: path.clone(), reason }),
            }
        }
        let process = self.pid.map(Process::open).transpose()?;
        if let Some(process) = &process {
            process.add_to(&mut survey)?;
            subjects.push(Subject::Command(process.arguments()));
        }
        let mut ending = None;
        if !self.command.is_empty() {
            ending = Some(watch::run(&self.command, self.json, &mut survey)?);
            subjects.push(Subject::Command(self.command.clone()));
        }
        let survey = survey.finish();
        for skipped in survey.skipped.iter().chain(&survey.errors) {
            eprintln!("monomp: skipped {}: {}", shown(&skipped.path), shown(format!("{:#}", skipped.reason)));
        }

        let machine = machine::describe(process.as_ref())
            .inspect_err(|error| eprintln!("monomp: cannot show the CPUs and settings: {}", error_chain(error)))
            .ok();
        let report = Report::new(&survey, &subjects, machine, ending)?;
        let output = if self.json { terminal::json(&report)? } else { report.text(self.libraries) };
        match std::io::stdout().write_all(output.as_bytes()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
            outcome => outcome.context("cannot write to standard output")?,
        }
        Ok(ExitCode::from(if survey.errors.is_empty() { u8::from(survey.has_conflict()) } else { 2 }))
    }
}
