//! `monomp run` and `monomp libdir`.

mod bystanders;
mod cache;
mod children;
mod process;
mod startup;
mod takeover;

use crate::common::{self, Compiler, Outcome, Run};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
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

const HEADERS: &str = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <fcntl.h>\n#include <spawn.h>\n\
    #include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <sys/prctl.h>\n#include <sys/wait.h>\n\
    #include <unistd.h>\n";

/// Builds C source with gcc, or with the compiler given. `flags` are split at spaces.
fn build_with(compiler: Compiler, source: &str, flags: &str) -> PathBuf {
    let scratch = common::scratch();
    let flags: Vec<&str> = flags.split_whitespace().chain(["-ldl"]).collect();
    compiler.build(&scratch.write("source.c", format!("{HEADERS}{source}")), &flags)
}

fn build(source: &str, flags: &str) -> PathBuf {
    build_with(Compiler::Gcc, source, flags)
}

fn build_library(source: &str, flags: &str) -> String {
    build(source, &format!("-shared -fPIC {flags}")).display().to_string()
}

/// Runs a script, which has `files` from `$1` on, without the launcher and then under it. Both runs must succeed, with
/// nothing on stderr.
#[track_caller]
fn both_ways(launcher_flags: &str, script: &str, files: &[&Path]) -> [Outcome; 2] {
    let mut launched = common::monomp();
    launched.arg("run").args(launcher_flags.split_whitespace()).arg("sh");
    [common::command("sh"), launched].map(|mut shell| {
        let outcome = shell.args(["-c", script, "sh"]).args(files).run().success();
        assert_eq!(outcome.stderr, "", "{outcome}");
        outcome
    })
}

/// Like `both_ways`, and both runs must print the same.
#[track_caller]
fn same_both_ways(script: &str, files: &[&Path]) {
    let [direct, launched] = both_ways("", script, files);
    assert_eq!(direct.stdout, launched.stdout, "{launched}");
}
