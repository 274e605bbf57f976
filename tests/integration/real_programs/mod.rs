//! Programs that were built for another runtime give the same results on monomp.

use crate::common::{self, Compiler, Run, command};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The command under `monomp run`, or else on the runtime that it was built for.
fn start(program: &Path, on_monomp: bool) -> Command {
    if !on_monomp {
        return command(program);
    }
    let mut launcher = common::monomp();
    launcher.args(["run", "--"]).arg(program);
    launcher
}

fn installed(path: PathBuf, package: &str) -> PathBuf {
    assert!(path.exists(), "{} is missing: scripts/test installs {package}", path.display());
    path
}

#[test]
fn imagemagick_gives_the_same_bytes() {
    let convert = installed("/usr/bin/convert".into(), "imagemagick");
    let scratch = common::scratch();
    // ImageMagick gives a thread thousands of rows, so only a tall image gets a team.
    let pixels = (0..60 * 12000 * 3_u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 24) as u8);
    let input = scratch.write("input.ppm", b"P6 60 12000 255\n".iter().copied().chain(pixels).collect::<Vec<u8>>());

    let [expected, actual] = [false, true].map(|on_monomp| {
        let output = scratch.join(format!("{on_monomp}.ppm"));
        let outcome = start(&convert, on_monomp)
            .args([&input, Path::new("-resize"), Path::new("130%"), Path::new("-blur"), Path::new("0x3"), &output])
            .envs([("OMP_NUM_THREADS", "3"), ("OMP_DISPLAY_ENV", "verbose")])
            .envs([("OMP_DISPLAY_AFFINITY", "true"), ("OMP_AFFINITY_FORMAT", "thread %n ran")])
            .run()
            .success();
        assert_eq!(outcome.stderr.contains("MONOMP_"), on_monomp, "the wrong runtime ran\n{outcome}");
        assert!(outcome.stderr.contains("thread 1 ran"), "no team ran\n{outcome}");
        fs::read(output).unwrap()
    });
    assert!(expected.len() > 78 * 15600 * 3);
    assert!(actual == expected, "the images differ");
}

/// The bytes of a matrix product, and the number of threads that the process had after it.
fn dgemm(on_monomp: bool, settings: &[(&str, &str)], later_caps: &[&str]) -> (Vec<u8>, u32) {
    let library = format!("/usr/lib/{}-linux-gnu/openblas-openmp/libopenblas.so.0", std::env::consts::ARCH);
    let library = installed(library.into(), "libopenblas0-openmp");
    let program =
        Compiler::Gcc.build(Path::new("tests/integration/real_programs/dgemm.c"), &["-O2", "-Ic_tests", "-ldl"]);
    let scratch = common::scratch();
    let output = scratch.join("product");
    let mut command = start(&program, on_monomp);
    let outcome = command.args([&library, &output]).args(later_caps).envs(settings.iter().copied()).run().success();
    (fs::read(output).unwrap(), outcome.stdout.trim().parse().unwrap())
}

#[test]
fn openblas_gives_the_same_bytes() {
    for threads in [1, 2, 5] {
        let count = threads.to_string();
        let settings = [("OMP_NUM_THREADS", count.as_str())];
        // Only monomp has the routine that sets a cap, so that run also proves which runtime it was on.
        let (actual, threads_seen) = dgemm(true, &settings, &["0"]);
        assert_eq!(threads_seen, threads);
        assert!(actual == dgemm(false, &settings, &[]).0, "the products differ on {threads} threads");
    }
}

/// OpenBLAS's threads wait for each other, so it hangs if a cap gives it fewer than it asks for.
#[test]
fn openblas_follows_the_cap() {
    let (actual, threads) =
        dgemm(true, &[("OMP_NUM_THREADS", "6"), ("MONOMP_MAX_THREADS", "2")], &["4", "1", "0", "3"]);
    assert_eq!(threads, 2);
    assert!(actual == dgemm(false, &[("OMP_NUM_THREADS", "2")], &[]).0, "the products differ");
}

#[test]
fn the_mixed_example_has_one_pool_and_a_child_that_works() {
    let program = Compiler::Gcc.build(Path::new("examples/mixed/main.c"), &["-O2", "-ldl"]);
    let flags = ["-O2", "-fopenmp", "-shared", "-fPIC"];
    let libraries = Compiler::C.map(|compiler| compiler.build(Path::new("examples/mixed/library.c"), &flags));
    let outcome = start(&program, true).args(libraries).run().success();
    let answers: Vec<&str> = outcome.stdout.lines().filter_map(|line| Some(line.split_once(':')?.1.trim())).collect();
    let library = common::library();
    assert_eq!(answers, [library.file_name().unwrap().to_str().unwrap(), "4", "4", "works"], "{outcome}");
}
