//! What a linker makes of `monomp libdir`, and what the loader makes of the files that are there for linkers.

use crate::common::{self, Compiler, Run};
use crate::probe::{self, assert_asks_for, assert_on_monomp_alone, assert_one_pool};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

fn libdir_of(command: &mut Command) -> PathBuf {
    command.run().success().stdout.trim_end().into()
}

fn search(directory: &Path) -> String {
    format!("-L{}", directory.display())
}

#[test]
fn each_compilers_output_runs_on_its_own_runtime_too() {
    let scratch = common::scratch();
    let program = scratch.join("program");
    for compiler in Compiler::C {
        for linker in ["-fuse-ld=bfd", "-fuse-ld=gold"] {
            probe::link(compiler, &[search(common::libdir()), linker.into()], &program);
            assert_asks_for(&program, &probe::peer(compiler).0);
            assert_one_pool(&common::command(&program).env("LD_BIND_NOW", "1").run(), 1);
            assert_on_monomp_alone(&common::command(&program).on_monomp().run(), 1);
        }
    }
}

#[test]
fn a_path_to_a_link_library_gives_the_soname() {
    let scratch = common::scratch();
    let program = scratch.join("program");
    for libomp in ["libomp.so", "libomp.so.5"] {
        let libdir = libdir_of(common::monomp().args(["libdir", "--libomp", libomp]));
        for (file, soname) in [("libgomp.so", "libgomp.so.1"), ("libomp.so", libomp), ("libiomp5.so", "libiomp5.so")] {
            probe::link(Compiler::Gcc, &[libdir.join(file).display().to_string(), "-Wl,--as-needed".into()], &program);
            assert_asks_for(&program, soname);
            assert_on_monomp_alone(&common::command(&program).env("LD_LIBRARY_PATH", &libdir).run(), 1);
        }
    }
}

#[test]
fn the_clang_on_the_path_chooses_libomps_soname() {
    let prefix = common::scratch();
    prefix.write("bin/clang", "");
    let libomp = probe::copy(probe::peer(Compiler::Clang).1, prefix.join("lib/libomp.so"));
    for soname in ["libomp.so", "libomp.so.5"] {
        probe::patch(&libomp, &["--set-soname", soname]);
        let libdir = libdir_of(common::monomp().arg("libdir").env("PATH", prefix.join("bin")));
        probe::link(Compiler::Clang, &[search(&libdir)], &prefix.join("program"));
        assert_asks_for(&prefix.join("program"), soname);
    }
}

/// Version 0.1 had no link libraries, so what was linked against it asks for the name that the linker found.
#[test]
fn a_program_that_asks_for_a_linkers_name_binds_to_monomp_ahead_of_a_dependencys_runtime() {
    for (compiler, other, name) in
        [(Compiler::Gcc, Compiler::Clang, "libgomp.so"), (Compiler::Clang, Compiler::Gcc, "libomp.so")]
    {
        let scratch = common::scratch();
        let (program, dependency) = (scratch.join("program"), probe::library(other).display().to_string());
        symlink(common::library(), scratch.join(name)).unwrap();
        let rpath = format!("-Wl,--enable-new-dtags,-rpath,{}", common::libdir().display());
        probe::link(compiler, &[search(&scratch), rpath, "-Wl,--no-as-needed".into(), dependency.clone()], &program);
        assert_asks_for(&program, name);
        let outcome = common::command(&program).arg(dependency).run();
        assert_one_pool(&outcome, 2);
        assert_eq!(probe::runtimes(&outcome).len(), 2, "{outcome}");
    }
}

#[test]
fn a_link_library_works_when_it_is_preloaded_linked_to_or_copied() {
    let scratch = common::scratch();
    let original = common::libdir().join("libiomp5.so");
    symlink(&original, scratch.join("linked.so")).unwrap();
    for file in [scratch.join("linked.so"), probe::copy(&original, scratch.join("copied.so")), original] {
        let mut command = common::command(probe::program(Compiler::Gcc));
        assert_one_pool(&command.arg(probe::library(Compiler::Clang)).env("LD_PRELOAD", file).run(), 2);
    }
}

#[test]
fn an_old_glibc_gets_copies_which_share_one_pool() {
    let scratch = common::scratch();
    let source = scratch.write("old.c", "const char *gnu_get_libc_version(void) { return \"2.17\"; }");
    let old_glibc = Compiler::Gcc.build(&source, &["-shared", "-fPIC"]);
    let libdir =
        libdir_of(common::monomp().arg("libdir").env("LD_PRELOAD", old_glibc).env("XDG_CACHE_HOME", &*scratch));
    let mut host = common::command(probe::host());
    host.arg("libiomp5.so").args(Compiler::C.map(probe::library)).env("LD_LIBRARY_PATH", &libdir);
    assert_one_pool(&host.run(), 2);
    for compiler in Compiler::C {
        probe::link(compiler, &[search(&libdir)], &scratch.join("program"));
        assert_asks_for(&scratch.join("program"), &probe::peer(compiler).0);
        assert_one_pool(&common::command(scratch.join("program")).env("LD_BIND_NOW", "1").run(), 1);
    }
}
