//! Builds probe.c in the shapes that real programs have, and reads what it prints.

use crate::common::names::PEER_STEMS;
use crate::common::{self, Compiler, Outcome, Run};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

pub const SOURCE: &str = "tests/integration/probe.c";
pub const HASHED_NAME: &str = "libgomp-a34b3233.so.1.0.0";

/// A program with no OpenMP of its own.
pub fn host() -> PathBuf {
    Compiler::Gcc.build(SOURCE.as_ref(), &["-DPROGRAM", "-ldl"])
}

pub fn program(compiler: Compiler) -> PathBuf {
    compiler.build(SOURCE.as_ref(), &["-DPROGRAM", "-fopenmp", "-ldl"])
}

pub fn library(compiler: Compiler) -> PathBuf {
    compiler.build(SOURCE.as_ref(), &["-fopenmp", "-shared", "-fPIC"])
}

/// A program with libgomp linked into it, and no symbols. `linkage` is `-static` or `-pie`.
pub fn program_with_runtime_inside(linkage: &str) -> PathBuf {
    let flags = ["-DPROGRAM", linkage, "-s", "-Wl,-Bstatic", "-lgomp", "-Wl,--as-needed", "-fopenmp"];
    let back_to_shared = (linkage != "-static").then_some("-Wl,-Bdynamic");
    Compiler::Gcc.build(SOURCE.as_ref(), &flags.into_iter().chain(back_to_shared).collect::<Vec<_>>())
}

/// The name under which the compiler's output asks for its runtime, and the real file that it gets.
pub fn peer(compiler: Compiler) -> (String, PathBuf) {
    let is_runtime = |(name, _): &(String, PathBuf)| common::names::PEER_NAMES.contains(&name.as_str());
    let (name, path) = ldd(common::command("ldd").arg(library(compiler))).into_iter().find(is_runtime).unwrap();
    (name, path.canonicalize().unwrap())
}

/// Builds the program with `-fopenmp` after `flags`.
pub fn link(compiler: Compiler, flags: &[String], output: &Path) {
    let flags = flags.iter().map(String::as_str).chain(["-DPROGRAM", "-fopenmp", "-ldl"]);
    compiler.build_to(SOURCE.as_ref(), &flags.collect::<Vec<_>>(), output);
}

/// Checks that this is the only runtime among a file's DT_NEEDED entries.
#[track_caller]
pub fn assert_asks_for(file: &Path, runtime: &str) {
    let needed = common::command("patchelf").arg("--print-needed").arg(file).run().success().stdout;
    assert_eq!(needed.lines().filter(|name| name.contains("omp")).collect::<Vec<_>>(), [runtime]);
}

/// Each library that an `ldd` command finds.
pub fn ldd(command: &mut std::process::Command) -> Vec<(String, PathBuf)> {
    let listing = command.run().success().stdout;
    let found = listing.lines().filter_map(|line| {
        let entry = line.trim().rsplit_once(" (0x")?.0;
        let (name, path) = entry.split_once(" => ").unwrap_or((entry, entry));
        (!path.starts_with("linux-vdso")).then(|| (name.to_owned(), path.into()))
    });
    found.collect()
}

pub fn copy(source: impl AsRef<Path>, target: PathBuf) -> PathBuf {
    fs::create_dir_all(target.parent().unwrap()).unwrap();
    // Not `fs::copy`: another test's fork could keep the file open for writing, and it could not be run.
    common::command("cp").arg(source.as_ref()).arg(&target).run().success();
    target
}

/// One change at a time, since some versions of patchelf spoil a file when given several.
pub fn patch(file: &Path, change: &[impl AsRef<OsStr>]) {
    common::command("patchelf").args(change).arg(file).run().success();
}

/// Lays out `package` in `root` as auditwheel does: a library that finds a renamed libgomp through DT_RPATH.
pub fn wheel(root: &Path, package: &str, runtime_name: &str) -> PathBuf {
    let (name, file) = peer(Compiler::Gcc);
    patch(&copy(file, root.join(format!("{package}.libs/{runtime_name}"))), &["--set-soname", runtime_name]);
    let library = copy(library(Compiler::Gcc), root.join(package).join("extension.so"));
    patch(&library, &["--replace-needed", &name, runtime_name]);
    patch(&library, &["--force-rpath", "--set-rpath", &format!("$ORIGIN/../{package}.libs")]);
    library
}

pub fn lines<'a>(outcome: &'a Outcome, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    outcome.stdout.lines().filter_map(move |line| line.strip_prefix(prefix))
}

/// The file names of the mapped runtimes.
pub fn runtimes(outcome: &Outcome) -> Vec<&str> {
    let names = lines(outcome, "mapped ").filter_map(|path| path.rsplit('/').next());
    names.filter(|name| PEER_STEMS.iter().any(|stem| name.starts_with(stem))).collect()
}

/// Checks that there were so many regions, and that the same worker ran in all.
#[track_caller]
pub fn assert_one_pool(outcome: &Outcome, regions: usize) {
    let workers: Vec<_> = lines(outcome, "worker ").collect();
    assert!(outcome.status.success() && workers.len() == regions, "{outcome}");
    assert!(workers.iter().all(|&worker| worker != "0" && worker == workers[0]), "{outcome}");
}

#[track_caller]
pub fn assert_on_monomp_alone(outcome: &Outcome, regions: usize) {
    assert_one_pool(outcome, regions);
    assert_eq!(runtimes(outcome), ["libgomp-monomp.so.0"], "{outcome}");
    assert_eq!(outcome.stderr, "");
}
