//! `monomp run`.

use crate::runtime::Unpacked;
use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

/// Run a command, and its children, on monomp alone
#[derive(clap::Args)]
pub struct Run {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        Err(command(&self.command)?.exec().into())
    }
}

/// A command that runs `argv` on monomp.
pub fn command(argv: &[impl AsRef<OsStr>]) -> Result<Command> {
    let (program, arguments) = argv.split_first().context("no command was given")?;
    let unpacked = Unpacked::get_without_spaces()?;
    let mut command = Command::new(program);
    command.args(arguments).env("LD_AUDIT", unpacked.audit_library()).env("LD_PRELOAD", unpacked.library());
    Ok(command)
}

/// The major and minor version of this machine's C library.
pub fn glibc_version() -> (u32, u32) {
    // SAFETY: the function returns a constant C string.
    let version = unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy();
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}
