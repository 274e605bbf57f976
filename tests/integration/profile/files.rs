//! Recording without the launcher, and files that cannot be written.

use super::*;

fn record(variable: &str, path: &Path, arguments: &str) -> Outcome {
    let mut command = common::command(shapes(Compiler::Gcc));
    command.args(arguments.split_whitespace()).on_monomp().env(variable, path).run().success()
}

fn read(path: &Path) -> (Outcome, Value) {
    profile_with(|command| command.arg("--read").arg(path))
}

#[test]
fn the_variable_saves_a_file_for_each_process_and_overwrites_none() {
    let scratch = common::scratch();
    let path = scratch.join("run");
    assert!(record("MONOMP_PROFILE", &path, "resizing").stderr.contains(&format!("--read {}\n", path.display())));
    let first = fs::read(&path).unwrap();
    record("MONOMP_PROFILE", &path, "family");
    assert_eq!((fs::read(&path).unwrap() == first, fs::read_dir(&scratch).unwrap().count()), (true, 6));

    let (outcome, report) = read(&path);
    assert!(outcome.success().stdout.contains("empty ("));
    assert_eq!(region(&report, "empty")["calls"], 30);
    assert_eq!(list(&read(&scratch).1["processes"]).len(), 6);
}

#[test]
fn an_unwritable_recording_is_one_line_and_the_program_runs() {
    let scratch = common::scratch();
    for path in [scratch.join("absent/run"), "/dev/null".into()] {
        let outcome = record("MONOMP_PROFILE", &path, "resizing");
        assert!(outcome.stdout.starts_with("resizing") && outcome.stderr.lines().count() == 1, "{outcome}");
        assert!(outcome.stderr.contains("MONOMP_PROFILE") && outcome.stderr.contains("without a profile"), "{outcome}");
    }
}

#[test]
fn an_unwritable_report_is_refused_before_the_command_starts() {
    let scratch = common::scratch();
    for flag in ["--json", "--trace", "--html"] {
        let mut command = common::monomp();
        let outcome = command.args(["profile", flag]).arg(scratch.join("absent/out")).args(["echo", "ran"]).run();
        assert!(outcome.stdout.is_empty() && outcome.exits_with(2).stderr.contains("cannot write"));
    }
}

#[test]
fn a_recording_is_never_replaced_by_its_own_report() {
    let scratch = common::scratch();
    let path = scratch.join("run");
    record("MONOMP_TRACE", &path, "resizing");
    common::monomp().arg("profile").arg("--trace").arg(&path).arg("--read").arg(&path).run().exits_with(2);
    assert_eq!(region(&read(&path).1, "empty")["calls"], 30);
}

#[test]
fn a_long_trace_is_bounded_and_counts_what_it_drops() {
    let scratch = common::scratch();
    let path = scratch.join("run");
    record("MONOMP_TRACE", &path, "resizing close_everything flood");
    assert!((30 << 20..34 << 20).contains(&fs::metadata(&path).unwrap().len()));
    let (outcome, report) = read(&path);
    assert_eq!(region(&report, "empty")["calls"], 500_030, "the totals stay whole");
    assert!((100_000.0..300_000.0).contains(&number(&report["dropped_events"])), "{report:#}");
    assert!(outcome.stdout.contains("events dropped"), "{outcome}");
}

#[test]
fn a_file_that_cannot_grow_does_not_harm_the_program() {
    let scratch = common::scratch();
    let outcome = record("MONOMP_TRACE", &scratch, "small_files flood");
    assert!(outcome.stderr.contains("File too large") && outcome.stderr.lines().count() == 1, "{outcome}");
    assert_eq!(region(&read(&scratch).1, "empty")["calls"], 500_000);
}

/// Whether `new` has each field of `old`, with its value. Only the wording and the estimates of advice may change.
fn keeps(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(fields) => fields.iter().all(|(name, old)| {
            new.get(name).is_some_and(|new| ["text", "saving_ns"].contains(&&**name) || keeps(new, old))
        }),
        Value::Array(items) => list(new).len() == items.len() && list(new).iter().zip(items).all(|(n, o)| keeps(n, o)),
        _ => new == old,
    }
}

/// The first release made both files, the report after the program had been removed.
#[test]
fn a_recording_of_the_first_release_gives_all_that_it_gave_then() {
    let directory = common::root().join("tests/integration/profile/version-1");
    let scratch = common::scratch();
    let page = scratch.join("page.html");
    let (outcome, report) =
        profile_with(|it| it.arg("--html").arg(&page).arg("--read").arg(directory.join("recording")));
    assert!(keeps(&report, &read_json(&directory.join("report.json"))), "{report:#}");
    assert!(!outcome.success().stdout.contains("serial") && report["processes"][0]["serial"].is_null());
    assert!(fs::read_to_string(page).unwrap().contains("main thread"));
}
