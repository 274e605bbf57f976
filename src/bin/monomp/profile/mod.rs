//! `monomp profile`: runs a command while the library records, then names, adds up and judges what it recorded.

mod advice;
mod callers;
mod constructs;
mod directives;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "../../../profile/format.rs"]
mod format;
mod groups;
mod mpi;
mod named;
mod page;
mod pool;
mod recording;
mod regions;
mod report;
mod sources;
#[cfg_attr(unix, path = "supervise.rs")]
#[cfg_attr(windows, path = "../windows/profile/supervise.rs")]
mod supervise;
mod symbols;
mod table;
mod threads;
mod totals;
mod trace;
mod view;

use crate::files::Output;
use crate::system;
use crate::terminal::{self, error_chain, shown};
use anyhow::{Context, Result, ensure};
use named::NamedRecording;
use recording::Recording;
use report::Report;
use sources::Sources;
use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

/// Run a command on monomp, and report where the time in its parallel regions went
///
/// The report goes to stderr when the command ends, and the exit status is the command's. With --read, the report
/// goes to stdout. Started by mpiexec, each rank saves files of its own, such as report.rank3.json for report.json.
#[derive(clap::Args)]
pub struct Profile {
    /// Save the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save the report as a web page that needs no other file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Save a timeline of regions, tasks and waits, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Show only the N longest rows of each table; the JSON keeps them all
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Give each process its own tables, even workers or ranks that run the same regions
    #[arg(long)]
    no_merge: bool,
    /// Report on what MONOMP_PROFILE or MONOMP_TRACE recorded: files, or directories of them
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "command")]
    read: Vec<PathBuf>,
    /// A JSON object with the text of Python code that is in no file, by name; `monomp.profile` passes a notebook's
    #[arg(long, value_name = "FILE", hide = true)]
    sources: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required_unless_present = "read", trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// For `--json`, `--html` and `--trace`.
type Outputs = [Option<Output>; 3];

impl Profile {
    pub fn execute(self) -> Result<ExitCode> {
        let rank = mpi::rank(|name| std::env::var(name).ok()).filter(|_| self.read.is_empty());
        let own = |path: &PathBuf| rank.map_or(path.clone(), |rank| mpi::own_file(path, rank));
        let paths = [&self.json, &self.html, &self.trace].map(|path| path.as_ref().map(own));
        let outputs = Output::reserve_all(paths.each_ref().map(Option::as_deref))?;
        if let Some(rank) = rank {
            paths.iter().flatten().for_each(|path| terminal::warn(&format!("rank {rank} saves to {}", shown(path))));
        }
        if self.read.is_empty() { self.run(outputs) } else { self.read(outputs) }
    }

    fn run(&self, outputs: Outputs) -> Result<ExitCode> {
        let directory = tempfile::Builder::new().prefix("monomp-profile-").tempdir();
        let directory = directory.context("cannot create a temporary directory to record in; set TMPDIR")?;
        let variable = if self.trace.is_some() { "MONOMP_TRACE" } else { "MONOMP_PROFILE" };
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
        let code = system::exit_code(status);
        match self.present(recordings, io::stderr(), outputs) {
            // The command's own failure matters more than ours.
            Err(error) if code != 0 => eprintln!("monomp: {}", error_chain(&error)),
            outcome => outcome?,
        }
        Ok(ExitCode::from(code as u8))
    }

    fn read(&self, outputs: Outputs) -> Result<ExitCode> {
        let files = recording::find(&self.read)?;
        ensure!(!files.is_empty(), "there is no recording in {}", shown(&self.read[0]));
        for output in [&self.json, &self.html, &self.trace].into_iter().flatten() {
            ensure!(!recording::is_recording(output)?, "{} is a recording, which would be lost", shown(output));
        }
        let recordings = read_each(&files);
        let status = ExitCode::from(if recordings.len() == files.len() { 0 } else { 2 });
        if !recordings.is_empty() {
            let has_timeline = recordings.iter().any(|recording| recording.process().timeline.get() != 0);
            ensure!(
                has_timeline || self.trace.is_none(),
                "--trace needs a recording from MONOMP_TRACE, not MONOMP_PROFILE"
            );
            self.present(recordings, io::stdout(), outputs)?;
        }
        Ok(status)
    }

    fn present(&self, recordings: Vec<Recording>, stream: impl Write, [json, html, trace]: Outputs) -> Result<()> {
        let sources = self.sources.as_deref().map(Sources::starting_with).transpose()?.unwrap_or_default();
        let named = NamedRecording::all(recordings);
        let report = Report::new(&named, &sources);
        let options = view::Options { top: self.top.map(NonZeroUsize::get), merge: !self.no_merge };
        let sections = view::sections(&report, &named, &sources, options);
        // Each is tried even if another fails: the run may have been long.
        let outcomes = [
            terminal::print(stream, &table::render(&sections)),
            json.map_or(Ok(()), |file| file.save_json(&report)),
            html.map_or(Ok(()), |file| file.save(|out| Ok(page::write(out, &sections)?))),
            trace.map_or(Ok(()), |file| file.save(|out| trace::write(out, &named, report.dropped_events))),
        ];
        outcomes.into_iter().collect()
    }
}

/// A file that cannot be read gets one line, and does not spoil the others.
fn read_each(files: &[PathBuf]) -> Vec<Recording> {
    let complain = |error| eprintln!("monomp: {}", shown(format!("{error:#}")));
    files.iter().filter_map(|file| Recording::read(file).map_err(complain).ok()).collect()
}
