//! monomp.exe, under Wine. scripts/test-windows builds it, prepares Wine, and runs these tests.

mod adopt;
mod commands;

use crate::common::{self, Outcome, Run, Scratch};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

const COMPILER: &str = "x86_64-w64-mingw32-gcc";
const LIBRARY: &str = "libgomp-monomp-0.dll";
const LIBGOMP: &str = "libgomp-1.dll";
/// What the program prints. Only monomp reads the variable that lowers the team's size.
const ON_MONOMP: &str = "team of 2";
const ON_A_PEER: &str = "team of 3";

fn wine(program: impl AsRef<OsStr>) -> Command {
    let mut command = common::command("wine");
    command.arg(program).envs([("OMP_NUM_THREADS", "3"), ("MONOMP_MAX_THREADS", "2")]);
    command
}

/// `monomp.exe VERB PATH...`, with the paths as Windows spells them.
fn monomp(verb: &str, paths: &[&Path]) -> Command {
    let mut command = wine(env::var_os("MONOMP_TEST_WINDOWS_PROGRAM").expect("scripts/test-windows sets this"));
    command.args(verb.split(' ')).args(paths.iter().map(|path| windows_path(path)));
    command
}

fn windows_path(path: &Path) -> String {
    format!("Z:{}", path.display()).replace('/', r"\")
}

/// Copies MinGW's runtime into `folder`, with the DLLs that it needs.
fn bundle_libgomp(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for name in [LIBGOMP, "libgcc_s_seh-1.dll", "libwinpthread-1.dll"] {
        let found = common::command(COMPILER).arg(format!("-print-file-name={name}")).run().success();
        fs::copy(found.stdout.trim(), folder.join(name)).unwrap();
    }
}

/// Builds the program at `path` below `root`. It asks for MinGW's runtime.
fn build(root: &Scratch, path: &str, flags: &[&str]) -> PathBuf {
    let (source, output) = (common::root().join("tests/integration/windows/program.c"), root.write(path, ""));
    common::command(COMPILER)
        .args(["-O1", "-g", "-fopenmp"])
        .arg(source)
        .args(flags)
        .arg("-o")
        .arg(&output)
        .run()
        .success();
    output
}

#[track_caller]
fn assert_says(outcome: &Outcome, words: &str) {
    assert!(outcome.stdout.contains(words) || outcome.stderr.contains(words), "expected {words:?}\n{outcome}");
}

/// Starts the program, and waits until it has run its region. It ends when its input is closed.
fn start(command: &mut Command) -> Child {
    let mut child = command.arg("wait").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().starts_with("team of"));
    child
}
