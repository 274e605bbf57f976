//! Each piece of advice, on a program with that fault.

use super::*;
use std::thread::available_parallelism;

/// The kinds of advice, less the one that the machine's other work can rightly cause.
fn kinds(report: &Value) -> Vec<&str> {
    let kinds = list(&report["advice"]).iter().map(|advice| advice["kind"].as_str().unwrap());
    kinds.filter(|kind| !["competing", "oversubscribed", "throttled"].contains(kind)).collect()
}

fn advice<'a>(report: &'a Value, kind: &str) -> &'a Value {
    list(&report["advice"]).iter().find(|advice| advice["kind"] == kind).unwrap_or_else(|| panic!("{report:#}"))
}

#[test]
fn a_healthy_program_gets_none() {
    for compiler in Compiler::C {
        let (_, report) = profile(&shapes(compiler), "resizing even dynamic tasks");
        assert_eq!(kinds(&report), [""; 0], "{report:#}");
    }
}

#[test]
fn an_empty_region_is_too_small_for_two_threads() {
    for compiler in Compiler::C {
        let (outcome, report) = profile(&shapes(compiler), "tiny");
        assert_eq!((kinds(&report), &advice(&report, "too_small")["threads"]), (vec!["too_small"], &1.into()));
        assert!(outcome.stderr.contains("would be faster on 1 thread"), "{outcome}");
    }
}

#[test]
fn only_the_lopsided_static_loop_is_imbalanced() {
    for compiler in Compiler::C {
        let (_, report) = profile(&shapes(compiler), "even lopsided dynamic");
        assert_eq!(kinds(&report), ["imbalanced"], "{report:#}");
        assert_eq!(report["regions"][number(&advice(&report, "imbalanced")["region"]) as usize]["name"], "lopsided");
    }
}

#[test]
fn four_threads_to_a_cpu_are_oversubscribed() {
    let (_, report) = profile(&shapes(Compiler::Gcc), "crowd");
    let pool = &report["processes"][0];
    match pool["quota_cpus"].as_f64().filter(|_| pool["pressure"] == "throttled") {
        Some(quota) => assert_eq!(advice(&report, "throttled")["threads"], quota.ceil() as u64),
        None => assert_eq!(advice(&report, "oversubscribed")["threads"], pool["cpus"]),
    }
}

#[test]
fn jobs_on_the_same_cpus_are_competing() {
    if available_parallelism().unwrap().get() < 2 {
        return eprintln!("skipped: on one CPU a team of two is oversubscribed all by itself");
    }
    let two_cpus =
        "import os, sys; os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2]); os.execvp('sh', sys.argv[1:])";
    let jobs = ["python3", "-c", two_cpus, "sh", "-c", r#""$0" pair & "$0" pair & "$0" pair; wait"#];
    let (outcome, report) = profile_with(|command| command.args(jobs).arg(shapes(Compiler::Gcc)));
    assert_eq!(list(&report["processes"]).len(), 3);
    assert_eq!(advice(&report, "competing")["threads"], 1);
    assert!(outcome.stderr.contains("OMP_DYNAMIC=true"), "{outcome}");
}

/// A recording of version 1, word by word: every later release must read it. It also stands in for a machine with
/// 64 CPUs and a quota, where a region of 8 µs of work takes 20 µs.
fn recording_of_a_large_throttled_team() -> Vec<u8> {
    let record = |kind: u64, fields: &[u64]| [&[kind | (fields.len() as u64) << 8 | 41 << 32], fields].concat();
    let (site, calls) = (0x1234, 50_000);
    let mut histogram = [0; 592];
    histogram[179] = calls;
    let mut words = vec![u64::from_le_bytes(*b"monompRC"), 1];
    words.extend(record(1, &[41, 40, 0, 64, 4000, 0, 0, 0, 10, 9]));
    words.extend(record(200, &[1, 2, 3]));
    words.extend(record(4, &[1_000_000_000, 63, 0, 0, 0, 0, 0, 0, 0, 0, 0, 99]));
    words
        .extend(record(5, &[&[site, 64, calls, calls * 20_000, 20_000, 20_000, calls * 128], &histogram[..]].concat()));
    for member in 0..64 {
        words.extend(record(6, &[site, 64, member, calls, calls * 128, calls * 64, 0, 0, 0, 0]));
    }
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn a_large_team_is_told_a_size_that_suits_the_region_and_one_that_suits_the_quota() {
    let scratch = common::scratch();
    let saved = scratch.write("saved", recording_of_a_large_throttled_team());
    let (_, report) = profile_with(|command| command.arg("--read").arg(&saved));
    assert_eq!(advice(&report, "throttled")["threads"], 4);
    assert_eq!(advice(&report, "too_small")["threads"], 2);
    let region = region(&report, "0x1234");
    assert_eq!((&region["calls"], &region["median_ns"]), (&50_000.into(), &20_000.into()));
    assert_eq!((number(&region["work_share"]), number(&region["imbalance_share"])), (0.0064, 0.0));
}

#[test]
fn a_damaged_recording_is_refused_or_read_but_never_crashes_the_reader() {
    let (scratch, sound) = (common::scratch(), recording_of_a_large_throttled_team());
    let mut state = 7u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    for index in 0..300 {
        let mut bytes = sound.clone();
        for _ in 0..4 {
            let word = 8 * [random(40), random(sound.len() / 8)][random(2)];
            bytes[word..word + 8].copy_from_slice(&[0, 1, u64::MAX, 1 << random(64)][random(4)].to_le_bytes());
        }
        bytes.truncate([sound.len(), random(sound.len())][usize::from(index % 4 == 0)]);
        scratch.write(index.to_string(), bytes);
    }
    let (outcome, report) = profile_with(|command| command.arg("--read").arg(&*scratch));
    assert!(outcome.exits_with(2).stderr.contains("this monomp reads version 1"));
    assert!(list(&report["processes"]).len() > 100);
}
