//! The `monomp` program. Each command is a module, which may use `launch`, `runtime`, `binary`, `files`, `terminal`,
//! `names` and `system`, but no other command.
//!
//! All that is only for Windows lies in `windows/`. Each file there takes the place of the module with the same path.

extern crate alloc;

mod adopt;
mod bench;
mod binary;
mod doctor;
mod files;
mod install;
#[cfg_attr(unix, path = "launch/mod.rs")]
#[cfg_attr(windows, path = "windows/launch.rs")]
mod launch;
mod libdir;
mod manual;
#[allow(dead_code, reason = "the launcher's libraries use the rest")]
#[path = "../../audit/names.rs"]
mod names;
mod profile;
#[cfg_attr(unix, path = "run.rs")]
#[cfg_attr(windows, path = "windows/run.rs")]
mod run;
#[cfg_attr(unix, path = "runtime/mod.rs")]
#[cfg_attr(windows, path = "windows/runtime/mod.rs")]
mod runtime;
#[cfg_attr(unix, path = "system/mod.rs")]
#[cfg_attr(windows, path = "windows/system/mod.rs")]
mod system;
mod terminal;
mod top;

use clap::{CommandFactory, Parser};
use std::process::ExitCode;
use terminal::{error_chain, shown};

/// One OpenMP runtime for the whole process, in place of libgomp, libomp and libiomp5.
#[derive(Parser)]
#[command(name = "monomp", version)]
enum Cli {
    Run(run::Run),
    Libdir(libdir::Libdir),
    Doctor(doctor::Doctor),
    Adopt(adopt::Adopt),
    Restore(adopt::Restore),
    Profile(profile::Profile),
    Top(top::Top),
    Bench(bench::Bench),
    Install(install::Install),
    Uninstall(install::Uninstall),
    Completions(manual::Completions),
    Man(manual::Man),
}

fn parse() -> Cli {
    // clap repeats a bad argument as it is, so the complaint is made from escaped ones.
    let complaint = |error| Cli::try_parse_from(std::env::args_os().map(shown)).err().unwrap_or(error);
    Cli::try_parse().unwrap_or_else(|error| complaint(error).exit())
}

fn main() -> ExitCode {
    let outcome = match parse() {
        Cli::Run(command) => command.execute(),
        Cli::Libdir(command) => command.execute(),
        Cli::Doctor(command) => command.execute(),
        Cli::Adopt(command) => command.execute(),
        Cli::Restore(command) => command.execute(),
        Cli::Profile(command) => command.execute(),
        Cli::Top(command) => command.execute(),
        Cli::Bench(command) => command.execute(),
        Cli::Install(command) => command.execute(),
        Cli::Uninstall(command) => command.execute(),
        Cli::Completions(command) => command.execute(Cli::command()),
        Cli::Man(command) => command.execute(Cli::command()),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("monomp: {}", error_chain(&error));
        ExitCode::from(2)
    })
}
