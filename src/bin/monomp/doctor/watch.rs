//! Runs a command and learns what it and its children load. src/audit/watch.rs writes the log.

use super::survey::{Source, Survey};
use crate::binary::loader::Closure;
use crate::binary::program::{Obstacle, Program};
use crate::binary::scan::Skipped;
use crate::launch::restore_signals;
use crate::names::{WATCH_FILE, WATCH_LOG_VARIABLE};
use crate::runtime::Unpacked;
use crate::terminal::shown;
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::time::Duration;

/// The list that the watcher goes in.
const VARIABLE: &str = if cfg!(target_env = "musl") { "LD_PRELOAD" } else { "LD_AUDIT" };
const READ_INTERVAL: Duration = Duration::from_millis(50);

pub fn run(argv: &[OsString], keep_stdout_clear: bool, survey: &mut Survey) -> Result<ExitStatus> {
    let watcher =
        if cfg!(target_env = "musl") { Unpacked::get_without_spaces() } else { Unpacked::get() }?.watch_library()?;
    // The directory that holds the watcher is known to be private and writable, unlike TMPDIR.
    let log = tempfile::NamedTempFile::new().or_else(|_| tempfile::NamedTempFile::new_in(watcher.with_file_name("")));
    let mut log = log.context("cannot create a file for the list of libraries")?;
    // The watcher goes first in the list, so that it sees each name before `monomp run` redirects it.
    let others = std::env::var_os(VARIABLE).filter(|list| !list.is_empty());
    let auditors = [watcher.into_os_string()].into_iter().chain(others).collect::<Vec<_>>().join(OsStr::new(":"));

    let mut command = Command::new(&argv[0]);
    command.args(&argv[1..]).env(VARIABLE, auditors).env(WATCH_LOG_VARIABLE, std::path::absolute(log.path())?);
    if keep_stdout_clear {
        command.stdout(std::io::stderr());
    }
    restore_signals(&mut command);
    let mut child = command.spawn().with_context(|| format!("cannot run {}", shown(&argv[0])))?;
    // Ctrl-C ends the command, and the report follows.
    // SAFETY: the disposition is SIG_IGN.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let (sender, ending) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));

    // Files are read while the command runs, because some programs unpack their libraries and then delete them.
    let mut processes = Processes::default();
    let mut unread = Vec::new();
    let status = loop {
        let status = ending.recv_timeout(READ_INTERVAL).ok();
        log.read_to_end(&mut unread).context("cannot read the list of libraries")?;
        let used = processes.add_records(&unread, survey);
        unread.drain(..used);
        if let Some(status) = status {
            break status?;
        }
    };
    for mut closure in processes.closures {
        closure.connect();
        survey.add_closure(&closure, Source::Process);
    }
    // The loader reports nothing of a static or privileged program, so that is read from its file.
    if let Some(program) = Program::find(&argv[0])
        && matches!(program.obstacle(), Some(Obstacle::Static | Obstacle::Privileged { applies: true, .. }))
        && let Err(reason) = survey.add_path(&program.binary)
    {
        survey.skipped.push(Skipped { path: program.binary, reason });
    }
    Ok(status)
}

#[derive(Default)]
struct Processes {
    closures: Vec<Closure>,
    /// The closure of the program that each process last started.
    by_process: HashMap<OsString, usize>,
    /// Each file's place in its closure, by the loader's name for it.
    by_path: HashMap<(usize, OsString), usize>,
}

impl Processes {
    /// Returns how many bytes the whole records took.
    fn add_records(&mut self, log: &[u8], survey: &mut Survey) -> usize {
        let fields = log.split_inclusive(|&byte| byte == 0).filter_map(|field| field.strip_suffix(b"\0"));
        let fields: Vec<_> = fields.map(OsStr::from_bytes).collect();
        let records = fields.as_chunks().0;
        records.iter().for_each(|&record| self.add(record, survey));
        records.as_flattened().iter().map(|field| field.len() + 1).sum()
    }

    fn add(&mut self, [process, directory, path, name, requester]: [&OsStr; 5], survey: &mut Survey) {
        if name.is_empty() {
            self.by_process.insert(process.into(), self.closures.len());
            self.closures.push(Closure::default());
        }
        // The kernel's own library has no file, and the watcher is no part of the program.
        let has_file = !path.as_bytes().starts_with(b"linux-vdso") && !Path::new(path).ends_with(WATCH_FILE);
        let Some(&number) = self.by_process.get(process).filter(|_| has_file) else { return };
        let closure = &mut self.closures[number];
        let file: PathBuf = Path::new(directory).join(path).components().collect();
        match survey.loader.inspect(&file) {
            Ok(Some(object)) => {
                let parent = self.by_path.get(&(number, requester.into())).copied();
                self.by_path.insert((number, path.into()), closure.add(file, object, parent, name));
            }
            Ok(None) => {}
            Err(reason) => survey.skipped.push(Skipped { path: file, reason }),
        }
    }
}
