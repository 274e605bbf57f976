//! The library's symbols: what it exports under which versions, and what it needs.
//!
//! After adding an export, run this with `MONOMP_TEST_UPDATE=1`. That adds it to `released.txt`, from which nothing
//! may ever be removed, and writes docs/symbols.md again.

mod library;
mod page;

use crate::common::{self, Run};
use library::{Library, Versions};
use std::time::Duration;
use std::{env, fs};

/// A shadowed libomp or libatomic would bind to these, and a tool would think that it had been attached.
const PRIVATE_PREFIXES: [&str; 5] = ["__kmp_", "___kmp_", "__atomic_", "GOMP_PLUGIN_", "ompt_"];
const PUBLIC_PREFIXES: [&str; 11] = [
    "omp_",
    "ompc_",
    "ompx_",
    "GOMP_",
    "__kmpc_",
    "kmp_",
    "kmpc_",
    "acc_",
    "GOACC_",
    "monomp_",
    "_You_must_link_with_",
];

fn built_with(profile: &str) -> Library {
    let directory = common::lasting_dir("exports");
    let mut cargo = common::command(env!("CARGO"));
    cargo.args(["build", "--offline", "--lib", "--no-default-features", "--profile", profile, "--target-dir"]);
    cargo.arg(&directory).current_dir(common::root()).run_within(Duration::from_secs(900)).success();
    Library::read(&directory.join(if profile == "dev" { "debug" } else { profile }).join("libgomp_monomp.so"))
}

fn embedded() -> Library {
    Library::read(&common::library())
}

/// `name@version` for each pair that is in `wanted` but not in `found`.
fn lacking(found: &Versions, wanted: &Versions) -> Vec<String> {
    let pairs = wanted.iter().flat_map(|(name, versions)| versions.iter().map(move |version| (name, version)));
    let absent = pairs.filter(|&(name, version)| found.get(name).is_none_or(|versions| !versions.contains(version)));
    absent.map(|(name, version)| format!("{name}@{version}")).collect()
}

fn released() -> Versions {
    let list = fs::read_to_string(common::root().join("tests/integration/exports/released.txt")).unwrap();
    let lines = list.lines().map(|line| line.split(' ').map(String::from));
    lines.map(|mut words| (words.next().unwrap(), words.collect())).collect()
}

fn check(library: &Library) {
    let none = Vec::<String>::new();
    assert_eq!(lacking(&library.exports, &released()), none, "released symbols are gone");
    assert_eq!(lacking(&library.exports, &library.declared()), none, "the table lists symbols that are not exported");
    // Copies of the library find each other through that variable.
    assert_eq!(lacking(&library.declared(), &library.exports), ["monomp_first_copy@VERSION"], "not in the table");
    for (name, versions) in &library.exports {
        if name == "__tgt_register_lib" {
            // It is libomptarget's, and only calls that were linked against that may reach ours.
            assert!(versions.iter().eq(["VERS1.0"]) && library.default_versions[name].is_empty());
            continue;
        }
        assert!(versions.contains("VERSION"), "{name} does not answer to VERSION");
        assert_eq!(library.default_versions[name].len(), 1, "{name} needs one default version");
        let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        assert!(starts_with_any(&PUBLIC_PREFIXES) && !starts_with_any(&PRIVATE_PREFIXES), "{name} is private");
    }
    assert_eq!(library.nodes, env!("MONOMP_VERSION_NODES").split_whitespace().map(String::from).collect());

    // Before glibc 2.34, threads and dlopen were in files of their own.
    let is_libc =
        |file: &String| ["libc.so", "ld-linux", "libpthread.so", "libdl.so"].iter().any(|part| file.starts_with(part));
    assert!(library.needed.iter().all(is_libc), "it needs {:?}", library.needed);
    for (name, is_versioned) in &library.imports {
        assert!(is_versioned, "{name} is imported, but libc does not define it");
    }
}

#[test]
fn the_embedded_library_exports_its_table() {
    check(&embedded());
}

#[test]
fn an_unoptimised_build_exports_its_table() {
    check(&built_with("dev"));
}

#[test]
fn a_build_with_link_time_optimisation_exports_its_table() {
    check(&built_with("runtime"));
}

#[test]
fn every_export_is_on_the_released_list() {
    let mut all = released();
    for (name, versions) in embedded().exports {
        all.entry(name).or_default().extend(versions);
    }
    let line = |(name, versions)| [vec![name], Vec::from_iter(versions)].concat().join(" ") + "\n";
    common::keep_current("tests/integration/exports/released.txt", &all.into_iter().map(line).collect::<String>());
}

#[test]
fn the_page_of_symbols_is_current() {
    common::keep_current("docs/symbols.md", &page::render(&embedded()));
}

/// A program that was linked against a peer names that peer's version nodes, and does not load if one is missing.
#[test]
fn the_compilers_own_runtimes_have_no_other_version_nodes() {
    let ours = embedded().nodes;
    for (compiler, file) in common::Compiler::C.into_iter().zip(["libgomp.so.1", "libomp.so.5"]) {
        let path = compiler.command().arg(format!("-print-file-name={file}")).run().success().stdout;
        let path = std::path::Path::new(path.trim_end());
        // Only Debian's clang calls its runtime that.
        if compiler.is_gnu() || path.exists() {
            let theirs = Library::read(path).nodes;
            assert!(!theirs.is_empty() && theirs.is_subset(&ours), "{file} has {:?}", theirs.difference(&ours));
        }
    }
}
