//! Device code on monomp: LLVM's on libomptarget's emulated devices, and GCC's on the real libgomp with a mock plug-in.
//! Neither compiler offloads from another kind of machine.
#![cfg(target_arch = "x86_64")]

mod gnu;
mod llvm;

use crate::common::{self, Outcome, Run};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The cases of openmp.c that need devices.
const CASES: [&str; 7] = ["host_team", "numbers", "data", "memory", "dependences", "overlap", "forked"];

fn source(name: &str) -> PathBuf {
    Path::new("tests/integration/offload").join(name)
}

/// The program on monomp, with a directory of plug-ins.
fn with_plugins(program: &Path, plugins: &Path) -> Command {
    let mut command = common::command(program);
    command.env("LD_LIBRARY_PATH", std::env::join_paths([common::libdir(), plugins]).unwrap());
    command
}

fn launched(program: &Path, flags: &[&str], plugins: &Path) -> Command {
    let mut command = common::monomp();
    command.arg("run").args(flags).arg("--").arg(program).env("LD_LIBRARY_PATH", plugins);
    command
}

#[track_caller]
fn assert_silent(command: &mut Command) {
    let outcome = command.run().success();
    assert_eq!(outcome.stderr, "", "{outcome}");
}

#[track_caller]
fn assert_one_message(outcome: &Outcome, parts: &[&str]) {
    let is_as_wanted = outcome.stderr.lines().count() == 1 && parts.iter().all(|part| outcome.stderr.contains(part));
    assert!(is_as_wanted && outcome.stderr.starts_with("monomp: "), "{outcome}");
}

/// What `monomp doctor` says of the program's device code.
fn outlook(program: &Path, plugins: &Path) -> String {
    let outcome = common::monomp().args(["doctor", "--json"]).arg(program).env("LD_LIBRARY_PATH", plugins).run();
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    report["users"][0]["device_code"].to_string()
}
