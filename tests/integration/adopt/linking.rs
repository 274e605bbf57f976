//! What is built in an adopted directory asks for the runtime that was there.

use super::{adopted_library, monomp};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, assert_asks_for, assert_on_monomp_alone, assert_one_pool};
use crate::trees::{self, shell};
use std::fs;

#[test]
fn each_runtimes_soname_and_versions_outlast_the_adoption() {
    let (libomp, hashed) = (trees::runtime_of(Compiler::Clang), trees::HASHED_NAME);
    let cases = [
        (Compiler::Gcc, "gnu/lib", "-L{}".to_owned(), "libgomp.so.1"),
        (Compiler::Clang, "llvm/lib", "-L{}".to_owned(), libomp.0.as_str()),
        (Compiler::Gcc, "site/package.libs", format!("{{}}/{hashed}"), hashed),
    ];
    // The library itself has the soname of the runtime nearest the top, and the others have link libraries.
    for nearest in ["gnu/lib", "llvm/lib", "site/package.libs"] {
        let scratch = common::scratch();
        let root = scratch.join("root");
        trees::copy(&trees::runtime_of(Compiler::Gcc).1, &root.join("gnu/lib/libgomp.so.1.0.0"));
        trees::copy(&libomp.1, &root.join("llvm/lib").join(&libomp.0));
        trees::wheel(&root.join("site"), "package", hashed);
        shell("cd gnu/lib; ln -s libgomp.so.1.0.0 libgomp.so.1; ln -s libgomp.so.1 libgomp.so", &root);
        shell(&format!("cd llvm/lib; test -e libomp.so || ln -s {} libomp.so", libomp.0), &root);
        shell(&format!("mv {nearest} top; ln -s ../top {nearest}"), &root);
        monomp("adopt", &root).success();

        let programs = cases.each_ref().map(|(compiler, directory, flag, soname)| {
            let (directory, program) =
                (root.join(directory).display().to_string(), scratch.join(format!("for-{soname}")));
            let flags =
                [flag.replace("{}", &directory), format!("-Wl,-rpath,{directory},--fatal-warnings,--as-needed")];
            probe::link(*compiler, &flags, &program);
            assert_asks_for(&program, soname);
            let mut run = common::command(&program);
            run.arg(root.join("gnu/lib/libgomp.so")).arg(root.join("llvm/lib/libomp.so"));
            assert_on_monomp_alone(&run.arg(root.join("site/package/probe.so")).run(), 1);
            program
        });
        let report = common::monomp().args(["doctor", "--json"]).arg(&root).args(&programs).run().success().stdout;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report["runtimes"][0]["path"], adopted_library(&root).to_str().unwrap(), "{report:#}");
        assert!(report["runtimes"][0]["copies"][0].is_null() && report["problems"][0].is_null(), "{report:#}");

        monomp("restore", &root).success();
        for program in programs {
            assert_one_pool(&common::command(program).env("LD_BIND_NOW", "1").run(), 1);
        }
    }
}

#[test]
fn a_link_from_outside_to_the_main_runtime_still_works() {
    let scratch = common::scratch();
    let root = scratch.join("root");
    trees::application(&root);
    trees::wheel(&root.join("site"), "package", trees::HASHED_NAME);
    std::os::unix::fs::symlink(root.join("lib/libgomp.so.1"), scratch.join("libgomp.so.1")).unwrap();
    monomp("adopt", &root).success();
    let mut program = common::command(probe::program(Compiler::Gcc));
    assert_on_monomp_alone(&program.env("LD_LIBRARY_PATH", &*scratch).run(), 1);
}

#[test]
fn a_file_copied_onto_a_link_library_is_not_thrown_away() {
    let root = common::scratch();
    trees::application(&root);
    trees::wheel(&root.join("site"), "package", trees::HASHED_NAME);
    monomp("adopt", &root).success();
    let link_library = fs::canonicalize(root.join("site/package.libs").join(trees::HASHED_NAME)).unwrap();
    fs::remove_file(&link_library).unwrap();
    trees::distinct_runtime(&link_library, "newer");
    for command in ["adopt", "restore"] {
        super::guards::refuses(command, &root, &root, "no longer monomp");
    }
}
