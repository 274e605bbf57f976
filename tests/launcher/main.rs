//! `monomp run` and `monomp libdir`.

mod cache;
#[path = "../common/mod.rs"]
mod common;
#[path = "../loading/probe.rs"]
mod probe;
mod process;
mod takeover;

use std::ffi::OsStr;
use std::process::Command;

fn launch(program: impl AsRef<OsStr>) -> Command {
    let mut command = common::monomp();
    command.args(["run", "--"]).arg(program);
    command
}

/// Runs `script` in a shell that has the program as `$0`.
fn shell(script: &str) -> Command {
    let mut command = common::command("sh");
    command.args(["-c", script]).arg(common::monomp_path());
    command
}
