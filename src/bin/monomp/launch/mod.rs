//! Starts a program on monomp.

mod environment;
mod inherited;

pub use environment::Method;
pub use inherited::{restore_all, restore_signals};

use crate::binary::program::Program;
use crate::terminal::{shown, warn};
use anyhow::{Context, Result};
use std::ffi::{OsStr, OsString};
use std::process::Command;

/// A command that runs `argv` on monomp. If monomp cannot take effect on that program, this says so.
pub fn command(argv: &[impl AsRef<OsStr>]) -> Result<Command> {
    let (name, arguments) = argv.split_first().context("no command was given")?;
    let mut command = Command::new(name);
    command.args(arguments).envs(prepare(Program::find(name.as_ref()).as_ref(), Method::best())?);
    restore_signals(&mut command);
    Ok(command)
}

/// The variables to set for the program.
pub fn prepare(program: Option<&Program>, method: Method) -> Result<Vec<(&'static str, OsString)>> {
    if let Some(program) = program
        && let Some(obstacle) = program.obstacle()
    {
        warn(&format!("warning: {} {obstacle}", shown(&program.binary)));
        if obstacle.rejects_the_library() {
            return Ok(Vec::new());
        }
    }
    environment::variables(method, program)
}
