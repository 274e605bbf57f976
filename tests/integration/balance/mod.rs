//! Builds the programs that `scenarios.py` needs, and runs each of its classes.

use crate::common::{self, Compiler, Run};
use std::path::Path;
use std::time::Duration;

fn scenarios(class: &str) {
    let here = common::root().join("tests/integration/balance");
    let build = |name: &str, flags: &str| Compiler::Gcc.build(&here.join(name), &Vec::from_iter(flags.split(' ')));
    // Debian's own Python has threadpoolctl.
    let mut python = common::command(std::env::var_os("MONOMP_TEST_PYTHON").unwrap_or("/usr/bin/python3".into()));
    python.args(["-B", "-m", "unittest", &format!("scenarios.{class}")]).current_dir(&here);
    let files: [(&str, &Path); 6] = [
        ("PROGRAM", common::monomp_path()),
        ("JOB", &build("job.c", "-O1 -fopenmp -ldl")),
        ("LIBRARY", &build("job.c", "-O1 -fopenmp -shared -fPIC -ldl")),
        ("MACHINE", &build("machine.c", "-shared -fPIC")),
        ("OPENBLAS", &build("openblas.c", "-shared -fPIC")),
        ("PACKAGE", &common::root().join("python")),
    ];
    python.envs(files).run_within(Duration::from_secs(900)).success();
}

#[test]
fn native_jobs_divide_the_cpus() {
    scenarios("NativeJobs");
}

#[test]
fn pythons_threads_follow_between_native_calls() {
    scenarios("PythonJobs");
}

#[test]
fn the_directory_is_checked_and_kept_clean() {
    scenarios("Directory");
}
