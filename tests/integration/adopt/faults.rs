//! A kill or a full disk at every step of both commands.

use super::monomp;
use crate::common::{self, Compiler, Outcome, Run};
use crate::trees::{self, snapshot};
use std::fs;
use std::path::Path;

fn with_fault(fault: &str, at: Option<usize>, command: &str, root: &Path) -> Outcome {
    let injector = Compiler::Gcc.build(Path::new("tests/integration/adopt/fault.c"), &["-shared", "-fPIC"]);
    let mut program = common::monomp();
    program.env("LD_PRELOAD", injector).env("FAULT", fault).envs(at.map(|step| ("FAULT_AT", step.to_string())));
    program.arg(command).arg(root).run()
}

fn survives_at_every_step(fault: &str, command: &str) {
    let scratch = common::scratch();
    let [plain, adopted, stopped, twin] = ["plain", "adopted", "stopped", "twin"].map(|name| scratch.join(name));
    trees::application(&plain);
    trees::wheel(&plain.join("lib/python3.11/site-packages"), "package", trees::HASHED_NAME);
    trees::copy_tree("-a", &plain, &adopted);
    monomp("adopt", &adopted).success();
    let (as_plain, as_adopted) = (snapshot(&plain), snapshot(&adopted));
    let finish = |command, root| with_fault("none", None, command, root).success();

    for step in 1.. {
        trees::copy_tree("-a", if command == "adopt" { &plain } else { &adopted }, &stopped);
        let outcome = with_fault(fault, Some(step), command, &stopped);
        if !outcome.stderr.contains("fault reached") {
            outcome.success();
            assert!(step > 10, "the injector saw too few of the program's calls");
            return;
        }
        if fault == "full" && !outcome.status.success() {
            assert!(outcome.exits_with(2).stderr.contains("No space left"));
        }
        common::command(stopped.join("bin/app")).run().success();

        trees::copy_tree("-a", &stopped, &twin);
        finish("adopt", &stopped);
        assert_eq!(snapshot(&stopped), as_adopted, "adopt after step {step}");
        finish("restore", &twin);
        assert_eq!(snapshot(&twin), as_plain, "restore after step {step}");
        [&stopped, &twin].into_iter().for_each(|root| fs::remove_dir_all(root).unwrap());
    }
}

#[test]
fn adopt_survives_a_kill() {
    survives_at_every_step("kill", "adopt");
}

#[test]
fn adopt_survives_a_full_disk() {
    survives_at_every_step("full", "adopt");
}

#[test]
fn restore_survives_a_kill() {
    survives_at_every_step("kill", "restore");
}

#[test]
fn restore_survives_a_full_disk() {
    survives_at_every_step("full", "restore");
}

#[test]
fn both_commands_survive_a_kill_among_moved_links_of_version_1() {
    let scratch = common::scratch();
    let [plain, moved, stopped] = ["plain", "moved", "stopped"].map(|name| scratch.join(name));
    super::version_1::build(&plain, &moved);
    for root in [&plain, &moved] {
        trees::shell("mkdir opt; mv app-1 opt/app; cp -a opt/app/second opt/second", root);
        trees::distinct_runtime(&root.join("app-1/first/libgomp.so.1"), "newer");
    }
    let as_plain = snapshot(&plain);
    for command in ["adopt", "restore"] {
        for step in 1.. {
            trees::copy_tree("-a", &moved, &stopped);
            let is_over = with_fault("kill", Some(step), command, &stopped).status.success();
            with_fault("none", None, "restore", &stopped).success();
            assert_eq!(snapshot(&stopped), as_plain, "{command}, step {step}");
            fs::remove_dir_all(&stopped).unwrap();
            if is_over {
                break;
            }
        }
    }
}

#[test]
fn originals_are_copied_where_there_are_no_hard_links() {
    let root = common::scratch();
    trees::application(&root);
    let modified = || fs::symlink_metadata(root.join("lib/libgomp.so.1")).unwrap().modified().unwrap();
    let before = (snapshot(&root), modified());
    with_fault("no-hard-links", None, "adopt", &root).success();
    assert!(root.join("lib/libgomp.so.1").is_symlink());
    with_fault("no-hard-links", None, "restore", &root).success();
    assert_eq!((snapshot(&root), modified()), before);
}
