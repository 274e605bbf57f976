//! The jobs in the directory that the library's `balance::registry` keeps.

use super::record::{LARGEST_FILE, Record, parse_file_name};
use crate::system::{self, OsStrExt};
use crate::terminal::{command_line, shown, unicode};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

#[derive(serde::Serialize)]
pub struct Job {
    pub pid: u32,
    command: Vec<String>,
    #[serde(skip)]
    arguments: Vec<OsString>,
    pub cpus: Vec<usize>,
    /// The threads that its busy callers may use between them. An idle job holds none.
    pub share: u32,
    pub busy_callers: u32,
    /// In CPUs.
    pub cpu_used: f64,
}

impl Job {
    pub fn shown_command(&self) -> String {
        command_line(&self.arguments)
    }
}

/// The records of the jobs that are running, each with the time and the job's CPU time.
pub struct Sample(BTreeMap<u32, (Record, u64, u64)>);

impl Sample {
    pub fn take() -> Result<Self> {
        let (directory, mut jobs) = (directory(), BTreeMap::new());
        let cannot_read = || format!("cannot read {}", shown(&directory));
        let status = match fs::symlink_metadata(&directory) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self(jobs)),
            status => status.with_context(cannot_read)?,
        };
        if !system::is_private_directory(&status) {
            bail!("{} is not a private directory of yours, so no job uses it", shown(&directory));
        }
        let namespace = system::id_namespace();
        for entry in fs::read_dir(&directory).with_context(cannot_read)? {
            let entry = entry.with_context(cannot_read)?;
            if let Some((theirs, process, false)) = entry.file_name().to_str().and_then(parse_file_name)
                && theirs == namespace
                && entry.metadata().is_ok_and(|status| status.is_file() && status.len() <= LARGEST_FILE as u64)
            {
                jobs.extend(read_job(&entry.path(), process).map(|job| (process, job)));
            }
        }
        Ok(Self(jobs))
    }

    pub fn jobs_since(&self, earlier: &Self) -> Vec<Job> {
        let job = |(&pid, (record, now, used)): (&u32, &(Record, u64, u64))| {
            let rate =
                |(_, then, before): &(Record, u64, u64)| used.saturating_sub(*before) as f64 / (now - then) as f64;
            let arguments = system::arguments_of(pid);
            Job {
                pid,
                command: arguments.iter().map(unicode).collect(),
                arguments,
                cpus: record.cpus().iter().collect(),
                share: record.granted(),
                busy_callers: record.busy().count() as u32,
                cpu_used: earlier.0.get(&pid).map_or(0.0, |before| (100.0 * rate(before)).round() / 100.0),
            }
        };
        self.0.iter().map(job).collect()
    }
}

/// Like the library, this does without spaces and quotes around the setting.
fn directory() -> PathBuf {
    let setting = std::env::var_os("MONOMP_BALANCE_DIR").unwrap_or_default();
    let name = match setting.as_bytes().trim_ascii() {
        [b'"', name @ .., b'"'] | [b'\'', name @ .., b'\''] => name.trim_ascii(),
        name => name,
    };
    if name.is_empty() { system::jobs_directory() } else { OsStr::from_bytes(name).into() }
}

/// `None` for a job that has ended or is stopped.
fn read_job(path: &Path, process: u32) -> Option<(Record, u64, u64)> {
    let record = Record::parse(&fs::read_to_string(path).ok()?)?;
    let (used, now) = (system::cpu_time_of(process)?, system::now()?);
    record.is_current(now).then_some((record, now, used))
}
