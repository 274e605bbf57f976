//! doctor finds the libraries that ld.so finds.

use super::{Report, doctor};
use crate::common::{self, Compiler};
use crate::probe;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[track_caller]
fn assert_agrees_with_ldd(file: &Path, library_path: &str, directory: &Path) {
    let mut ldd = common::command("ldd");
    let listed = probe::ldd(ldd.arg(file).env("LD_LIBRARY_PATH", library_path).current_dir(directory));
    let real = |path: PathBuf| directory.join(path).canonicalize().unwrap();
    let expected: BTreeSet<_> = listed.into_iter().map(|(_, path)| path).chain([file.into()]).map(real).collect();
    let report = Report::of(doctor([file]).env("LD_LIBRARY_PATH", library_path).current_dir(directory), 0);
    let found: BTreeSet<_> = report.column("libraries", "path").into_iter().map(PathBuf::from).map(real).collect();
    assert_eq!(found, expected, "{file:?} with LD_LIBRARY_PATH={library_path}");
}

#[test]
fn agrees_on_the_systems_programs() {
    for file in [Compiler::Clang.path(), common::which("sh").unwrap(), probe::program(Compiler::Clang)] {
        assert_agrees_with_ldd(&file.canonicalize().unwrap(), "", Path::new("/"));
    }
}

#[test]
fn agrees_on_every_mix_of_search_paths() {
    let scratch = common::scratch();
    let plain = Compiler::Gcc.build(probe::SOURCE.as_ref(), &["-shared", "-fPIC"]);
    for directory in ["outer", "inner", "variable", "tuned", "tuned/glibc-hwcaps/x86-64-v2", "."] {
        probe::copy(&plain, scratch.join(directory).join("libleaf.so"));
    }
    let sound = std::fs::read(&plain).unwrap();
    scratch.write("narrow/libleaf.so", [&sound[..4], &[1], &sound[5..]].concat());

    let set_path = |file: &Path, kind: &str, path: &str| match kind {
        "rpath" => probe::patch(file, &["--force-rpath", "--set-rpath", path]),
        "runpath" => probe::patch(file, &["--set-rpath", path]),
        _ => {}
    };
    for outer in ["rpath", "runpath"] {
        for inner in ["none", "rpath", "runpath"] {
            let middle = probe::copy(&plain, scratch.join("outer/libmiddle.so"));
            probe::patch(&middle, &["--add-needed", "libleaf.so"]);
            set_path(&middle, inner, "${ORIGIN}/../narrow:$ORIGIN/../inner");
            let program = probe::copy(probe::host(), scratch.join("bin/program"));
            probe::patch(&program, &["--add-needed", "libmiddle.so"]);
            set_path(&program, outer, "$ORIGIN/../absent:$ORIGIN/../outer");
            for library_path in ["", "narrow;variable", "absent:", "$ORIGIN/../tuned"] {
                assert_agrees_with_ldd(&program, library_path, &scratch);
            }
        }
    }
}

#[test]
fn a_linked_program_takes_its_origin_from_the_real_file_and_missing_libraries_are_named() {
    let scratch = common::scratch();
    let program = probe::copy(probe::host(), scratch.join("real/program"));
    probe::copy(probe::library(Compiler::Clang), scratch.join("real/libsolver.so"));
    probe::patch(&program, &["--add-needed", "libsolver.so"]);
    probe::patch(&program, &["--add-needed", "libabsent.so"]);
    probe::patch(&program, &["--set-rpath", "$ORIGIN"]);
    std::os::unix::fs::symlink(program, scratch.join("link")).unwrap();
    let report = Report::of(&mut doctor([scratch.join("link")]), 0);
    assert_eq!((report.vendors(), report.problems()), (vec!["LLVM"], vec!["missing_library"]));
}
