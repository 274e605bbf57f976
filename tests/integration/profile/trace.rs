//! The timeline, against the rules of the Trace Event format.

use super::*;
use std::collections::HashMap;

#[test]
fn slices_nest_on_each_named_thread_and_add_up_to_the_report() {
    for compiler in Compiler::C {
        let scratch = common::scratch();
        let path = scratch.join("trace.json");
        let shapes = shapes(compiler);
        let (_, report) =
            profile_with(|it| it.arg("--trace").arg(&path).arg(shapes).args(["tasks", "phases", "nested"]));
        let trace = read_json(&path);
        let (labels, slices): (Vec<_>, Vec<_>) =
            list(&trace["traceEvents"]).iter().partition(|event| event["ph"] == "M");

        let nanoseconds = |value: &Value| (number(value) * 1e3).round() as u64;
        let mut open: HashMap<u64, Vec<u64>> = HashMap::new();
        let mut latest = 0;
        for slice in &slices {
            assert!(slice["ph"] == "X" && slice["name"].is_string() && slice["pid"] == report["processes"][0]["pid"]);
            assert!(labels.iter().any(|label| label["name"] == "thread_name" && label["tid"] == slice["tid"]));
            let (start, end) = (nanoseconds(&slice["ts"]), nanoseconds(&slice["ts"]) + nanoseconds(&slice["dur"]));
            let ends = open.entry(slice["tid"].as_u64().unwrap()).or_default();
            ends.retain(|&earlier| earlier > start);
            assert!(start >= latest && ends.last().is_none_or(|&outer| end <= outer), "{slice} overlaps another");
            ends.push(end);
            latest = start;
        }

        let named = |category: &str, name: &str| -> Vec<u64> {
            let matching = slices.iter().filter(|slice| slice["cat"] == category && slice["name"] == name);
            matching.map(|slice| nanoseconds(&slice["dur"])).collect()
        };
        assert_eq!(region(&report, "phases")["total_ns"], named("region", "phases").iter().sum::<u64>());
        assert_eq!(
            [named("work", "phases").len(), named("work", "even").len(), named("task", "tasks").len()],
            [20, 40, 80]
        );
        assert!(named("wait", "barrier").len() >= 10 && !named("sleep", "asleep").is_empty());
    }
}

#[test]
fn waiting_for_an_internal_lock_adds_no_thread() {
    let scratch = common::scratch();
    let path = scratch.join("trace.json");
    let shapes = shapes(Compiler::Gcc);
    profile_with(|it| it.env("OMP_MAX_TASK_PRIORITY", "1").arg("--trace").arg(&path).arg(shapes).arg("contended"));
    let trace = read_json(&path);
    assert_eq!(list(&trace["traceEvents"]).iter().filter(|event| event["name"] == "thread_name").count(), 2);
}
