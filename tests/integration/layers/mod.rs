//! Imports go one way: down a crate's table of layers, and never in a cycle among sibling modules.
//!
//! A module and its own descendants may use each other. Tests are not read, and nor is a macro that is called with
//! no path.

mod modules;
mod rules;

use crate::common;
use std::fs;
use std::path::{Path, PathBuf};

/// Each row of a table is a layer. A top-level module may use only the rows below its own.
const PROGRAM: &[&str] = &[
    "adopt bench doctor install libdir manual profile run top",
    "launch",
    "runtime",
    "binary",
    "files",
    "terminal names",
    "system",
];

const LIBRARY: &[&str] = &[
    "abi lang",
    "process",
    "ompt",
    "profile device",
    "region",
    "construct",
    "lock memory threadprivate",
    "team",
    "task workshare",
    "affinity balance icv",
    "config python",
    "sync places schedule",
    "settings events dialect report",
    "sys",
    "hash",
];

/// `cyclic` names the modules whose children are exempt from the rule against cycles.
#[track_caller]
fn assert_layered(root: &str, layers: &[&str], cyclic: &[&str]) {
    let faults = rules::faults(&common::root().join(root), layers, cyclic);
    assert!(faults.is_empty(), "in the crate at {root}:\n{}", faults.join("\n"));
}

#[test]
fn the_programs_imports_go_one_way() {
    assert_layered("src/bin/monomp/main.rs", PROGRAM, &[]);
}

/// A thread, its frames and its team point at each other, and so do a task, its node and its queues.
#[test]
fn the_librarys_imports_go_one_way() {
    assert_layered("src/lib.rs", LIBRARY, &["task", "team"]);
}

/// Each file below a directory, by its path from there, with its text.
fn sources(directory: &Path) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    let below = |entry: fs::DirEntry| match fs::read_to_string(entry.path()) {
        Ok(text) => vec![(entry.file_name().into(), text)],
        Err(_) => sources(&entry.path())
            .into_iter()
            .map(|(file, text)| (Path::new(&entry.file_name()).join(file), text))
            .collect(),
    };
    entries.filter(|entry| entry.path().extension().is_none_or(|kind| kind == "rs")).flat_map(below).collect()
}

#[test]
fn only_sys_knows_the_system_and_the_abis_reach_into_no_thread() {
    let library = modules::Crate::read(&common::root().join("src/lib.rs"));
    let outside_sys = library.modules.iter().filter(|(module, _)| module.first().is_none_or(|top| top != "sys"));
    for (module, contents) in outside_sys {
        assert!(contents.paths.iter().all(|path| path[0] != "libc"), "{} uses libc", module.join("::"));
    }
    for (file, text) in sources(&common::root().join("src")) {
        let is_in = |directories: &[&str]| directories.iter().any(|name| file.iter().any(|part| part == *name));
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        assert!(is_in(&["sys", "bin", "audit", "tests"]) || !has(&["\"/proc/", "\"/sys/"]), "{file:?}");
        assert!(is_in(&["bin"]) || !is_in(&["abi"]) || !has(&[".frame", ".tasks"]), "{file:?}");
    }
}

/// The faults of a crate that is written in one file.
fn faults_in(source: &str, layers: &[&str]) -> Vec<String> {
    rules::faults(&common::scratch().write("lib.rs", source), layers, &[])
}

#[test]
fn an_import_that_does_not_go_down_is_found_however_it_is_spelt() {
    for import in [
        "use crate::high::Item;",
        "use super::{low, high::{self as other}};",
        "use crate::high::*;",
        "use crate::Exported;",
        "fn call() -> usize { size_of::<crate::high::Item>() }",
        "macro_rules! call { () => { $crate::high::Item }; }",
        "mod inner { use super::super::high; }",
    ] {
        let source = format!("pub use high::Item as Exported; mod high {{ struct Item; }} mod low {{ {import} }}");
        assert_eq!(faults_in(&source, &["low", "high"]), [""; 0], "{import}");
        for layers in [&["high", "low"][..], &["high low"]] {
            let faults = faults_in(&source, layers);
            assert!(faults.len() == 1 && faults[0].starts_with("`low` uses `high`"), "{import}: {faults:?}");
        }
    }
}

#[test]
fn comments_strings_and_tests_import_nothing() {
    let source = r#"
        mod high {}
        mod low {
            /// crate::high
            const TEXT: &str = "crate::high"; // crate::high
            #[cfg(test)] use crate::high;
            #[cfg(test)] mod tests { use crate::high; }
        }"#;
    assert_eq!(faults_in(source, &["high", "low"]), [""; 0]);
}

#[test]
fn a_cycle_is_found_across_files_and_through_a_parents_reexports() {
    let scratch = common::scratch();
    let root = scratch.write("lib.rs", "mod top;");
    scratch.write("top.rs", "mod a; #[path = \"elsewhere.rs\"] mod b; mod c; pub use a::*; pub use c::C;");
    scratch.write("top/a/mod.rs", "mod deep; pub struct A;");
    scratch.write("top/a/deep.rs", "use crate::top::b;");
    scratch.write("elsewhere.rs", "use super::C;");
    scratch.write("top/c.rs", "pub struct C;");
    assert_eq!(rules::faults(&root, &["top"], &[]), [""; 0]);
    assert_eq!(rules::faults(&root, &["top"], &["top"]), ["`top` is listed as cyclic, but has no cycle"]);

    scratch.write("top/c.rs", "pub struct C(super::A);");
    let faults = rules::faults(&root, &["top"], &[]);
    assert!(faults.len() == 1 && faults[0].starts_with("a cycle in `top`: a -> b -> c -> a\n"), "{faults:?}");
    assert_eq!(rules::faults(&root, &["top"], &["top"]), [""; 0]);
}

#[test]
fn the_table_must_name_exactly_the_top_level_modules() {
    let faults = faults_in("mod listed {} mod new {}", &["listed gone"]);
    assert_eq!(faults, ["`gone` is in the table, but is no module", "`new` is missing from the table"]);
}
