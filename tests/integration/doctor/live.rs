//! Running processes and watched commands.

use super::{Report, doctor, while_waiting};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, HASHED_NAME};

#[test]
fn a_process_shows_what_it_opened_and_its_own_settings() {
    let scratch = common::scratch();
    let extension = probe::wheel(&scratch, "trees", HASHED_NAME);
    let mut command = common::command(probe::copy(probe::program(Compiler::Clang), scratch.join("server")));
    command.arg(extension).arg("--wait").env("OMP_NUM_THREADS", "5");
    let report = while_waiting(&mut command, |id| Report::of(&mut doctor(["--pid", id]), 1));
    assert_eq!(report.chain("GNU"), ["server", "extension.so", HASHED_NAME]);
    assert_eq!((report.vendors(), &report.0["machine"]["default_threads"]), (vec!["GNU", "LLVM"], &5.into()));
}

#[test]
fn a_command_shows_what_its_children_open() {
    let scratch = common::scratch();
    probe::wheel(&scratch, "trees", HASHED_NAME);
    probe::copy(probe::program(Compiler::Clang), scratch.join("child"));
    let script = "cd \"$0\"; ./child trees/extension.so; exit 3";
    let report = Report::of(doctor(["--", "sh", "-c", script]).arg(&*scratch), 1);
    assert_eq!(report.chain("GNU"), ["child", "extension.so", HASHED_NAME]);
    assert_eq!((report.vendors(), &report.0["command_status"]), (vec!["GNU", "LLVM"], &3.into()));
    assert_eq!(report.column("skipped", "path"), [""; 0]);
}

#[test]
fn a_command_under_the_launcher_is_healthy() {
    let mut command = doctor(["--"]);
    command.arg(common::monomp_path()).arg("run").arg(probe::host()).args(Compiler::C.map(probe::library));
    assert_eq!(Report::of(&mut command, 0).vendors(), ["monomp"]);
}

#[test]
fn a_static_command_is_read_from_its_file_and_keeps_its_output() {
    let outcome = common::monomp().args(["doctor", "--"]).arg(probe::program_with_runtime_inside("-static")).run();
    probe::assert_one_pool(&outcome, 1);
    assert!(outcome.stdout.contains("GNU libgomp, statically linked"), "{outcome}");
}
