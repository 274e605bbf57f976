//! Thread pools that are not OpenMP's.

use super::{Report, doctor, while_waiting};
use crate::common::{self, Compiler, Run};
use crate::probe;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

const NUMPYS: &str = "-DPTHREADS -DEXPORT=scipy_openblas_set_num_threads64_";
const TORCHS: &str = "-DPTHREADS -DEXPORT=pthreadpool_create -fopenmp";

fn library(path: PathBuf, flags: &str) -> PathBuf {
    let flags: Vec<_> = ["-shared", "-fPIC"].into_iter().chain(flags.split(' ')).collect();
    probe::copy(Compiler::Gcc.build(Path::new("tests/integration/doctor/pools.c"), &flags), path)
}

/// Each pool's kind and file name.
fn pools(report: &Report) -> Vec<String> {
    let describe = |pool: &serde_json::Value| {
        let name = pool["path"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{} {name}", pool["kind"].as_str().unwrap())
    };
    report.0["other_pools"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn only_a_build_with_threads_of_its_own_is_a_pool() {
    let root = common::scratch();
    assert_eq!(pools(&Report::of(&mut doctor([&*root]), 0)), [""; 0]);
    for (name, flags) in [
        ("numpy.so", NUMPYS),
        ("plain.so", "-DPTHREADS -DEXPORT=openblas_set_num_threads"),
        ("mixed.so", "-DPTHREADS -DEXPORT=openblas_set_num_threads -DALSO=exec_blas_async -fopenmp"),
        ("both.so", "-DPTHREADS -DEXPORT=openblas_set_num_threads -DALSO=pthreadpool_create"),
        ("torch.so", TORCHS),
        ("faiss.so", "-DEXPORT=openblas_set_num_threads -fopenmp"),
        ("on_openmp.so", "-DPTHREADS -DEXPORT=openblas_set_num_threads -fopenmp"),
        ("serial.so", "-DEXPORT=openblas_set_num_threads"),
        ("libopenblas.so", "-DPTHREADS -DEXPORT=something_else"),
    ] {
        library(root.join(name), flags);
    }
    symlink("plain.so", root.join("libblas.so")).unwrap();
    let openblas = ["both", "mixed", "numpy", "plain"].map(|name| format!("openblas {name}.so"));
    let pthreadpool = ["both", "torch"].map(|name| format!("pthreadpool {name}.so"));
    assert_eq!(pools(&Report::of(&mut doctor([&*root]), 0)), [&openblas[..], &pthreadpool].concat());
}

#[test]
fn pools_are_named_for_a_program_a_command_and_a_process_and_are_no_fault() {
    let root = common::scratch();
    let program = probe::copy(probe::host(), root.join("server"));
    for file in [library(root.join("numpy.so"), NUMPYS), library(root.join("torch.so"), TORCHS)] {
        probe::patch(&program, &[Path::new("--add-needed"), &file]);
    }
    for report in [
        Report::of(&mut doctor([&program]), 0),
        Report::of(doctor(["--"]).arg(&program), 0),
        while_waiting(common::command(&program).arg("--wait"), |id| Report::of(&mut doctor(["--pid", id]), 0)),
    ] {
        assert_eq!(pools(&report), ["openblas numpy.so", "pthreadpool torch.so"]);
        assert_eq!(report.problems(), ["fork_hang"]);
    }
    let outcome = common::monomp().arg("doctor").arg(&program).run().success();
    for words in ["OpenBLAS on pthreads: /", "`monomp run --balance` keeps OpenBLAS", "pthreadpool is not resized"] {
        assert!(outcome.stdout.contains(words), "{outcome}");
    }
}
