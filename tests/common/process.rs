//! Running commands in a clean environment and under a time limit.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fmt, thread};

/// Long enough for a loaded machine: it only has to tell a hang from slowness.
pub const TIME_LIMIT: Duration = Duration::from_secs(120);

const INHERITED_NEVER: [&str; 8] =
    ["OMP_", "GOMP_", "KMP_", "LIBOMP_", "MONOMP_", "MKL_", "OPENBLAS_NUM_THREADS", "LD_"];

/// A command that inherits no OpenMP or loader setting, and has no input.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        if INHERITED_NEVER.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
    }
    command.env("XDG_CACHE_HOME", super::cache_dir()).stdin(Stdio::null());
    command
}

/// How a command ended, and what it printed.
pub struct Outcome {
    pub status: ExitStatus,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Outcome {
    /// Panics, showing the output, unless the command exited with 0.
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits_with(0)
    }

    /// Panics, showing the output, unless the command exited with `code`.
    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert!(self.status.code() == Some(code), "expected exit status {code}\n{self}");
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.command)?;
        if self.timed_out {
            writeln!(out, "was still running at its time limit")?;
        } else {
            writeln!(out, "ended with {}", self.status)?;
        }
        [("stdout", &self.stdout), ("stderr", &self.stderr)]
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .try_for_each(|(stream, text)| writeln!(out, "--- {stream}\n{}", text.trim_end()))
    }
}

pub trait Run {
    /// Makes the loader find monomp under the peers' names, through `LD_LIBRARY_PATH`.
    fn on_monomp(&mut self) -> &mut Self;

    /// Runs the command in a process group of its own, and kills what is left of the group at its end or at `limit`.
    fn run_within(&mut self, limit: Duration) -> Outcome;

    /// Like `run_within`, with `TIME_LIMIT`. Panics if the limit is reached.
    #[track_caller]
    fn run(&mut self) -> Outcome {
        let outcome = self.run_within(TIME_LIMIT);
        assert!(!outcome.timed_out, "{outcome}");
        outcome
    }
}

impl Run for Command {
    fn on_monomp(&mut self) -> &mut Self {
        self.env("LD_LIBRARY_PATH", super::libdir())
    }

    fn run_within(&mut self, limit: Duration) -> Outcome {
        let command = describe(self);
        // Files, not pipes: a stray grandchild cannot keep a file open against us.
        let [mut stdout, mut stderr] = [(); 2].map(|()| tempfile::tempfile().expect("cannot create a file for output"));
        let share = |file: &File| file.try_clone().expect("cannot share a file for output");
        self.stdout(share(&stdout)).stderr(share(&stderr)).process_group(0);
        // Ctrl-C does not reach another group, so a command that hangs would outlive an interrupted test.
        let end_with_this_thread = || {
            // SAFETY: this request takes a signal's number and touches no memory.
            unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
            Ok(())
        };
        // SAFETY: the closure makes one system call, which is safe between fork and exec.
        unsafe { self.pre_exec(end_with_this_thread) };
        let mut child = spawn(self).unwrap_or_else(|error| panic!("cannot run {command}: {error}"));

        let id = child.id();
        let (ended, end) = mpsc::channel();
        let watcher = thread::spawn(move || {
            wait_without_reaping(id);
            ended.send(())
        });
        let timed_out = end.recv_timeout(limit).is_err();
        // SAFETY: `kill` has no preconditions. The child is not reaped yet, so the group's id is still its own.
        unsafe { libc::kill(-id.cast_signed(), libc::SIGKILL) };
        watcher.join().expect("the watcher does not panic").expect("the receiver is alive");
        let status = child.wait().expect("cannot reap the command");
        Outcome { status, timed_out, stdout: read_back(&mut stdout), stderr: read_back(&mut stderr), command }
    }
}

/// A program that one thread has just written stays busy while another thread's child is between fork and exec.
fn spawn(command: &mut Command) -> std::io::Result<std::process::Child> {
    for _ in 0..100 {
        match command.spawn() {
            Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => {
                thread::sleep(Duration::from_millis(20));
            }
            result => return result,
        }
    }
    command.spawn()
}

fn wait_without_reaping(id: u32) {
    let mut info = std::mem::MaybeUninit::uninit();
    // SAFETY: `info` has room for what `waitid` writes.
    while unsafe { libc::waitid(libc::P_PID, id, info.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) } != 0 {
        let error = std::io::Error::last_os_error();
        assert_eq!(error.kind(), std::io::ErrorKind::Interrupted, "cannot wait for the command: {error}");
    }
}

/// The command as one could type it.
fn describe(command: &Command) -> String {
    let settings = command
        .get_envs()
        .filter(|(name, _)| !["XDG_CACHE_HOME", "LD_DEBUG", "LD_DEBUG_OUTPUT"].iter().any(|noise| name == noise))
        .filter_map(|(name, value)| Some(format!("{}={:?}", name.display(), value?)));
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.display().to_string());
    settings.chain(words).collect::<Vec<_>>().join(" ")
}

fn read_back(file: &mut File) -> String {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("cannot read the command's output");
    String::from_utf8_lossy(&bytes).into_owned()
}
