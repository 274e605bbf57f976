//! `monomp run`.

use crate::terminal::{shown, warn};
use crate::{launch, system};
use anyhow::Result;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;

/// Run a command, and its children, on monomp
///
/// A program gets monomp wherever it would take an OpenMP runtime from System32 or PATH, and Python gets it in place of
/// the runtimes that wheels bundle too. A runtime in a program's own folder comes first, and needs `monomp adopt`. The
/// exit status is the command's: 127 means that it was not found, and 126 that it could not be run.
#[derive(clap::Args)]
pub struct Run {
    /// Divide the CPUs with your other jobs that ask for it, and among busy threads; this sets MONOMP_BALANCE
    #[arg(long)]
    balance: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let mut command = launch::command(&self.command)?;
        command.envs(self.balance.then_some(("MONOMP_BALANCE", "true")));
        system::outlive_interrupts();
        let (status, cause) = match system::spawn_tied(&mut command) {
            // A status has 32 bits here, and an `ExitCode` only 8.
            Ok(mut child) => std::process::exit(system::exit_code(child.wait()?)),
            Err(error) if error.kind() == ErrorKind::NotFound => (127, "command not found".into()),
            Err(error) => (126, error.to_string()),
        };
        warn(&format!("{}: {cause}", shown(&self.command[0])));
        Ok(ExitCode::from(status))
    }
}
