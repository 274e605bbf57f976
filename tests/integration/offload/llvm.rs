use super::{CASES, assert_one_message, assert_silent, launched, outlook, source, with_plugins};
use crate::common::{self, Compiler, Run, Scratch};
use crate::probe;
use std::path::PathBuf;

fn program(flags: &[&str]) -> PathBuf {
    let usual = ["-O1", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", "-Ic_tests", "-Wl,--enable-new-dtags"];
    Compiler::Clang.build(&source("openmp.c"), &[&usual, flags].concat())
}

/// The plug-in for emulated devices, alone: libomp lies beside it. Since LLVM 19 it is part of libomptarget.
fn plugins() -> Scratch {
    let scratch = common::scratch();
    let directory = Compiler::Clang.path().canonicalize().unwrap().parent().unwrap().with_file_name("lib");
    for entry in directory.read_dir().unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with("libomptarget.rtl.x86_64") {
            std::os::unix::fs::symlink(entry.path(), scratch.join(entry.file_name())).unwrap();
        }
    }
    scratch
}

#[test]
fn constructs_and_routines_reach_the_devices() {
    let plugins = plugins();
    for policy in ["default", "mandatory"] {
        assert_silent(with_plugins(&program(&[]), &plugins).args(CASES).env("OMP_TARGET_OFFLOAD", policy));
    }
    let mut disabled = with_plugins(&program(&[]), &plugins);
    assert_silent(disabled.args(["on_host", "no_devices"]).env("OMP_TARGET_OFFLOAD", "disabled"));
}

#[test]
fn launched_or_linked() {
    let plugins = plugins();
    for flags in [&[][..], &["--no-audit"]] {
        assert_silent(launched(&program(&[]), flags, &plugins).args(CASES));
    }
    let linked = program(&[&format!("-L{}", common::libdir().display())]);
    assert_silent(with_plugins(&linked, &plugins).args(CASES));
}

#[test]
fn adopted() {
    let (scratch, plugins) = (common::scratch(), plugins());
    let program = probe::copy(program(&[]), scratch.join("bin/program"));
    let (name, libomp) = probe::peer(Compiler::Clang);
    let rpath = common::command("patchelf").arg("--print-rpath").arg(&program).run().success().stdout;
    probe::patch(&program, &["--set-rpath", &format!("$ORIGIN/../lib:{}", rpath.trim_end())]);
    probe::copy(libomp, scratch.join("lib").join(name));
    common::monomp().arg("adopt").arg(&*scratch).run().success();
    assert_silent(common::command(&program).args(CASES).env("LD_LIBRARY_PATH", &*plugins));
}

#[test]
fn doctor_and_the_runtime_both_name_a_missing_plugin() {
    let (program, plugins, empty) = (program(&[]), plugins(), common::scratch());
    let with = outlook(&program, &plugins);
    assert!(with.contains(r#""runs_on":"device""#), "{with}");
    if Compiler::Clang.identity().1 < 19 {
        let outcome = with_plugins(&program, &empty).arg("on_host").run().success();
        assert_one_message(&outcome, &["will run on the host", "no plug-in"]);
        let without = outlook(&program, &empty);
        assert!(without.contains(r#""runs_on":"host""#) && without.contains("no plug-in"), "{without}");
    }
}
