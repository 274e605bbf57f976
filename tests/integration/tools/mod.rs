//! OMPT: a tool of our own that checks every event, and Archer under ThreadSanitizer.

use crate::common::{self, Compiler, Outcome, Run, command};
use std::path::{Path, PathBuf};
use std::process::Command;

const FINALISED: &str = "finalised with 0 scopes and 0 tasks open";

fn build(compiler: Compiler, name: &str, flags: &[&str]) -> PathBuf {
    let shared = ["-O1", "-g", "-Ic_tests", "-Wl,--enable-new-dtags"];
    compiler.build(&Path::new("tests/integration/tools").join(name), &[&shared[..], flags].concat())
}

fn checker() -> PathBuf {
    build(Compiler::Gcc, "checker.c", &["-shared", "-fPIC", "-idirafter", "include"])
}

fn constructs(compiler: Compiler) -> Command {
    let mut program = command(build(compiler, "constructs.c", &["-fopenmp"]));
    program.on_monomp();
    program
}

/// Each line is a subject, a kind, how often it came, and how often with an address in the program.
fn assert_counts(outcome: &Outcome) {
    let expected = [
        "control: 34",
        "thread 1: 1, 0",
        "thread 2: 2, 0",
        "region 0: 2, 2",
        "implicit 2: 6, 0",
        "task 0: 2002, 0",
        "work 3: 1, 1",
        "work 4: 2, 2",
        "work 7: 1, 1",
        "work 11: 6, 6",
        "work 12: 3, 3",
        "chunk 4: 2000, 0",
        "sync 5: 1, 1",
        "sync 6: 1, 1",
        "sync 9: 6, 2",
        "acquired 3: 3, 3",
        "acquired 5: 3, 3",
        "acquired 7: 7, 7",
        "released 7: 7, 7",
        "other 0: 2002, 2002",
        "other 1: 2, 0",
        "other 2: 1, 0",
        "other 5: 3, 3",
        "other 6: 3012, 0",
    ];
    for line in expected {
        assert!(outcome.stdout.lines().any(|own| own == line), "no line says {line:?}\n{outcome}");
    }
    // The three threads agree on each barrier's kind.
    for line in
        outcome.stdout.lines().filter_map(|line| line.strip_prefix("sync 4: ").or(line.strip_prefix("sync 8: ")))
    {
        assert_eq!(line.split(',').next().unwrap().parse::<u32>().unwrap() % 3, 0, "{outcome}");
    }
    assert!(outcome.stdout.contains(FINALISED) && outcome.stderr.is_empty(), "{outcome}");
}

#[test]
fn a_tool_hears_of_every_construct_from_either_compiler_and_in_a_forked_child() {
    for compiler in Compiler::C {
        for arguments in [&[][..], &["fork"]] {
            let settings = [("OMP_TOOL_LIBRARIES", checker()), ("CHECKER_ADDRESSES", "1".into())];
            assert_counts(&constructs(compiler).args(arguments).envs(settings).run().success());
        }
    }
}

#[test]
fn a_tool_is_found_when_preloaded_or_late_in_a_list_and_beside_a_profile() {
    let (tool, scratch) = (checker().display().to_string(), common::scratch());
    let list = format!("absent.so: libm.so.6 ::{tool}");
    let profile = scratch.display().to_string();
    let ways: [&[(&str, &str)]; 3] = [
        &[("LD_PRELOAD", &tool)],
        &[("OMP_TOOL_LIBRARIES", &list)],
        &[("OMP_TOOL_LIBRARIES", &tool), ("MONOMP_PROFILE", &profile)],
    ];
    for way in ways {
        assert_counts(
            &constructs(Compiler::Gcc).envs(way.iter().copied()).env("CHECKER_ADDRESSES", "1").run().success(),
        );
    }
}

#[test]
fn a_program_runs_on_without_a_tool_and_says_why() {
    let run = |name: &str, value: &str| {
        let mut program = constructs(Compiler::Clang);
        program.env("OMP_TOOL_LIBRARIES", checker()).env("OMP_TOOL_VERBOSE_INIT", "stdout").env(name, value);
        let outcome = program.run().success();
        assert!(outcome.stdout.contains("no tool was loaded") && outcome.stdout.contains("control: -2"), "{outcome}");
        outcome
    };
    assert!(run("OMP_TOOL", " Disabled ").stdout.contains("OMP_TOOL is disabled"));
    assert!(run("CHECKER_DECLINES", "1").stdout.contains("declined"));
    assert!(run("OMP_TOOL_LIBRARIES", "absent.so").stderr.contains("absent.so: cannot open"));
    assert!(run("OMP_TOOL_LIBRARIES", "libm.so.6").stderr.contains("it has no ompt_start_tool"));
}

#[test]
fn events_nest_in_the_stress_program_while_a_signal_handler_asks() {
    let plugin = |compiler: Compiler| {
        compiler.build(Path::new("c_tests/stress.c"), &["-O2", "-fopenmp", "-DPLUGIN", "-shared", "-fPIC", "-latomic"])
    };
    let outcome = command(Compiler::Gcc.build(Path::new("c_tests/stress.c"), &["-O2", "-latomic"]))
        .args(Compiler::C.map(plugin))
        .args(["1", "2", "12"])
        .envs([("OMP_CANCELLATION", "true"), ("CHECKER_SAMPLES", "1")])
        .env("OMP_TOOL_LIBRARIES", checker())
        .on_monomp()
        .run()
        .success();
    assert!(outcome.stdout.contains("no fault found") && outcome.stdout.contains("after some samples"), "{outcome}");
}

/// Nothing names Archer, so this also tests the fall-back to it.
#[test]
fn thread_sanitizer_shows_true_races_and_no_others() {
    for compiler in Compiler::C {
        let program = build(compiler, "races.c", &["-fopenmp", "-fsanitize=thread"]);
        let run = |arguments: &[&str]| {
            // Older sanitizers cannot start under the wider address randomisation of newer kernels.
            let mut fixed = command("setarch");
            fixed.arg("-R").arg(&program).args(arguments);
            fixed.env("TSAN_OPTIONS", "ignore_noninstrumented_modules=1").on_monomp().run()
        };
        let cases = run(&[]).success().stdout;
        assert!(cases.lines().count() >= 10);
        for case in cases.lines() {
            let sound = run(&[case]).success();
            assert!(sound.stderr.is_empty(), "{sound}");
            let racy = run(&[case, "racy"]).exits_with(66);
            let reports = racy.stderr.matches("WARNING: ThreadSanitizer").count();
            assert_eq!(racy.stderr.matches("global 'contested'").count(), reports, "{racy}");
        }
    }
}
