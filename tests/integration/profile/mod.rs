//! `monomp profile` and MONOMP_PROFILE, on programs of a known shape.

mod advice;
mod constructs;
mod files;
mod names;
mod page;
mod plugins;
mod processes;
mod trace;

use crate::common::{self, Compiler, Outcome, Run};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SHAPES: &str = "tests/integration/profile/shapes.c";

fn shapes(compiler: Compiler) -> PathBuf {
    compiler.build(Path::new(SHAPES), &["-fopenmp", "-O1", "-g"])
}

const INSIDE: &str = "tests/integration/profile/inside.c";

fn inside(compiler: Compiler) -> PathBuf {
    compiler.build(Path::new(INSIDE), &["-fopenmp", "-O1", "-g", "-ldl"])
}

/// The number of the line that has this comment.
fn line_of(source: &str, comment: &str) -> usize {
    let text = fs::read_to_string(common::root().join(source)).unwrap();
    1 + text.lines().position(|line| line.contains(&format!("/* {comment} */"))).unwrap()
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Runs `monomp profile --json FILE`, with whatever `complete` adds.
fn profile_with(complete: impl FnOnce(&mut Command) -> &mut Command) -> (Outcome, Value) {
    let scratch = common::scratch();
    let saved = scratch.join("report.json");
    let outcome = complete(common::monomp().arg("profile").arg("--json").arg(&saved)).run();
    assert!(saved.exists(), "{outcome}");
    (outcome, read_json(&saved))
}

fn profile(program: &Path, arguments: &str) -> (Outcome, Value) {
    let (outcome, report) = profile_with(|command| command.arg("--").arg(program).args(arguments.split_whitespace()));
    (outcome.success(), report)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn region<'a>(report: &'a Value, name: &str) -> &'a Value {
    list(&report["regions"])
        .iter()
        .find(|region| region["name"] == name)
        .unwrap_or_else(|| panic!("{name}: {report:#}"))
}

#[test]
fn times_and_shares_agree_with_the_programs_own_clock() {
    for compiler in Compiler::C {
        let (outcome, report) = profile(&shapes(compiler), "resizing even lopsided phases tasks");
        assert_eq!(outcome.stdout.lines().count(), 5, "the report stays off stdout: {outcome}");
        for line in outcome.stdout.lines().skip(1) {
            let [name, took, worked] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let (took, worked) = (took.parse::<f64>().unwrap(), worked.parse::<f64>().unwrap());
            let region = region(&report, name);
            assert_eq!((&region["calls"], list(&region["team_sizes"])), (&10.into(), &[2.into()][..]));
            assert!((number(&region["total_ns"]) / 1e9 / took - 1.0).abs() < 0.1, "{line}: {region}");
            assert!((number(&region["work_share"]) - worked / took / 2.0).abs() < 0.1, "{line}: {region}");
            let shares = ["work_share", "imbalance_share", "runtime_share"].map(|share| number(&region[share]));
            assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-6, "{region}");
            assert!(outcome.stderr.contains(&format!("{name} (")), "{outcome}");
        }
        for name in ["lopsided", "phases"] {
            assert!(number(&region(&report, name)["imbalance_share"]) > 0.2, "{report:#}");
        }
        let even = region(&report, "even");
        assert!((19e6..number(&even["total_ns"]) / 5.0).contains(&number(&even["median_ns"])), "{even}");
        assert_eq!(region(&report, "tasks")["tasks"], 80);
    }
}

#[test]
fn the_summary_counts_threads_resizes_and_sleeps() {
    let (outcome, report) = profile(&shapes(Compiler::Gcc), "resizing lopsided");
    let pool = &report["processes"][0];
    assert_eq!((&pool["threads_created"], &pool["resizes"]), (&2.into(), &30.into()), "{pool}");
    assert!(number(&pool["sleeps"]) >= 5.0 && number(&pool["spinning_ns"]) > 0.0, "{pool}");
    assert_eq!(list(&region(&report, "empty")["team_sizes"]), [1, 2, 3]);
    assert!(outcome.stderr.contains("2 threads created, 30 resizes"), "{outcome}");
}

#[test]
fn a_nested_region_has_its_own_row_and_is_work_for_the_outer_one() {
    let (_, report) = profile(&shapes(Compiler::Clang), "nested");
    let (outer, inner) = (region(&report, "nested"), region(&report, "even"));
    assert_eq!((&outer["calls"], &inner["calls"]), (&10.into(), &20.into()));
    let outer_work = 2.0 * number(&outer["total_ns"]) * number(&outer["work_share"]);
    assert!((outer_work / number(&inner["total_ns"]) - 1.0).abs() < 0.1, "{report:#}");
}

#[test]
fn children_report_separately_however_they_end() {
    let (_, report) = profile(&shapes(Compiler::Gcc), "family");
    let rows: Vec<_> = list(&report["regions"]).iter().map(|row| format!("{} {}", row["name"], row["calls"])).collect();
    assert_eq!(rows, [r#""empty" 1"#, r#""empty" 2"#, r#""empty" 3"#, r#""empty" 4"#, r#""tasks" 10"#]);
    let processes = list(&report["processes"]);
    assert_eq!(processes.len(), 5);
    assert!(processes[1..].iter().all(|child| child["parent_pid"] == processes[0]["pid"]), "{report:#}");
}

#[test]
fn the_exit_status_is_the_commands() {
    let (outcome, report) = profile_with(|command| command.args(["sh", "-c", "exit 7"]));
    assert!(outcome.exits_with(7).stderr.contains("no process used OpenMP"));
    assert!(list(&report["regions"]).is_empty());
    common::monomp().args(["profile", "--", "no-such-program"]).run().exits_with(127);
}

#[test]
fn a_signal_reaches_the_command_and_the_report_is_still_made() {
    let (outcome, report) =
        profile_with(|command| command.arg(shapes(Compiler::Gcc)).args(["resizing", "terminate_parent"]));
    outcome.exits_with(128 + 15);
    assert_eq!(region(&report, "empty")["calls"], 30);
}
