//! Builds every program in `c_tests/` with both vendors' compilers, and runs it on monomp.
//!
//! `NAME.c`, `NAME.cpp` and `NAME.f90` give tests called `NAME::gcc`, `NAME::clang++`, `NAME::gfortran` and so on.
//! Each is built with `-O2 -fopenmp` against the compiler's own `omp.h` and runtime, as a program that its user did
//! not build would be. Warnings from gcc 12 and clang 16 are errors. It runs in an empty directory. It passes when
//! it exits with 0, prints nothing on stderr, and has loaded monomp and no other runtime. Status 77 means that this
//! machine cannot set the test up. `c_tests/check.h` has the assertions.
//!
//! # Directives
//!
//! A directive is a line `//@ NAME: VALUE`, or `!@ NAME: VALUE` in Fortran. `//@ NAME(CONDITION): VALUE` counts only
//! where the condition holds. Values are split at spaces; quotes group, and `\r`, `\n` and `\t` work inside `"…"`.
//!
//! | Building | |
//! |---|---|
//! | `flags: FLAG…` | More flags, for every part. Paths start at the top of the checkout: `-isystem include` gives our `omp.h`. |
//! | `link: monomp` | Link against monomp, for routines that the compiler's own runtime lacks. |
//! | `plugin: MAKER FLAG…` | Build this file again as a shared object, and pass its path as the next argument. |
//! | `library: MAKER FLAG…` | The same, but link the program against it. |
//! | `host: plain` | Build the program itself without OpenMP. |
//!
//! A MAKER is `same` (this compiler), `other` (the other vendor's) or `plain` (this compiler, without OpenMP).
//!
//! | Running | |
//! |---|---|
//! | `env: NAME=VALUE…` | Starts a variant: one more run. It may be empty. |
//! | `args: WORD…` | Arguments, after the plug-ins' paths. |
//! | `status: N` | The exit status, or minus a signal's number. |
//! | `stderr: TEXT`, `stdout: TEXT` | The stream holds this text, which is not split. `stderr` allows other text too. |
//! | `stderr-lines: N` | stderr has exactly N lines. |
//! | `timeout: SECONDS` | In place of 120. |
//! | `only: CONDITION`, `skip: CONDITION` | Where it runs. |
//!
//! Before the first `env` these apply to every variant; after it, to the latest one.
//!
//! A CONDITION holds when any of its words does: `gcc` (with g++ and gfortran), `clang`, `icx`, `flang`, `llvm` (the
//! last three), a bound such as `gcc<13` or `clang>=17`, `x86_64`, `aarch64`, `linux`, `windows`, `musl`, `valgrind`, `qemu`, and `peer` (the
//! library under test is not monomp).
//!
//! # Variables
//!
//! | Variable | |
//! |---|---|
//! | `MONOMP_TEST_LIBRARY` | A library file to test, such as `target/debug/libgomp_monomp.so`. |
//! | `MONOMP_TEST_LIBDIR` | A directory that holds a runtime under the peers' names. If it holds no monomp, stderr and what was loaded go unchecked; an empty one tests each compiler's own runtime. |
//! | `MONOMP_TEST_GCC`, `_GXX`, `_GFORTRAN`, `_CLANG`, `_CLANGXX` | Another compiler, with any flags. icx goes in `_CLANG`. |
//! | `CC`, `CXX` | Where those are unset, the compiler to use for its own family. |
//! | `CFLAGS`, `CXXFLAGS` | More flags, for both vendors' compilers. |
//! | `MONOMP_TEST_FLANG` | Also build the Fortran programs with this. |
//! | `MONOMP_TEST_ONLY` | A CONDITION that picks the compilers to test. |
//! | `MONOMP_TEST_LINK=monomp` | Link every program against monomp. |
//! | `MONOMP_TEST_RUNNER` | A command to put before each program, such as valgrind or qemu. Time limits grow tenfold, and the program sees `CHECK_SLOW`. |
//!
//! If the compilers build for Windows, as scripts/test-windows has them do, the programs run under Wine.

#[path = "../common/mod.rs"]
mod common;
mod directives;
mod program;
mod setup;
mod windows;

use common::Compiler;
use libtest_mimic::{Arguments, Trial};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn main() -> ExitCode {
    let entries = std::fs::read_dir(common::root().join("c_tests")).expect("cannot list c_tests");
    let mut sources: Vec<PathBuf> = entries.map(|entry| entry.expect("cannot list c_tests").path()).collect();
    sources.sort();
    let trials = sources.iter().flat_map(|source| compilers_for(source).into_iter().map(|with| trial(source, with)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn compilers_for(source: &Path) -> Vec<Compiler> {
    let mut compilers = match source.extension().and_then(|extension| extension.to_str()) {
        Some("c") => Compiler::C.to_vec(),
        Some("cpp") => Compiler::CXX.to_vec(),
        Some("f90" | "F90") if Compiler::Flang.chosen().is_some() => vec![Compiler::Gfortran, Compiler::Flang],
        Some("f90" | "F90") => vec![Compiler::Gfortran],
        _ => Vec::new(),
    };
    if let Ok(condition) = std::env::var("MONOMP_TEST_ONLY") {
        compilers.retain(|&compiler| setup::holds(&condition, compiler).expect("MONOMP_TEST_ONLY is wrong"));
    }
    compilers
}

fn trial(source: &Path, compiler: Compiler) -> Trial {
    let name = format!("{}::{}", source.file_stem().expect("a source has a name").display(), compiler.name());
    let source = source.to_owned();
    Trial::ignorable_test(name, move || program::test(&source, compiler))
}
