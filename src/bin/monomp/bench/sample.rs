//! Takes one sample in child processes, which may crash or hang.

use super::protocol::{Job, NEVER, PREFIX};
use crate::system;
use anyhow::{Context, Result};
use serde::Serialize;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Variables that would tune a runtime, or put another in its place.
const CLEARED: [&str; 6] = ["OMP_", "GOMP_", "KMP_", "MONOMP_", "LD_PRELOAD", "LD_AUDIT"];

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// No amount of work within reach made the team faster than one thread.
    Never,
    Hung,
    Crashed,
    /// The runtime did not load, lacked an entry point, gave a wrong result or ended the process.
    Failed,
    /// Not tried, after the runtime had hung on other cases.
    Skipped,
}

#[derive(Clone)]
pub struct Failure {
    pub status: Status,
    pub detail: String,
}

/// Nanoseconds, infinite for `Status::Never`.
pub type Sample = Result<f64, Failure>;

pub struct Sampler<'a> {
    pub settings: &'a [(String, String)],
    /// How long past its allowed time a child may take.
    pub timeout: Duration,
}

impl Sampler<'_> {
    /// An error means that no worker could be started. A runtime's failure is part of the sample.
    pub fn take(&self, runtime: &Path, job: Job) -> Result<Sample> {
        let mut workers = (0..job.case.copies()).map(|_| self.start(runtime, job)).collect::<Result<Vec<_>>>()?;
        let deadline = Instant::now() + job.allowed + self.timeout;
        let mut converse = || {
            workers.iter_mut().try_for_each(|worker| worker.next_message(deadline).map(drop))?;
            workers.iter_mut().for_each(Worker::release);
            let total: f64 = workers.iter_mut().map(|worker| worker.figure(deadline)).sum::<Sample>()?;
            workers.iter_mut().for_each(|worker| worker.child.stdin = None);
            workers.iter_mut().try_for_each(|worker| worker.finish(deadline))?;
            Ok(total / workers.len() as f64)
        };
        Ok(converse())
    }

    fn start(&self, runtime: &Path, job: Job) -> Result<Worker> {
        let errors = tempfile::tempfile().context("cannot create a temporary file")?;
        let mut command = Command::new(std::env::current_exe().context("cannot find the monomp program")?);
        command.args(["bench", "--worker", &serde_json::to_string(&job)?, "--"]).arg(runtime);
        for (name, _) in std::env::vars_os() {
            if CLEARED.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                command.env_remove(name);
            }
        }
        command.envs(self.settings.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let child = system::spawn_disposable(&mut command).context("cannot start a process to measure in")?;
        Ok(Worker { child, errors, unread: Vec::new(), timeout: self.timeout })
    }
}

struct Worker {
    child: Child,
    errors: File,
    unread: Vec<u8>,
    timeout: Duration,
}

impl Worker {
    fn release(&mut self) {
        // A worker that has died is found out by the next read.
        _ = self.child.stdin.as_mut().map(|input| input.write_all(b"\n"));
    }

    fn figure(&mut self, deadline: Instant) -> Sample {
        match self.next_message(deadline)?.as_str() {
            NEVER => Ok(f64::INFINITY),
            text => text.parse().map_err(|_| Failure { status: Status::Failed, detail: format!("it said {text:?}") }),
        }
    }

    fn next_message(&mut self, deadline: Instant) -> Result<String, Failure> {
        loop {
            while let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                if let Some(message) = String::from_utf8_lossy(&line).strip_prefix(PREFIX) {
                    return Ok(message.trim_end().to_owned());
                }
            }
            if !self.read_more(deadline)? {
                self.finish(deadline)?;
                return Err(Failure { status: Status::Failed, detail: "it ended the process early".into() });
            }
        }
    }

    /// Reads more of the worker's output. Returns false at its end.
    fn read_more(&mut self, deadline: Instant) -> Result<bool, Failure> {
        let output = self.child.stdout.as_mut().expect("the output is piped");
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if system::is_readable(output, left) {
                let mut block = [0; 512];
                let length = output.read(&mut block).unwrap_or(0);
                self.unread.extend_from_slice(&block[..length]);
                return Ok(length > 0);
            }
        }
        Err(self.hung())
    }

    fn hung(&self) -> Failure {
        Failure { status: Status::Hung, detail: format!("no answer in {} s", self.timeout.as_secs_f64()) }
    }

    /// Waits for a clean exit.
    fn finish(&mut self, deadline: Instant) -> Result<(), Failure> {
        while self.read_more(deadline)? {}
        let exit = loop {
            match self.child.try_wait() {
                Ok(Some(exit)) => break exit,
                Ok(None) if Instant::now() < deadline => std::thread::sleep(Duration::from_micros(100)),
                _ => return Err(self.hung()),
            }
        };
        if exit.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        _ = self.errors.rewind().and_then(|()| self.errors.read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        let cause = said.lines().find(|line| !line.is_empty()).map(|line| line.trim_start_matches("monomp: "));
        Err(Failure {
            status: if system::has_crashed(exit) { Status::Crashed } else { Status::Failed },
            detail: cause.map_or(exit.to_string(), |cause| format!("{cause} ({exit})")),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        if self.child.wait().is_ok_and(|exit| !exit.success()) {
            system::clear_up_after(&self.child);
        }
    }
}
