//! Libraries that come and go, and processes that change directory.

use super::*;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

const SOURCE: &str = "tests/integration/profile/plugin.c";

fn plugin(compiler: Compiler, name: &str, flags: &str, output: &Path) {
    fs::create_dir_all(output.parent().unwrap()).unwrap();
    let flags = format!("-fopenmp -shared -fPIC -DNAME={name} {flags}");
    compiler.build_to(SOURCE.as_ref(), &flags.split_whitespace().collect::<Vec<_>>(), output);
}

/// Profiles the host in `directory`, with a timeline in trace.json there.
fn host(directory: &Path, script: &str) -> (Outcome, Value) {
    let host = Compiler::Gcc.build(SOURCE.as_ref(), &["-ldl"]);
    let (outcome, report) = profile_with(|command| {
        command.current_dir(directory).args(["--trace", "trace.json"]).arg(host).args(script.split_whitespace())
    });
    assert!(!outcome.stderr.contains("no names"), "{outcome}");
    (outcome.success(), report)
}

#[test]
fn plugins_that_take_turns_at_one_address_keep_their_own_rows() {
    for (compiler, flags) in [(Compiler::Gcc, ""), (Compiler::Clang, ""), (Compiler::Gcc, "-Wl,--build-id=none")] {
        let scratch = common::scratch();
        for name in ["first", "other"] {
            plugin(compiler, name, flags, &scratch.join(name));
        }
        let turn = "open ./first run first close open ./other run other run other close ";
        let (outcome, report) = host(&scratch, &turn.repeat(200));
        let addresses: Vec<_> = outcome.stdout.lines().collect();
        assert!(addresses.chunks(3).any(|turn| turn[0] == turn[1]), "no address was reused");
        assert_eq!(list(&report["regions"]).len(), 2, "{report:#}");

        let events = read_json(&scratch.join("trace.json"));
        for (name, calls) in [("first", 200), ("other", 400)] {
            let row = region(&report, name);
            assert_eq!((&row["calls"], &row["tasks"]), (&calls.into(), &(2 * calls).into()), "{row}");
            let slices = list(&events["traceEvents"]).iter().filter(|event| event["name"] == name);
            assert_eq!(slices.filter(|event| event["cat"] == "work" || event["cat"] == "task").count(), 4 * calls);
        }
    }
}

#[test]
fn plugins_with_one_relative_name_are_told_apart() {
    let scratch = common::scratch();
    for name in ["first", "other"] {
        plugin(Compiler::Gcc, name, "", &scratch.join(name).join("plugin.so"));
    }
    let turn = "cd first open ./plugin.so cd ../other run first close open ./plugin.so cd .. run other close ";
    let (_, report) = host(&scratch, &turn.repeat(3));
    for name in ["first", "other"] {
        let row = region(&report, name);
        assert!(row["calls"] == 3 && row["library"].as_str().unwrap().ends_with(&format!("{name}/plugin.so")), "{row}");
    }
}

#[test]
fn identical_copies_keep_their_own_rows() {
    let scratch = common::scratch();
    plugin(Compiler::Gcc, "same", "", &scratch.join("a.so"));
    fs::copy(scratch.join("a.so"), scratch.join("b.so")).unwrap();
    let (_, report) = host(&scratch, &"open ./a.so run same close open ./b.so run same close ".repeat(3));
    assert_eq!(list(&report["regions"]).iter().map(|row| number(&row["calls"])).collect::<Vec<_>>(), [3.0, 3.0]);
}

#[test]
fn a_relative_name_is_found_after_leaving_a_directory_with_any_name() {
    let scratch = common::scratch();
    let directory = scratch.join(OsStr::from_bytes(b"caf\xe9\n (deleted)"));
    plugin(Compiler::Gcc, "solve", "", &directory.join("plugin.so"));
    assert_eq!(region(&host(&directory, "open ./plugin.so cd / run solve").1, "solve")["calls"], 1);
}

#[test]
fn a_program_that_is_started_through_the_loader_keeps_its_names() {
    let program = shapes(Compiler::Gcc);
    let loader = common::command("patchelf").arg("--print-interpreter").arg(&program).run().success().stdout;
    let (_, report) = profile_with(|command| command.arg(loader.trim_end()).arg(&program).arg("resizing"));
    assert_eq!(region(&report, "empty")["calls"], 30);
}
