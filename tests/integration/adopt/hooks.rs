//! How each release of Python is made to load monomp.

use super::{adopted_library, monomp};
use crate::common::{self, Compiler, Run};
use crate::trees::{self, snapshot};
use std::fs;
use std::path::Path;

/// What `site` does with a .start file since Python 3.15, for a Python of any age.
const RUN_START_FILE: &str = "import pkgutil, sys\n\
    sys.path.append(sys.argv[1])\n\
    for line in open(sys.argv[1] + '/00-monomp-adopt.start'):\n    \
        if not line.startswith('#'): pkgutil.resolve_name(line.strip())()\n\
    print(open('/proc/self/maps').read())";

fn hooks_in(site: &Path) -> [bool; 2] {
    ["pth", "start"].map(|kind| site.join(format!("00-monomp-adopt.{kind}")).exists())
}

#[test]
fn each_python_gets_the_kind_of_file_that_it_runs_without_a_warning() {
    let cases = [
        ("python3.9/site-packages", [true, false]),
        ("python3.14t/site-packages", [true, false]),
        ("pypy3.11/site-packages", [true, false]),
        ("python3.15/site-packages", [false, true]),
        ("python3.20t/site-packages", [false, true]),
        ("python3/dist-packages", [true, true]),
    ];
    let root = common::scratch();
    let sites = cases.map(|(site, _)| root.join("lib").join(site));
    sites.iter().for_each(|site| trees::library(Compiler::Gcc, &site.join("probe.so"), None));
    let before = snapshot(&root);
    monomp("adopt", &root).success();
    for (site, (_, wanted)) in sites.iter().zip(cases) {
        assert_eq!(hooks_in(site), wanted, "{site:?}");
        if wanted[1] {
            let mut python = common::command("python3");
            python.args(["-S", "-c", RUN_START_FILE]).arg(site).env_remove("PYTHONDONTWRITEBYTECODE");
            let outcome = python.run().success();
            assert!(outcome.stdout.contains(adopted_library(&root).to_str().unwrap()) && outcome.stderr.is_empty());
        }
    }
    assert!(!monomp("doctor", &root).success().stdout.contains("GNU libgomp"));
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn adopting_again_follows_an_upgrade_of_python() {
    let root = common::scratch();
    fs::create_dir_all(root.join("lib/python3.14/site-packages")).unwrap();
    monomp("adopt", &root).success();
    trees::shell("mv lib/python3.14 lib/python3.15", &root);
    monomp("adopt", &root).success();
    assert_eq!(hooks_in(&root.join("lib/python3.15/site-packages")), [false, true]);
}

#[test]
fn only_the_library_is_told_that_it_is_loaded_ahead() {
    let scratch = common::scratch();
    let root = scratch.join("root");
    trees::virtualenv(&root);
    monomp("adopt", &root).success();
    let source = "#include <stdio.h>\n#include <stdlib.h>\n\
        __attribute__((constructor)) static void tell(void) { dprintf(1, \"%s\\n\", getenv(\"_MONOMP_LOADED_AHEAD\")); }";
    let library = adopted_library(&root);
    fs::remove_file(&library).unwrap();
    Compiler::Gcc.build_to(&scratch.write("spy.c", source), &["-shared", "-fPIC"], &library);
    let script = "import os; os.system('echo ${_MONOMP_LOADED_AHEAD-unset}')";
    assert_eq!(common::command(root.join("bin/python")).args(["-c", script]).run().success().stdout, "1\nunset\n");
}

#[test]
fn the_hook_does_nothing_where_monomp_is_in_the_global_scope() {
    let root = common::scratch();
    trees::virtualenv(&root);
    monomp("adopt", &root).success();
    let mut python = common::command(root.join("bin/python"));
    python.args(["-c", "print(open('/proc/self/maps').read())"]).env("LD_PRELOAD", common::library());
    let outcome = python.run().success();
    assert!(!outcome.stdout.contains("/.monomp/") && outcome.stderr.is_empty(), "{outcome}");
}
