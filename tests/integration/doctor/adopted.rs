//! Runtimes that are installed after `monomp adopt`. Each verdict is held against a real Python.

use super::{Report, doctor, while_waiting};
use crate::common::{self, Compiler, Run};
use crate::trees::{self, HASHED_NAME};
use std::fs;
use std::path::{Path, PathBuf};

const NEW_NAME: &str = "libgomp-ffee0011.so.1.0.0";
/// Runs the package's region, prints the runtime that served it and the process's mappings, and waits for its input.
const SCRIPT: &str = "import ctypes, sys, sysconfig\n\
    probe = ctypes.CDLL(sysconfig.get_path('platlib') + '/hashed/probe.so').probe\n\
    probe.restype = ctypes.c_char_p\n\
    print(probe().decode(), open('/proc/self/maps').read(), 'waiting', sep='\\n', flush=True)\n\
    sys.stdin.read()";

/// Adopts a new virtualenv, and then installs one of its packages again with this runtime. Returns site-packages.
fn upgraded(root: &Path, runtime_name: &str) -> PathBuf {
    let site = trees::virtualenv(root);
    adopt(root);
    for directory in ["hashed", "hashed.libs"] {
        fs::remove_dir_all(site.join(directory)).unwrap();
    }
    trees::wheel(&site, "hashed", runtime_name);
    site
}

fn adopt(root: &Path) {
    common::monomp().arg("adopt").arg(root).run().success();
}

/// Checks that monomp serves the package, and returns whether the package's own runtime is mapped too.
fn python_maps_the_bundled_runtime(root: &Path) -> bool {
    let outcome = common::command(root.join("bin/python")).args(["-c", SCRIPT]).run().success();
    assert!(outcome.stdout.lines().next().unwrap().contains("/.monomp/"), "{outcome}");
    outcome.stdout.contains("/hashed.libs/")
}

#[track_caller]
fn assert_only_cure_is_to_adopt(report: &Report, root: &Path) {
    assert_eq!(report.0["cures"], serde_json::json!([format!("monomp adopt {}", root.display())]));
}

#[test]
fn a_runtime_under_a_name_that_the_hook_takes_is_not_counted() {
    let root = common::scratch();
    let site = upgraded(&root, HASHED_NAME);
    trees::copy(&trees::runtime_of(Compiler::Clang).1, &root.join("lib/libiomp5.so"));
    assert!(!python_maps_the_bundled_runtime(&root));
    for (directory, count) in [(&*root, 2), (&site, 1)] {
        let report = Report::of(&mut doctor([directory]), 0);
        assert_eq!((report.vendors(), report.problems()), (vec!["monomp"], vec!["hidden_runtime"; count]));
        assert_only_cure_is_to_adopt(&report, &root);
    }
    adopt(&root);
    assert_eq!(Report::of(&mut doctor([&*root]), 0).problems(), [""; 0]);
}

#[test]
fn a_runtime_under_a_new_name_is_loaded_but_starts_no_pool() {
    let root = common::scratch();
    let site = upgraded(&root, NEW_NAME);
    assert!(python_maps_the_bundled_runtime(&root));
    let python = root.join("bin/python");
    let live = |id: &str| Report::of(&mut doctor(["--pid", id]), 1);
    for report in [
        Report::of(&mut doctor([&*root]), 1),
        Report::of(&mut doctor([site.join("hashed/probe.so")]), 1),
        Report::of(doctor(["--"]).arg(&python).args(["-c", SCRIPT]), 1),
        while_waiting(common::command(&python).args(["-c", SCRIPT]), live),
    ] {
        assert_eq!((report.vendors(), report.problems()), (vec!["GNU", "monomp"], vec!["idle_runtime"]));
        assert_only_cure_is_to_adopt(&report, &root);
    }
    adopt(&root);
    assert_eq!(Report::of(&mut doctor([&*root]), 0).problems(), [""; 0]);
}

#[test]
fn a_program_that_runs_no_hook_does_get_the_new_runtime() {
    for name in [HASHED_NAME, NEW_NAME] {
        let root = common::scratch();
        let program = upgraded(&root, name).join("hashed/tool");
        trees::program(Compiler::Gcc, &program, Some("$ORIGIN/../hashed.libs"));
        trees::patchelf(&["--replace-needed", "libgomp.so.1", name], &program);
        assert_eq!(Report::of(&mut doctor([&*root]), 1).problems(), ["fork_hang", "two_pools"]);
    }
}

#[test]
fn a_new_runtime_is_not_idle_if_it_serves_what_monomp_lacks() {
    let root = common::scratch();
    let user = upgraded(&root, NEW_NAME).join("hashed/newer.so");
    let source = root.write("newer.c", "void GOMP_novelty(void); void call(void) { GOMP_novelty(); }");
    Compiler::Gcc.build_to(&source, &["-shared", "-fPIC"], &user);
    trees::patchelf(&["--add-needed", NEW_NAME], &user);
    trees::patchelf(&["--set-rpath", "$ORIGIN/../hashed.libs"], &user);
    assert_eq!(Report::of(&mut doctor([&*root]), 1).problems(), ["fork_hang", "two_pools", "unsupported_import"]);
}

#[test]
fn the_hook_gives_way_to_a_runtime_that_python_already_has() {
    let root = common::scratch();
    let user = upgraded(&root, HASHED_NAME).join("hashed/probe.so");
    let report = Report::of(doctor([user]).env("LD_PRELOAD", "libgomp.so.1"), 1);
    assert_eq!((report.vendors(), report.problems()), (vec!["GNU"; 2], vec!["fork_hang", "two_pools"]));
}
