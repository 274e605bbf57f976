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
