//! Apart from its runtime, a command is as it would be without the launcher.

use super::{launch, shell};
use crate::common::{self, Compiler, Run};
use crate::probe;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

fn executable(scratch: &common::Scratch, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let file = probe::copy(scratch.write("draft", contents), scratch.join(name));
    common::command("chmod").arg("+x").arg(&file).run().success();
    file
}

#[test]
fn the_process_and_its_ending_are_the_commands_own() {
    launch("sh").args(["-c", "exit 42"]).run().exits_with(42);
    assert_eq!(launch("sh").args(["-c", "kill -TERM $$"]).run().status.signal(), Some(libc::SIGTERM));
    let ids = shell("echo $$; exec \"$0\" run sh -c 'echo $$'").run().success().stdout;
    assert_eq!(ids.lines().next(), ids.lines().nth(1));
}

#[test]
fn failures_to_start_exit_as_in_a_shell() {
    let scratch = common::scratch();
    let cases = [
        ("no-such-command".into(), 127, "command not found"),
        ("".into(), 127, "command not found"),
        (scratch.join("absent"), 127, "command not found"),
        (executable(&scratch, "orphan", "#!/no/such/interpreter\n"), 127, "interpreter"),
        (scratch.write("plain", "true\n"), 126, "Permission denied"),
        ("plain".into(), 126, "Permission denied"),
        (scratch.to_path_buf(), 126, "is a directory"),
        (executable(&scratch, "garbage", b"\x01\x00\x02\n"), 126, "Exec format error"),
    ];
    for (command, status, words) in cases {
        let outcome = launch(command).env("PATH", &*scratch).run().exits_with(status);
        assert!(outcome.stderr.starts_with("monomp: ") && outcome.stderr.contains(words), "{outcome}");
    }
    common::monomp().arg("run").run().exits_with(2);
}

#[test]
fn scripts_run_with_or_without_a_first_line() {
    let scratch = common::scratch();
    for (name, first_line) in [("bare", ""), ("direct", "#!/bin/sh\n"), ("indirect", "#!/usr/bin/env sh\n")] {
        let script = executable(&scratch, name, format!("{first_line}echo \"$1\""));
        let outcome = launch(script).arg("word").run().success();
        assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("word\n", ""));
    }
}

#[test]
fn arguments_and_variables_pass_unchanged() {
    let odd = OsStr::from_bytes(b"\xff\xfe");
    let mut command = common::monomp();
    command.args([
        "run",
        "sh",
        "-c",
        "printf '%s|' \"$@\" \"$ODD\" | tr '\\377\\376' AB",
        "sh",
        "--help",
        "--",
        "",
        "--audit",
    ]);
    assert_eq!(command.arg(odd).env("ODD", odd).run().success().stdout, "--help|--||--audit|AB|AB|");
    assert_eq!(launch("cat").arg("/proc/self/cmdline").run().success().stdout, "cat\0/proc/self/cmdline\0");
}

#[test]
fn signal_dispositions_and_streams_are_the_callers() {
    let scratch = common::scratch();
    let source = "#include <fcntl.h>\n#include <signal.h>\n#include <stdio.h>\n\
        int main(void) {\n\
            for (int number = 1; number < 32; number++) printf(\"%d\", signal(number, SIG_DFL) == SIG_IGN);\n\
            for (int file = 0; file < 16; file++) printf(\" %d\", fcntl(file, F_GETFD));\n\
        }";
    let program = Compiler::Gcc.build(&scratch.write("state.c", source), &["-O1"]);
    let mut states = Vec::new();
    for setup in [":", "trap '' PIPE", "trap '' INT HUP", "exec <&- 2>&-", "exec 7</dev/null"] {
        let [direct, launched] = ["", "\"$0\" run"]
            .map(|launcher| shell(&format!("{setup}; exec {launcher} \"$1\"")).arg(&program).run().success().stdout);
        assert_eq!(direct, launched, "after {setup}");
        states.push(direct);
    }
    assert_ne!(states[0], states[1]);
}

#[test]
fn libraries_with_much_static_tls_still_load() {
    let scratch = common::scratch();
    let library = |name: &str, size: usize| {
        let source = format!("__thread char block_{name}[{size}]; char *{name}(void) {{ return block_{name}; }}");
        let source = scratch.write(format!("{name}.c"), source);
        Compiler::Gcc.build(&source, &["-shared", "-fPIC", "-ftls-model=initial-exec"]).display().to_string()
    };
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/prctl.h>\nchar *small(void), *large(void);\n\
        int main(int count, char **words) {\n\
            char name[16];\n\
            prctl(PR_GET_NAME, name);\n\
            printf(\"%s %d %s %s\", name, count + *small() + *large(), words[1], getenv(\"GLIBC_TUNABLES\"));\n\
        }";
    let program =
        Compiler::Gcc.build(&scratch.write("user.c", source), &[library("small", 3000), library("large", 300_000)]);
    std::os::unix::fs::symlink(program, scratch.join("alias")).unwrap();
    let tunables = "glibc.malloc.check=0";
    // doctor adds a second audit library, and only one of the two may restart the program.
    for launcher in ["\"$0\" run", "\"$0\" doctor --", "\"$0\" doctor -- \"$0\" run"] {
        let mut command = shell(&format!("{launcher} sh -c '\"$0\" word; echo' \"$1\""));
        let outcome = command.arg(scratch.join("alias")).env("GLIBC_TUNABLES", tunables).run().success();
        assert_eq!(outcome.stdout.lines().next(), Some(&*format!("alias 2 word {tunables}")), "{outcome}");
    }
}
