//! Executables and libraries.

use super::{Report, doctor};
use crate::common::{self, Compiler, Run};
use crate::probe;
use serde_json::json;

#[test]
fn at_most_one_runtime_is_healthy() {
    assert_eq!(Report::of(&mut doctor([probe::host()]), 0).0["runtimes"], json!([]));
    let gnu = Report::of(&mut doctor([probe::program(Compiler::Gcc)]), 0);
    assert_eq!((gnu.vendors(), gnu.problems()), (vec!["GNU"], vec!["fork_hang"]));
    let llvm = Report::of(&mut doctor([probe::program(Compiler::Clang)]), 0);
    assert_eq!((llvm.vendors(), llvm.problems()), (vec!["LLVM"], vec![]));
    let ours = Report::of(doctor(Compiler::C.map(probe::library)).on_monomp(), 0);
    assert_eq!((ours.vendors(), ours.problems(), &ours.0["cures"]), (vec!["monomp"], vec![], &json!([])));
}

#[test]
fn two_runtimes_conflict_and_the_cure_works() {
    let scratch = common::scratch();
    let program = probe::copy(probe::program(Compiler::Gcc), scratch.join("it's mixed"));
    probe::copy(probe::library(Compiler::Clang), scratch.join("libsolver.so"));
    probe::patch(&program, &["--add-needed", "libsolver.so"]);
    probe::patch(&program, &["--set-rpath", "$ORIGIN"]);

    let report = Report::of(&mut doctor([&program]), 1);
    assert_eq!(report.problems(), ["fork_hang", "two_pools"]);
    assert_eq!(report.chain("LLVM"), ["it's mixed", "libsolver.so", &probe::peer(Compiler::Clang).0]);
    let cure = report.0["cures"][0].as_str().unwrap();
    let mut shell = common::command("/bin/sh");
    probe::assert_on_monomp_alone(
        &shell.args(["-c", cure]).env("PATH", common::monomp_path().parent().unwrap()).run(),
        1,
    );

    let text = common::monomp().arg("doctor").arg(&program).run().exits_with(1).stdout;
    for words in ["2 OpenMP runtimes", "GNU libgomp", "LLVM libomp", "libsolver.so", "Two pools", "Fork hang", cure] {
        assert!(text.contains(words), "{words}\n{text}");
    }
    let mut launched = common::monomp();
    launched.arg("run").arg(common::monomp_path()).args(["doctor", "--json"]).arg(&program);
    assert_eq!(Report::of(&mut launched, 0).vendors(), ["monomp"]);
}

#[test]
fn runtimes_are_known_by_their_contents() {
    let scratch = common::scratch();
    std::os::unix::fs::symlink(probe::peer(Compiler::Clang).1, scratch.join("libgomp.so.1")).unwrap();
    let disguised = Report::of(doctor([probe::program(Compiler::Gcc)]).env("LD_LIBRARY_PATH", &*scratch), 0);
    assert_eq!((disguised.vendors(), disguised.problems()), (vec!["LLVM"], vec!["stand_in"]));

    let renamed = probe::copy(probe::peer(Compiler::Gcc).1, scratch.join("libthreads.so"));
    probe::patch(&renamed, &["--set-soname", "libthreads.so"]);
    let impostor = probe::copy(Compiler::Gcc.build(probe::SOURCE.as_ref(), &["-shared"]), scratch.join("libiomp5.so"));
    let report = Report::of(&mut doctor([&renamed, &impostor, common::monomp_path()]), 0);
    assert_eq!((report.vendors(), report.column("runtimes", "linkage")), (vec!["GNU"], vec!["shared"]));
}

#[test]
fn static_runtimes_are_found_without_symbols() {
    for linkage in ["-static", "-pie"] {
        let report = Report::of(&mut doctor([probe::program_with_runtime_inside(linkage)]), 0);
        assert_eq!((report.vendors(), report.column("runtimes", "linkage")), (vec!["GNU"], vec!["static"]));
        assert_eq!((report.problems(), &report.0["cures"]), (vec!["fork_hang", "static_runtime"], &json!([])));
    }
}

#[test]
fn section_headers_are_not_needed() {
    let scratch = common::scratch();
    let bare = Compiler::C.map(|compiler| {
        let mut bytes = std::fs::read(probe::peer(compiler).1).unwrap();
        // e_shoff, then e_shnum and e_shstrndx.
        bytes[0x28..0x30].fill(0);
        bytes[0x3c..0x40].fill(0);
        scratch.write(compiler.name(), bytes)
    });
    assert_eq!(Report::of(&mut doctor(bare), 1).vendors(), ["GNU", "LLVM"]);
}

#[test]
fn unsupported_imports_and_offload_are_flagged_and_nothing_is_run() {
    let scratch = common::scratch();
    let source = "#include <stdio.h>\n\
        void __kmpc_from_the_future(void), __tgt_register_lib(void), kmp_search(void), GOMP_barrier(void);\n\
        __attribute__((weak)) void omp_optional(void);\n\
        __attribute__((constructor)) void start(void) { fopen(\"ran\", \"w\"); }\n\
        void use(void) { __kmpc_from_the_future(); __tgt_register_lib(); kmp_search(); GOMP_barrier(); omp_optional(); }";
    let library = Compiler::Gcc.build(&scratch.write("future.c", source), &["-shared", "-fPIC"]);
    let report = Report::of(doctor([library]).current_dir(&*scratch), 0);
    assert_eq!(report.problems(), ["device_offload", "no_runtime_linked", "unsupported_import"]);
    assert_eq!(report.0["users"][0]["unsupported"], json!([{"symbol": "__kmpc_from_the_future", "feature": null}]));
    assert!(!scratch.join("ran").exists());

    let source = scratch.write("target.c", "int main(void) {\n#pragma omp target\n;\n}");
    let report = Report::of(&mut doctor([Compiler::Gcc.build(&source, &["-fopenmp", "-foffload=disable"])]), 0);
    assert_eq!(report.column("users", "offload"), ["host_only"]);
}

#[test]
fn bad_arguments_are_errors_and_the_rest_is_still_examined() {
    let scratch = common::scratch();
    for bad in [scratch.join("absent"), scratch.write("notes", "text"), scratch.write("cut", b"\x7fELF\x02\x01")] {
        let report = Report::of(&mut doctor([&bad, &probe::program(Compiler::Gcc)]), 2);
        assert_eq!((report.vendors(), report.column("skipped", "path")), (vec!["GNU"], vec![bad.to_str().unwrap()]));
    }
    doctor(["--pid", "2147483647"]).run().exits_with(2);
    doctor(["--", "no-such-command"]).run().exits_with(2);
}

#[test]
fn settings_and_their_conflicts_are_shown() {
    let settings = [("OMP_NUM_THREADS", "3"), ("OMP_STACKSIZE", "4M"), ("KMP_STACKSIZE", "8M")];
    let machine = &Report::of(doctor([""; 0]).envs(settings), 0).0["machine"];
    assert_eq!((&machine["default_threads"], machine["settings"].as_array().unwrap().len()), (&json!(3), 3));
    let text = common::monomp().arg("doctor").envs(settings).run().success().stdout;
    for words in ["CPUs: ", "quota: ", "OMP_NUM_THREADS=3", "KMP_STACKSIZE=8M", "conflicts with"] {
        assert!(text.contains(words), "{words}\n{text}");
    }
}
