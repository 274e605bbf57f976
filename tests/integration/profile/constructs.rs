//! The rows inside a region, the serial time outside them, and labels.

use super::*;

fn rows<'a>(region: &'a Value, kind: &str) -> Vec<&'a Value> {
    list(&region["constructs"]).iter().filter(|row| row["kind"] == kind).collect()
}

#[track_caller]
fn row_at<'a>(region: &'a Value, kind: &str, comment: &str) -> &'a Value {
    let found = rows(region, kind).into_iter().find(|row| row["line"] == line_of(INSIDE, comment));
    found.unwrap_or_else(|| panic!("{comment}: {region:#}"))
}

fn milliseconds(value: &Value) -> f64 {
    number(value) / 1e6
}

#[test]
fn each_construct_has_a_row_and_the_rows_add_up_to_the_region() {
    for compiler in Compiler::C {
        let (outcome, report) = profile(&inside(compiler), "constructs");
        let region = region(&report, "constructs");
        let (even, uneven) = (row_at(region, "loop", "even loop"), row_at(region, "loop", "uneven loop"));
        assert!(even["calls"] == 3 && even["schedule"] == "static" && milliseconds(&even["work_ns"]) > 115.0, "{even}");
        assert!(milliseconds(&uneven["work_ns"]) > 115.0 && milliseconds(&uneven["waiting_ns"]) > 80.0, "{uneven}");
        let dynamic = rows(region, "loop").into_iter().find(|row| row["schedule"] == "dynamic").unwrap();
        assert!(dynamic["iterations"] == 18 && milliseconds(&dynamic["work_ns"]) > 175.0, "{dynamic}");

        let (critical, lock) = (rows(region, "critical")[0], row_at(region, "lock", "lock"));
        assert!(critical["calls"] == 6 && milliseconds(&critical["work_ns"]) > 55.0, "{critical}");
        assert!(milliseconds(&critical["waiting_ns"]) > 10.0 && lock["calls"] == 6, "{critical} {lock}");
        assert!(milliseconds(&row_at(region, "barrier", "barrier")["waiting_ns"]) > 10.0, "{region:#}");
        assert!(milliseconds(&row_at(region, "single", "single")["waiting_ns"]) > 10.0, "{region:#}");

        let sum: f64 = list(&region["constructs"]).iter().map(|row| number(&row["total_ns"])).sum();
        assert!((sum / number(&region["total_ns"]) - 1.0).abs() < 0.02, "{region:#}");
        assert_eq!(outcome.stderr.matches("static loop (inside.c:").count(), 2, "{outcome}");
    }
}

#[test]
fn each_task_construct_has_its_own_work() {
    for compiler in Compiler::C {
        let (_, report) = profile(&inside(compiler), "two_tasks");
        let region = region(&report, "two_tasks");
        let (short, long) = (row_at(region, "task", "short task"), row_at(region, "task", "long task"));
        assert!(short["calls"] == 6 && long["calls"] == 6 && rows(region, "taskwait")[0]["calls"] == 1, "{region:#}");
        assert!(milliseconds(&short["work_ns"]) > 29.0 && milliseconds(&long["work_ns"]) > 119.0, "{region:#}");
        assert!(number(&rows(region, "single")[0]["work_ns"]) < number(&short["work_ns"]), "{region:#}");
    }
}

#[test]
fn a_combined_loop_is_one_row_on_every_thread() {
    for compiler in Compiler::C {
        let (_, report) = profile(&inside(compiler), "constructs combined");
        let loops = rows(region(&report, "combined"), "loop");
        assert!(loops.len() == 1 && loops[0]["name"] == "combined" && loops[0]["iterations"] == 24, "{loops:?}");
    }
}

#[test]
fn serial_time_is_counted_before_between_and_after_regions() {
    let (outcome, report) = profile(&inside(Compiler::Gcc), "serial");
    let pool = &report["processes"][0];
    let parts = ["before_ns", "between_ns", "after_ns"].map(|part| milliseconds(&pool["serial"][part]));
    assert!(parts[0] > 85.0 && parts[1] > 199.0 && parts[2] > 49.0, "{pool}");
    let whole = number(&pool["serial"]["total_ns"]) + number(&region(&report, "brief")["total_ns"]);
    assert!((whole / number(&pool["run_ns"]) - 1.0).abs() < 0.01, "{report:#}");
    assert!(outcome.stderr.contains("serial: outside every region"), "{outcome}");
}

#[test]
fn a_threads_work_counts_a_nested_region_once() {
    let (_, report) = profile(&shapes(Compiler::Gcc), "nested");
    let pool = &report["processes"][0];
    assert_eq!(list(&pool["threads"]).len(), 4);
    for thread in list(&pool["threads"]) {
        let in_regions = number(&thread["work_ns"]) + number(&thread["waiting_ns"]);
        assert!(milliseconds(&thread["work_ns"]) > 195.0 && in_regions < 1.1 * number(&pool["elapsed_ns"]), "{pool}");
    }
}

#[test]
fn labels_nest_and_belong_to_their_thread() {
    let mut launch = common::monomp();
    launch.args(["run", "--preload", "--"]).arg(inside(Compiler::Gcc)).arg("labels");
    assert_eq!(launch.run().success().stderr, "", "they need no profile");
    let (outcome, report) = profile_with(|it| it.arg(launch.get_program()).args(launch.get_args()));
    let labels: Vec<_> =
        list(&report["labels"]).iter().map(|it| (it["label"].as_str(), it["calls"].as_u64())).collect();
    assert_eq!(labels, [(Some("solve"), Some(3)), (Some("solve/</b>\x1b[2J\u{fffd}"), Some(2))]);
    assert_eq!(region(&report, "brief")["calls"], 5);
    assert!(!outcome.stderr.contains('\x1b') && outcome.stderr.contains(r"solve/</b>\x1b[2J"), "{outcome}");
}

#[test]
fn top_cuts_the_table_and_not_the_json() {
    let shapes = ["brief", "constructs", "combined"];
    let (outcome, report) = profile_with(|it| it.args(["--top", "1"]).arg(inside(Compiler::Gcc)).args(shapes));
    assert_eq!(list(&report["regions"]).len(), 3);
    assert_eq!(outcome.stderr.matches(" (inside.c:").count(), 1, "{outcome}");
    assert!(outcome.stderr.contains("(2 more)") && !outcome.stderr.contains("  combined ("), "{outcome}");
    common::monomp().args(["profile", "--top", "0", "true"]).run().exits_with(2);
}
