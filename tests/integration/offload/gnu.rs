use super::{CASES, assert_one_message, assert_silent, launched, outlook, source, with_plugins};
use crate::common::{self, Compiler, Run, Scratch};
use crate::probe;
use std::path::PathBuf;

const PLUGIN: &str = "libgomp-plugin-nvptx.so.1";
const FLAGS: [&str; 5] = ["-O1", "-foffload=disable", "-Ic_tests", "-pthread", "-ldl"];

fn build(file: &str, flags: &[&str]) -> PathBuf {
    Compiler::Gcc.build(&source(file), &[&FLAGS, flags].concat())
}

fn program() -> PathBuf {
    build("openmp.c", &["-fopenmp", "-DIMAGE"])
}

fn plugin(flags: &[&str]) -> PathBuf {
    build("plugin.c", &[&["-shared", "-fPIC", "-lgomp", &format!("-Wl,-soname,{PLUGIN}")], flags].concat())
}

fn plugins(flags: &[&str]) -> Scratch {
    let scratch = common::scratch();
    probe::copy(plugin(flags), scratch.join(PLUGIN));
    scratch
}

#[test]
fn constructs_and_routines_reach_the_devices() {
    let plugins = plugins(&[]);
    for settings in [&[][..], &[("OMP_TARGET_OFFLOAD", "mandatory")], &[("OMP_PLACES", "threads")]] {
        assert_silent(with_plugins(&program(), &plugins).args(CASES).envs(settings.iter().copied()));
    }
}

#[test]
fn every_way_onto_monomp_finds_the_real_libgomp() {
    let plugins = plugins(&[]);
    for flags in [&[][..], &["--no-audit"], &["--preload"]] {
        assert_silent(launched(&program(), flags, &plugins).args(CASES));
    }
    let mut preloaded = common::command(program());
    assert_silent(preloaded.args(CASES).env("LD_PRELOAD", common::library()).env("LD_LIBRARY_PATH", &*plugins));

    let libdir = common::libdir().display();
    let linked = build("openmp.c", &["-fopenmp", "-DIMAGE", &format!("-L{libdir}"), &format!("-Wl,-rpath,{libdir}")]);
    assert_silent(common::command(linked).args(CASES).env("LD_LIBRARY_PATH", &*plugins));
}

#[test]
fn an_adopted_directory_uses_the_libgomp_that_it_had() {
    let scratch = common::scratch();
    let program = probe::copy(program(), scratch.join("bin/program"));
    probe::patch(&program, &["--set-rpath", "$ORIGIN/../lib"]);
    let libgomp = probe::copy(probe::peer(Compiler::Gcc).1, scratch.join("lib/libgomp.so.1.0.0"));
    probe::patch(&libgomp, &["--set-rpath", "$ORIGIN"]);
    std::os::unix::fs::symlink("libgomp.so.1.0.0", scratch.join("lib/libgomp.so.1")).unwrap();
    probe::copy(plugin(&[]), scratch.join("lib").join(PLUGIN));
    common::monomp().arg("adopt").arg(&*scratch).run().success();

    assert_silent(common::command(&program).args(CASES));
    let loaded = common::command(&program).arg("numbers").env("LD_DEBUG", "files").run().success().stderr;
    assert!(loaded.lines().any(|line| line.contains("calling init") && line.contains(".monomp/originals")), "{loaded}");
    assert!(outlook(&program, &scratch).contains(".monomp/originals/lib/libgomp.so.1.0.0"));
    common::monomp().args(["doctor", "--"]).arg(&program).arg("numbers").run().exits_with(0);
}

#[test]
fn a_library_may_bring_device_code_later() {
    let script = "import ctypes, sys
early, late = sys.argv[1:]
assert ctypes.CDLL(early).omp_get_num_devices() == 0
for case in b'numbers', b'host_team', b'dependences': ctypes.CDLL(late).run(case)
ctypes.CDLL(early).run(b'on_host')";
    let libraries =
        [&[][..], &["-DIMAGE"]].map(|more| build("openmp.c", &[&["-fopenmp", "-shared", "-fPIC"], more].concat()));
    let plugins = plugins(&[]);
    let outcome = launched("python3".as_ref(), &[], &plugins).args(["-c", script]).args(&libraries).run().success();
    assert_one_message(&outcome, &[libraries[0].to_str().unwrap(), "was not compiled for the device"]);
}

#[test]
fn openacc_reaches_the_devices() {
    let (program, plugins) = (build("openacc.c", &["-fopenacc", "-DIMAGE"]), plugins(&[]));
    assert_silent(&mut with_plugins(&program, &plugins));
    assert_silent(&mut launched(&program, &[], &plugins));
    // It only moves data, so GCC gives it no image.
    let fortran = Compiler::Gfortran.build(&source("openacc.f90"), &["-fopenacc", "-foffload=disable"]);
    assert_silent(&mut launched(&fortran, &[], &plugins));
}

#[test]
fn regions_with_no_image_stay_on_the_host_unless_the_device_runs_host_code() {
    let program = build("openmp.c", &["-fopenmp"]);
    assert_silent(with_plugins(&program, &plugins(&[])).args(["on_host", "no_devices"]));
    assert_silent(with_plugins(&program, &plugins(&["-DNATIVE"])).args(CASES));
}

#[test]
fn a_device_that_cannot_be_reached_gets_one_message() {
    let (working, empty, broken) = (plugins(&[]), common::scratch(), common::scratch());
    broken.write(PLUGIN, "not a library");
    for (plugins, cause) in [(&working, "finds no device"), (&empty, "was not found"), (&broken, "cannot be loaded")] {
        let run = |policy| {
            let mut command = with_plugins(&program(), plugins);
            command.arg("on_host").env("MOCK_DEVICES", "0").env("OMP_TARGET_OFFLOAD", policy).run()
        };
        assert_one_message(&run("default").success(), &["will run on the host", PLUGIN, cause]);
        assert_one_message(&run("mandatory").exits_with(1), &["is mandatory", PLUGIN, cause]);
        assert_eq!(run("disabled").success().stderr, "");
    }
    let missing = |policy| with_plugins(&program(), &working).arg("missing").env("OMP_TARGET_OFFLOAD", policy).run();
    assert_one_message(&missing("default").success(), &["will run on the host", "no device 99"]);
    assert_one_message(&missing("mandatory").exits_with(1), &["is mandatory", "no device 99"]);
}

#[test]
fn doctor_says_where_the_code_will_run() {
    let (with, without) = (outlook(&program(), &plugins(&[])), outlook(&program(), &common::scratch()));
    assert!(with.contains(PLUGIN) && with.contains("libgomp.so.1"), "{with}");
    assert!(without.contains(r#""runs_on":"host""#) && without.contains("no plug-in"), "{without}");
}
