//! The ways to put a program on the library without the launcher.

mod linking;

use crate::common::{self, Compiler, Run};
use crate::probe::{self, assert_on_monomp_alone, assert_one_pool};
use std::os::unix::fs::symlink;

#[test]
fn preloaded_into_existing_binaries() {
    for compiler in Compiler::C {
        let mut command = common::command(probe::program(compiler));
        let outcome = command.args(Compiler::C.map(probe::library)).env("LD_PRELOAD", common::library()).run();
        assert_one_pool(&outcome, 3);
        assert!(probe::runtimes(&outcome).contains(&"libgomp-monomp.so.0"), "{outcome}");
    }
}

#[test]
fn linked_with_a_search_directory() {
    let libdir = common::libdir().display();
    for compiler in Compiler::C {
        let scratch = common::scratch();
        let flags = ["-DPROGRAM", "-fopenmp", "-ldl", &format!("-L{libdir}"), &format!("-Wl,-rpath,{libdir}")];
        compiler.build_to(probe::SOURCE.as_ref(), &flags, &scratch.join("program"));
        assert_on_monomp_alone(&common::command(scratch.join("program")).run(), 1);
    }
}

#[test]
fn symlinked_in_place_of_bundled_runtimes() {
    let scratch = common::scratch();
    let extension = probe::wheel(&scratch, "trees", probe::HASHED_NAME);
    let bundled = scratch.join("trees.libs").join(probe::HASHED_NAME);
    std::fs::remove_file(&bundled).unwrap();
    symlink(common::library(), bundled).unwrap();

    let plugin = probe::copy(probe::library(Compiler::Clang), scratch.join("lib/plugin.so"));
    probe::patch(&plugin, &["--force-rpath", "--set-rpath", "$ORIGIN"]);
    symlink(common::library(), scratch.join("lib").join(probe::peer(Compiler::Clang).0)).unwrap();

    assert_on_monomp_alone(&common::command(probe::host()).args([extension, plugin]).run(), 2);
}

#[test]
fn every_name_gives_the_same_instance() {
    for first in common::names::PEER_NAMES {
        let mut command = common::command(probe::host());
        command.arg(first).args(common::names::PEER_NAMES).args(Compiler::C.map(probe::library));
        assert_on_monomp_alone(&command.on_monomp().run(), 2);
    }
}

#[test]
fn a_second_copy_of_the_file_gives_one_pool() {
    let scratch = common::scratch();
    let mut plugins = Compiler::C.map(|compiler| {
        let directory = scratch.join(compiler.name());
        probe::copy(common::library(), directory.join(probe::peer(compiler).0));
        let plugin = probe::copy(probe::library(compiler), directory.join("plugin.so"));
        probe::patch(&plugin, &["--force-rpath", "--set-rpath", "$ORIGIN"]);
        plugin
    });
    for _ in 0..2 {
        let outcome = common::command(probe::host()).args(&plugins).run();
        assert_eq!(probe::runtimes(&outcome).len(), 2, "{outcome}");
        assert_one_pool(&outcome, 2);
        plugins.reverse();
    }
}

#[test]
fn a_later_copy_forwards_each_name_with_all_its_arguments() {
    let first = Compiler::Gcc.build("tests/integration/loading/first_copy.c".as_ref(), &["-rdynamic", "-ldl"]);
    let outcome = common::command(first).arg(common::library()).arg("omp_get_wtick").run();
    assert!(outcome.stdout.trim().parse::<u32>().is_ok_and(|forwarded| forwarded > 1298), "{outcome}");
    assert!(outcome.stderr.contains("omp_get_wtick needs a newer monomp") && !outcome.status.success(), "{outcome}");
}

/// The real libgomp pins the main thread as it loads, which monomp undoes. A copy of monomp does not.
#[test]
fn a_copy_named_libgomp_is_not_taken_for_the_real_one() {
    let scratch = common::scratch();
    let copy = probe::copy(common::library(), scratch.join("libgomp.so.1"));
    let source = scratch.write(
        "pinned.c",
        "#define _GNU_SOURCE
         #include <dlfcn.h>
         #include <omp.h>
         #include <sched.h>
         int main(int argc, char **argv) {
             cpu_set_t mask;
             sched_getaffinity(0, sizeof mask, &mask);
             for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&mask) > 1; cpu--) CPU_CLR(cpu, &mask);
             sched_setaffinity(0, sizeof mask, &mask);
             return dlopen(argv[1], RTLD_NOW) ? omp_get_num_places() : 0;
         }",
    );
    let mut command = common::command(Compiler::Gcc.build(&source, &["-fopenmp", "-ldl"]));
    command.arg(copy).env("OMP_PLACES", "threads").on_monomp().run().exits_with(1);
}
