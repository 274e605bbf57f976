//! `monomp profile`: runs a command while the library records, then names, adds up and judges what it recorded.

mod advice;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../../../profile/format.rs"]
mod format;
mod pool;
mod recording;
mod report;
#[cfg_attr(unix, path = "supervise.rs")]
#[cfg_attr(windows, path = "../windows/profile/supervise.rs")]
mod supervise;
mod symbols;
mod table;
mod totals;
mod trace;

use crate::files::Output;
use crate::terminal::{self, error_chain, shown};
use anyhow::{Context, Result, ensure};
use recording::Recording;
use report::{NamedRecording, Report};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// Run a command on monomp, and report where the time in its parallel regions went
///
/// The report goes to stderr when the command ends, and the exit status is the command's. With --read, the report
/// goes to stdout.
#[derive(clap::Args)]
pub struct Profile {
    /// Save the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save a timeline of regions, tasks and waits, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Report on what MONOMP_PROFILE or MONOMP_TRACE recorded: files, or directories of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "command")]
    read: Vec<PathBuf>,
    /// The program and its arguments
    #[arg(required_unless_present = "read", trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Profile {
    pub fn execute(self) -> Result<ExitCode> {
        let (json, trace) = Output::reserve_pair(self.json.as_deref(), self.trace.as_deref())?;
        if self.read.is_empty() { self.run(json, trace) } else { self.read(json, trace) }
    }

    fn run(&self, json: Option<Output>, trace: Option<Output>) -> Result<ExitCode> {
        let directory = tempfile::Builder::new().prefix("monomp-profile-").tempdir();
        let directory = directory.context("cannot create a temporary directory to record in; set TMPDIR")?;
        let variable = if trace.is_some() { "MONOMP_TRACE" } else { "MONOMP_PROFILE" };
        let mut command = crate::launch::command(&self.command)?;
        command.env_remove("MONOMP_TRACE").env(variable, std::path::absolute(directory.path())?);
        let status = match supervise::run(&mut command) {
            Ok(status) => status,
            Err(error) => {
                eprintln!("monomp: cannot run {}: {error}", shown(&self.command[0]));
                return Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }));
            }
        };
        let recordings = read_each(&recording::find(&[directory.path().into()])?);
        drop(directory);
        let code = crate::system::exit_code(status);
        match present(recordings, io::stderr(), json, trace) {
            // The command's own failure matters more than ours.
            Err(error) if code != 0 => eprintln!("monomp: {}", error_chain(&error)),
            outcome => outcome?,
        }
        Ok(ExitCode::from(code as u8))
    }

    fn read(&self, json: Option<Output>, trace: Option<Output>) -> Result<ExitCode> {
        let files = recording::find(&self.read)?;
        ensure!(!files.is_empty(), "there is no recording in {}", shown(&self.read[0]));
        for output in [&self.json, &self.trace].into_iter().flatten() {
            ensure!(!recording::is_recording(output)?, "{} is a recording, which would be lost", shown(output));
        }
        let recordings = read_each(&files);
        let status = ExitCode::from(if recordings.len() == files.len() { 0 } else { 2 });
        if !recordings.is_empty() {
            let has_timeline = recordings.iter().any(|recording| recording.process().timeline.get() != 0);
            ensure!(has_timeline || trace.is_none(), "--trace needs a recording from MONOMP_TRACE, not MONOMP_PROFILE");
            present(recordings, io::stdout(), json, trace)?;
        }
        Ok(status)
    }
}

/// A file that cannot be read gets one line, and does not spoil the others.
fn read_each(files: &[PathBuf]) -> Vec<Recording> {
    let complain = |error| eprintln!("monomp: {}", shown(format!("{error:#}")));
    files.iter().filter_map(|file| Recording::read(file).map_err(complain).ok()).collect()
}

fn present(recordings: Vec<Recording>, stream: impl Write, json: Option<Output>, trace: Option<Output>) -> Result<()> {
    let named = NamedRecording::all(recordings);
    let report = Report::new(&named);
    // Each is tried even if another fails: the run may have been long.
    let outcomes = [
        terminal::print(stream, &table::render(&report)?),
        json.map_or(Ok(()), |file| file.save_json(&report)),
        trace.map_or(Ok(()), |file| file.save(|out| trace::write(out, &named, report.dropped_events))),
    ];
    outcomes.into_iter().collect()
}
