//! `monomp bench`, on real runtimes and on faulty ones. No figure is judged, only what is done with it.

mod peers;

use crate::common::{self, Compiler, Outcome, Run};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn bench(arguments: &str) -> Command {
    let mut command = common::monomp();
    command.args(["bench", "--seconds", "0.1"]).args(arguments.split_whitespace());
    command.env_remove("VIRTUAL_ENV").env_remove("CONDA_PREFIX");
    command
}

fn measure(command: &mut Command) -> (Outcome, Value) {
    let scratch = common::scratch();
    let outcome = command.arg("--json").arg(scratch.join("out.json")).run().success();
    (outcome, serde_json::from_slice(&fs::read(scratch.join("out.json")).unwrap()).unwrap())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn names(results: &Value) -> Vec<&str> {
    list(&results["runtimes"]).iter().map(|runtime| runtime["name"].as_str().unwrap()).collect()
}

fn libgomp() -> PathBuf {
    Compiler::Gcc.command().arg("-print-file-name=libgomp.so").run().success().stdout.trim().into()
}

fn with_fault(fault: &str, arguments: &str) -> (Outcome, Value) {
    let flags = ["-shared", "-fPIC", "-Wl,--no-as-needed", "-lgomp", "-ldl"];
    let library = Compiler::Gcc.build(Path::new("tests/integration/bench/faulty.c"), &flags);
    let mut command = bench("--no-search --rounds 2 --threads 2 --cases parallel,barrier --abi gnu");
    measure(command.args(arguments.split_whitespace()).arg(format!("--env=FAULT={fault}")).arg(library))
}

/// The status of one runtime in each row.
fn statuses(results: &Value, runtime: usize) -> Vec<&str> {
    list(&results["results"]).iter().map(|row| row["times"][runtime]["status"].as_str().unwrap()).collect()
}

#[test]
fn every_case_runs_through_both_abis_on_the_runtimes_that_it_finds() {
    let (outcome, results) = measure(&mut bench("--rounds 1 --threads 2 --timeout 60"));
    assert_eq!(names(&results)[..3], ["monomp", "libgomp", "libomp"]);
    assert_eq!(list(&results["results"]).len(), 2 * 16);
    for row in list(&results["results"]) {
        let times = list(&row["times"]);
        assert!(times.iter().all(|time| time["status"] == "ok" && time["ns"]["median"].as_f64() > Some(0.0)), "{row}");
        assert_eq!(times.iter().any(|time| time["runtime"] == "libgomp"), row["abi"] == "gnu");
        let fastest = times[1..].iter().map(|time| time["ns"]["median"].as_f64().unwrap()).fold(f64::MAX, f64::min);
        let expected = times[0]["ns"]["median"].as_f64().unwrap() / fastest;
        assert!((row["ratio"]["median"].as_f64().unwrap() / expected - 1.0).abs() < 1e-9, "{row}");
        assert!(outcome.stdout.contains(row["case"].as_str().unwrap()));
    }
    let break_evens = list(&results["break_even"]).iter().flat_map(|row| list(&row["times"]));
    assert_eq!(
        break_evens.filter(|time| time["status"] == "ok" || time["status"] == "never").count(),
        2 * names(&results).len() - 1
    );
    assert!(outcome.stderr.contains("round 1 of 1"));
}

#[test]
fn a_runtime_is_known_by_its_contents_and_measured_once() {
    let scratch = common::scratch();
    fs::copy(libgomp(), scratch.join("libomp.so.5")).unwrap();
    let mut command = bench("--no-search --rounds 3 --threads 3,2 --cases parallel --abi gnu --timeout 60");
    let (_, results) = measure(command.arg(libgomp()).arg(libgomp()).arg(&*scratch));
    assert_eq!(names(&results), ["monomp", "libgomp", "libgomp#2"]);
    let rows = list(&results["results"]);
    assert_eq!(rows.iter().map(|row| &row["threads"]).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(list(&rows[0]["times"][2]["samples_ns"]).len(), 3);
}

#[test]
fn the_callers_settings_do_not_reach_the_runtimes_but_env_does() {
    let arguments = "--no-search --rounds 1 --threads 2 --cases parallel --abi gnu --timeout 60";
    let (_, results) = measure(bench(arguments).env("OMP_THREAD_LIMIT", "1"));
    assert_eq!(statuses(&results, 0), ["ok"]);
    let outcome = bench(arguments).arg("--env=OMP_THREAD_LIMIT=1").run().exits_with(1);
    assert!(outcome.stdout.contains("monomp failed: "), "{outcome}");
}

#[test]
fn a_crash_spoils_only_its_own_cell() {
    let (outcome, results) = with_fault("crash", "--timeout 60");
    assert_eq!([statuses(&results, 0), statuses(&results, 1)], [["ok", "ok"], ["ok", "crashed"]]);
    assert!(outcome.stdout.contains("SIGSEGV"), "{outcome}");
}

#[test]
fn a_hang_is_reported_as_one() {
    let (outcome, results) = with_fault("hang", "--timeout 5");
    assert_eq!(statuses(&results, 1), ["ok", "hung"]);
    assert!(outcome.stdout.contains("hung: no answer in 5 s, on barrier"), "{outcome}");
}

#[test]
fn a_wrong_result_gets_no_time() {
    let (outcome, results) = with_fault("wrong", "--timeout 60");
    assert_eq!(statuses(&results, 1), ["failed", "ok"]);
    assert!(results["results"][0]["ratio"].is_null() && outcome.stdout.contains("wrong result"), "{outcome}");
}

#[test]
fn nesting_is_turned_on_in_a_runtime_from_before_openmp_5() {
    let (_, results) = with_fault("old", "--timeout 60 --cases nested");
    assert_eq!(statuses(&results, 1), ["ok"; 3]);
}

#[test]
fn the_chart_is_well_formed_and_names_each_runtime_and_case() {
    let scratch = common::scratch();
    let chart = scratch.join("chart.svg");
    bench("--rounds 2 --cases barrier,task_tree --threads 2 --timeout 60 --svg").arg(&chart).run().success();
    let texts = "import sys, xml.etree.ElementTree as x; print(*x.parse(sys.argv[1]).getroot().itertext())";
    let outcome = common::command("python3").args(["-c", texts]).arg(&chart).run().success();
    for word in ["libgomp", "libomp", "Barrier", "task tree", "GNU ABI", "LLVM ABI"] {
        assert!(outcome.stdout.contains(word), "{word}: {outcome}");
    }
}

#[test]
fn a_sweep_charts_each_case_that_has_a_size_against_it() {
    let scratch = common::scratch();
    let chart = scratch.join("sweep.svg");
    let (_, results) = measure(bench("--sweep --rounds 1 --abi gnu --threads 1,3,4 --timeout 60 --svg").arg(&chart));
    let sizes = |case: &str| -> Vec<&Value> {
        list(&results["results"]).iter().filter(|row| row["case"] == case).map(|row| &row["threads"]).collect()
    };
    assert!(sizes("barrier") == [1, 3, 4] && sizes("two_jobs").is_empty());
    let texts = "import sys, xml.etree.ElementTree as x; print(*x.parse(sys.argv[1]).getroot().itertext())";
    let outcome = common::command("python3").args(["-c", texts]).arg(&chart).run().success();
    for word in ["monomp", "libgomp", "Barrier, GNU ABI", "by the number of threads"] {
        assert!(outcome.stdout.contains(word), "{word}: {outcome}");
    }
    assert!(!fs::read_to_string(chart).unwrap().contains("NaN"));
}

#[test]
fn bad_arguments_are_refused_before_anything_is_measured_or_overwritten() {
    let scratch = common::scratch();
    let (old, text) = (scratch.write("old.json", "precious"), scratch.write("notes.txt", "no library"));
    for (arguments, cause) in [
        ([Path::new("--svg"), &scratch.join("absent/chart.svg")], "cannot write"),
        ([Path::new("--svg"), &old], "two outputs"),
        ([Path::new("--"), &text], "not a shared library"),
        ([Path::new("--"), &scratch], "holds no OpenMP runtime"),
        ([Path::new("--"), &scratch.join("absent.so")], "No such file"),
        ([Path::new("--threads"), Path::new("0")], "invalid value"),
    ] {
        let outcome = bench("--json").arg(&old).args(arguments).run().exits_with(2);
        assert!(outcome.stderr.contains(cause) && !outcome.stderr.contains("round 1"), "{outcome}");
        assert_eq!(fs::read_to_string(&old).unwrap(), "precious");
    }
}
