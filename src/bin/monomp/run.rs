//! `monomp run`.

use crate::binary::program::Program;
use crate::launch::{self, Method};
use crate::names::lists_libraries;
use crate::terminal::{shown, warn};
use anyhow::{Result, ensure};
use std::ffi::{CString, OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;
use std::ptr::null;

/// glibc's settings for never giving back the top of the heap, and for taking blocks of under 32 MB from it. Older
/// releases refuse a larger size. The user's own values stand, and so do those in GLIBC_TUNABLES.
const KEEP_HEAP: [(&str, &str); 2] =
    [("MALLOC_TRIM_THRESHOLD_", "1099511627776"), ("MALLOC_MMAP_THRESHOLD_", "33554432")];

/// Run a command, and its children, on monomp alone
///
/// Wherever the command asks for libgomp, libomp or libiomp5, under any name or path, it gets monomp. The command
/// takes this process's place, so its exit status is the result: 127 means that it was not found, and 126 that it
/// could not be run.
#[derive(clap::Args)]
pub struct Run {
    /// Use LD_PRELOAD alone, as is the default on musl and before glibc 2.35; a runtime may then be mapped and stay idle
    #[arg(long)]
    no_audit: bool,
    /// Use LD_AUDIT even before glibc 2.35, where it can slow calls between libraries
    #[arg(long, conflicts_with = "no_audit")]
    audit: bool,
    /// Put monomp's routines in every process's global scope, for plug-ins that were linked without a runtime
    #[arg(long)]
    preload: bool,
    /// Divide the CPUs with your other jobs that ask for it, and among busy threads; this sets MONOMP_BALANCE
    #[arg(long)]
    balance: bool,
    /// Have malloc keep freed memory, which saves page faults; each process then stays at its peak size
    #[arg(long)]
    keep_heap: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let is_on_musl = Method::WITHOUT_AUDIT == Method::Aliases;
        ensure!(!(is_on_musl && self.audit), "--audit needs glibc: musl's loader has no LD_AUDIT");
        if is_on_musl && self.keep_heap {
            warn("warning: --keep-heap has no effect on musl, whose malloc has no settings");
        }
        let can_audit = self.audit || !self.no_audit && Method::best() == Method::Audit;
        let method = match (can_audit, self.preload) {
            (true, false) => Method::Audit,
            (true, true) => Method::AuditAndPreload,
            (false, _) => Method::WITHOUT_AUDIT,
        };
        let name = &self.command[0];
        let program = Program::find(name);
        let only_lists = self.command.get(1).is_some_and(|first| lists_libraries(name.as_bytes(), first.as_bytes()));
        let mut variables = if only_lists { Vec::new() } else { launch::prepare(program.as_ref(), method)? };
        variables.extend(self.balance.then(|| ("MONOMP_BALANCE", "true".into())));
        let heap = KEEP_HEAP.iter().filter(|(variable, _)| self.keep_heap && std::env::var_os(variable).is_none());
        variables.extend(heap.map(|&(variable, value)| (variable, value.into())));
        for (variable, value) in variables {
            // SAFETY: this program has started no thread.
            unsafe { std::env::set_var(variable, value) };
        }
        let error = exec(program.as_ref(), &self.command);
        let (status, cause) = match error.kind() {
            ErrorKind::NotFound if program.is_some() => (127, "its interpreter was not found".into()),
            ErrorKind::NotFound => (127, "command not found".into()),
            _ if name.as_bytes().contains(&b'/') && std::path::Path::new(name).is_dir() => {
                (126, "is a directory".into())
            }
            _ => (126, error.to_string()),
        };
        warn(&format!("{}: {cause}", shown(name)));
        Ok(ExitCode::from(status))
    }
}

/// Replaces this process with the command. Returns only on failure.
fn exec(program: Option<&Program>, argv: &[OsString]) -> io::Error {
    let c_string = |text: &OsStr| CString::new(text.as_bytes()).expect("an argument holds no zero byte");
    let argv: Vec<_> = argv.iter().map(|word| c_string(word)).collect();
    let pointers: Vec<_> = argv.iter().map(|word| word.as_ptr()).chain([null()]).collect();
    // `execvp` gives the shell any file that the kernel refuses. A shell does that only for text.
    let binary = program.filter(|program| !program.is_text).map(|program| c_string(program.path.as_os_str()));
    launch::restore_all();
    // SAFETY: the strings outlive the call, and the list ends with a null pointer.
    unsafe {
        match &binary {
            Some(path) => libc::execv(path.as_ptr(), pointers.as_ptr()),
            None => libc::execvp(pointers[0], pointers.as_ptr()),
        }
    };
    io::Error::last_os_error()
}
