//! Each piece of advice, on a program with that fault.

use super::*;
use std::thread::available_parallelism;

/// The kinds of advice, less those that the machine's other work can rightly cause.
fn kinds(report: &Value) -> Vec<&str> {
    let kinds = list(&report["advice"]).iter().map(|advice| advice["kind"].as_str().unwrap());
    kinds.filter(|kind| !["competing", "oversubscribed", "throttled", "balance"].contains(kind)).collect()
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
    assert!(outcome.stderr.contains("3 processes of this command are competing"), "{outcome}");
    assert_eq!(list(&advice(&report, "balance")["variables"]), ["MONOMP_BALANCE=true"]);
}

#[test]
fn a_process_that_competes_with_its_own_threads_does_not_blame_other_jobs() {
    if available_parallelism().unwrap().get() < 2 {
        return eprintln!("skipped: on one CPU a team of two is oversubscribed all by itself");
    }
    let (outcome, report) = profile(&inside(Compiler::Gcc), "beside_other_threads");
    assert_eq!(kinds(&report), ["other_pool"], "{outcome}");
    // Unless other jobs really did take much of the two CPUs.
    let pool = &report["processes"][0];
    let had_company = number(&pool["other_threads_ns"]) < 1.2 * number(&pool["elapsed_ns"]);
    assert!(
        had_company || !outcome.stderr.contains("Other jobs") && !outcome.stderr.contains("--balance"),
        "{outcome}"
    );
}

/// Profiles a shape, and again with the variables that the advice names.
fn follow(program: &Path, shape: &str, kind: &str) -> [Value; 2] {
    let (_, before) = profile(program, shape);
    let variables = list(&advice(&before, kind)["variables"]).iter().map(|it| it.as_str().unwrap().split_once('='));
    let variables: Vec<_> = variables.map(Option::unwrap).collect();
    assert!(!variables.is_empty(), "{before:#}");
    let (_, after) = profile_with(|command| command.envs(variables).arg(program).arg(shape));
    assert!(!kinds(&after).contains(&kind), "{after:#}");
    [before, after]
}

#[test]
fn the_schedule_that_is_advised_has_a_chunk_and_evens_the_work() {
    for compiler in Compiler::C {
        let [before, after] = follow(&inside(compiler), "ramp", "imbalanced");
        assert_eq!(list(&advice(&before, "imbalanced")["variables"]), ["OMP_SCHEDULE=dynamic,2"]);
        let waiting = [&before, &after].map(|report| number(&region(report, "ramp")["imbalance_share"]));
        assert!(waiting[1] < waiting[0] / 2.0, "{waiting:?}");
    }
}

#[test]
fn no_schedule_is_advised_where_none_could_help() {
    for compiler in Compiler::C {
        assert_eq!(kinds(&profile(&shapes(compiler), "phases").1), [""; 0]);
        assert_eq!(kinds(&profile(&inside(compiler), "one_each by_hand").1), [""; 0]);
    }
}

#[test]
fn a_schedule_is_advised_only_for_code_that_the_user_can_change() {
    let scratch = common::scratch();
    let installed = scratch.join("site-packages/shapes");
    fs::create_dir(installed.parent().unwrap()).unwrap();
    Compiler::Gcc.build_to(Path::new(SHAPES), &["-fopenmp", "-O1"], &installed);
    assert_eq!(kinds(&profile(&installed, "lopsided").1), [""; 0]);
    let (outcome, _) = profile(&shapes(Compiler::Gcc), "lopsided");
    assert!(outcome.stderr.contains("schedule(dynamic, 1 + n / 32)"), "{outcome}");
    assert!(!outcome.stderr.contains("OMP_SCHEDULE"), "{outcome}");
}

#[test]
fn a_library_is_not_limited_for_its_small_regions_at_the_cost_of_its_large_ones() {
    let scratch = common::scratch();
    let installed = scratch.join("site-packages/shapes");
    fs::create_dir(installed.parent().unwrap()).unwrap();
    Compiler::Gcc.build_to(Path::new(SHAPES), &["-fopenmp", "-O1"], &installed);
    assert!(profile(&installed, "tiny").0.stderr.contains("omp_set_num_threads(1)"));
    let (_, report) = profile(&installed, "tiny even even even even");
    // On a busy machine the small regions can take so long that limiting both does pay.
    let (small, large) = (region(&report, "empty"), region(&report, "even"));
    let loss = number(&large["total_ns"]) * (2.0 * number(&large["work_share"]) - 1.0);
    let promised: f64 = list(&report["advice"]).iter().filter_map(|it| it["saving_ns"].as_f64()).sum();
    assert!(promised <= (number(&small["total_ns"]) - loss).max(0.0), "{report:#}");
}

#[test]
fn savings_add_up_to_less_than_the_run_when_regions_overlap() {
    let (_, report) = profile(&inside(Compiler::Gcc), "overlapping");
    let savings: Vec<f64> = list(&report["advice"]).iter().filter_map(|it| it["saving_ns"].as_f64()).collect();
    assert!(!savings.is_empty(), "{report:#}");
    assert!(savings.iter().sum::<f64>() < 0.6 * number(&report["processes"][0]["elapsed_ns"]), "{report:#}");
}

#[test]
fn keeping_the_heap_ends_the_page_faults_that_it_is_advised_for() {
    let reports = follow(&inside(Compiler::Gcc), "temporaries", "page_faults");
    let [before, after] = reports.map(|report| number(&report["processes"][0]["page_faults"]));
    assert!(after < before / 4.0, "{before} {after}");
    assert!(!kinds(&profile(&inside(Compiler::Gcc), "first_touch").1).contains(&"page_faults"));
}

#[test]
fn a_tree_of_tiny_tasks_is_overhead_until_it_has_a_cutoff() {
    for compiler in Compiler::C {
        let (_, report) = profile(&inside(compiler), "tiny_tasks");
        assert_eq!(kinds(&report), ["tiny_tasks"], "{report:#}");
        assert!(number(&report["regions"][0]["work_share"]) < 0.75, "{report:#}");
        assert_eq!(kinds(&profile(&inside(compiler), "cut_off_tasks").1), [""; 0]);
    }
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
    read_damaged(&recording_of_a_large_throttled_team());

    let scratch = common::scratch();
    let mut command = common::command(inside(Compiler::Gcc));
    command.args(["constructs", "two_tasks", "labels"]).on_monomp().env("MONOMP_PROFILE", scratch.join("saved"));
    command.run().success();
    read_damaged(&fs::read(scratch.join("saved")).unwrap());
}

fn read_damaged(sound: &[u8]) {
    let scratch = common::scratch();
    let in_use: Vec<usize> = (0..sound.len() / 8).filter(|word| sound[8 * word..][..8] != [0; 8]).collect();
    let mut state = 7u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    for index in 0..300 {
        let mut bytes = sound.to_vec();
        for _ in 0..4 {
            let word = 8 * [random(40), random(sound.len() / 8), in_use[random(in_use.len())]][random(3)];
            bytes[word..word + 8].copy_from_slice(&[0, 1, u64::MAX, 1 << random(64)][random(4)].to_le_bytes());
        }
        bytes.truncate([sound.len(), random(sound.len())][usize::from(index % 4 == 0)]);
        scratch.write(index.to_string(), bytes);
    }
    let (outcome, report) = profile_with(|command| command.arg("--read").arg(&*scratch));
    assert!(outcome.exits_with(2).stderr.contains("this monomp reads version 1"));
    assert!(list(&report["processes"]).len() > 100);
}
