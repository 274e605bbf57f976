//! Names never reach the terminal with raw control characters, and printed commands can be pasted into a shell.

use crate::common::{self, Compiler, Outcome, Run};
use std::path::Path;

/// ESC, a bell, the one-character CSI, and a line break.
const HOSTILE: &str = "a\x1b[2J\x07\u{9b}b\nc";

#[track_caller]
fn assert_tame(outcome: &Outcome) {
    let printed = format!("{}{}", outcome.stdout, outcome.stderr);
    assert!(printed.contains("[2J"), "the name is missing: {outcome}");
    assert!(!printed.contains(['\x1b', '\x07', '\u{9b}']) && !printed.contains("b\nc"), "{printed:?}");
}

fn shapes() -> std::process::Command {
    let mut program =
        common::command(Compiler::Gcc.build(Path::new("tests/integration/profile/shapes.c"), &["-fopenmp"]));
    program.on_monomp();
    program
}

/// Runs a printed command, with this build as `monomp`.
fn paste(line: &str) -> Outcome {
    let script = format!("monomp() {{ \"$0\" \"$@\"; }}\n{line}");
    common::command("bash").args(["-c", &script]).arg(common::monomp_path()).run().success()
}

#[test]
fn no_command_prints_a_control_character_from_a_name() {
    let scratch = common::scratch();
    let directory = scratch.write(format!("{HOSTILE}/file"), "").parent().unwrap().to_owned();
    let commands = [
        "{}",
        "libdir {}",
        "libdir --{}",
        "bench --cases {}",
        "bench {}",
        "bench --json {}/absent/out",
        "bench --json {}/out --svg {}/out",
        "doctor {}/absent",
        "doctor --json {}/file",
        "doctor -- {}/absent",
        "adopt {}",
        "adopt {}/file",
        "restore {}",
        "install --prefix {}",
        "uninstall --prefix {}",
        "profile -- {}/absent",
        "profile --read {}",
        "profile --read {}/file",
        "profile --json {}/absent/out -- true",
    ];
    for command in commands {
        let words = command.split(' ').map(|word| word.replace("{}", directory.to_str().unwrap()));
        assert_tame(&common::monomp().args(words).run());
    }
    let mut staged = common::monomp();
    assert_tame(&staged.args(["install", "--prefix", "/usr"]).env("DESTDIR", &directory).run().success());
    assert_tame(
        &common::monomp()
            .args(["profile", "--json", "/dev/stdout", "--"])
            .arg(shapes().get_program())
            .args(["even", HOSTILE])
            .run(),
    );
}

#[test]
fn the_library_escapes_the_path_of_a_profile() {
    let scratch = common::scratch();
    for (path, arguments) in [(HOSTILE.into(), "small_files flood"), (format!("absent/{HOSTILE}"), "even")] {
        assert_tame(&shapes().args(arguments.split(' ')).env("MONOMP_TRACE", scratch.join(path)).run().success());
    }
}

#[test]
fn the_command_that_reads_a_profile_can_be_pasted() {
    let scratch = common::scratch();
    for name in ["it's $HOME; *", HOSTILE] {
        let outcome = shapes().arg("resizing").env("MONOMP_PROFILE", scratch.join(name)).run().success();
        assert!(paste(outcome.stderr.split_once("to see it: ").unwrap().1).stdout.contains("empty ("));
    }
}

#[test]
fn the_commands_that_install_suggests_can_be_pasted() {
    let scratch = common::scratch();
    let mut install = common::monomp();
    let outcome = install.args(["install", "--prefix"]).arg(scratch.join("it's a & b")).env_remove("DESTDIR").run();
    let [_, cmake, pkg_config] = outcome.stdout.lines().collect::<Vec<_>>()[..] else { panic!("{outcome}") };
    assert!(paste(pkg_config).stdout.contains("-lgomp-monomp"));
    paste(&format!("cmake() {{ test -f \"${{1#*=}}\"; }}\n{cmake}"));
}
