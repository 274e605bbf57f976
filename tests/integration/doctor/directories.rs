//! Environments, sound and broken.

use super::{Report, doctor};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, HASHED_NAME};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

#[test]
fn wheels_with_the_same_runtime_share_it() {
    let scratch = common::scratch();
    for package in ["trees", "vectors"] {
        probe::wheel(&scratch, package, HASHED_NAME);
    }
    let report = Report::of(&mut doctor([&*scratch]), 0);
    assert_eq!(report.0["runtimes"][0]["copies"].as_array().unwrap().len(), 1);
    assert_eq!(report.chain("GNU"), ["extension.so", HASHED_NAME]);

    probe::wheel(&scratch, "graphs", "libgomp-0badcafe.so.1");
    probe::copy(probe::library(Compiler::Gcc), scratch.join("on_the_systems.so"));
    let report = Report::of(&mut doctor([&*scratch]), 1);
    assert_eq!(report.vendors(), ["GNU"; 3]);
    assert!(report.0["cures"][0].as_str().unwrap().starts_with("monomp adopt "));
}

#[test]
fn two_llvm_runtimes_mean_error_15_and_links_are_no_copies() {
    let scratch = common::scratch();
    let runtime = probe::copy(probe::peer(Compiler::Clang).1, scratch.join("lib/libomp.so"));
    symlink("libomp.so", scratch.join("lib/libiomp5.so")).unwrap();
    symlink("lib", scratch.join("lib64")).unwrap();
    fs::hard_link(&runtime, scratch.join("lib/libomp.so.5")).unwrap();
    assert_eq!(Report::of(&mut doctor([&*scratch]), 0).vendors(), ["LLVM"]);
    probe::copy(runtime, scratch.join("libs/libomp-1234abcd.so"));
    assert_eq!(Report::of(&mut doctor([&*scratch]), 1).problems(), ["error_15", "two_pools"]);
}

#[test]
fn a_library_is_judged_within_what_loads_it() {
    let scratch = common::scratch();
    probe::copy(probe::peer(Compiler::Gcc).1, scratch.join("lib/libgomp.so.1"));
    let python = probe::copy(probe::host(), scratch.join("bin/python3.11"));
    probe::patch(&python, &["--add-needed", "libblas.so"]);
    probe::patch(&python, &["--force-rpath", "--set-rpath", "$ORIGIN/../lib"]);
    for name in ["lib/libblas.so", "lib/python3.11/site-packages/extension.so"] {
        probe::copy(probe::library(Compiler::Gcc), scratch.join(name));
    }
    let report = Report::of(&mut doctor([&*scratch]), 0);
    assert_eq!(report.column("runtimes", "path"), [scratch.join("lib/libgomp.so.1").to_str().unwrap()]);
}

#[test]
fn copies_of_monomp_are_one_runtime() {
    let scratch = common::scratch();
    for name in ["a/libgomp.so.1", "b/libomp.so"] {
        probe::copy(common::library(), scratch.join(name));
    }
    assert_eq!(Report::of(&mut doctor([&*scratch]), 0).vendors(), ["monomp"]);
}

#[test]
fn each_bad_entry_gets_one_line_and_the_scan_goes_on() {
    let scratch = common::scratch();
    let sound = fs::read(probe::peer(Compiler::Gcc).1).unwrap();
    scratch.write(OsStr::from_bytes(b"evil\x1b[2J\n\xc2\x9b\xff.so"), &sound);
    scratch.write("cut\x07.so", &sound[..sound.len() / 2]);
    scratch.write("header.so", &sound[..20]);
    scratch.write("narrow.so", [&sound[..4], &[1], &sound[5..]].concat());
    scratch.write("foreign.so", [&sound[..18], &[21, 0], &sound[20..]].concat());
    symlink("itself", scratch.join("itself")).unwrap();
    symlink(".", scratch.join("around")).unwrap();
    symlink("nowhere", scratch.join("dangling")).unwrap();
    common::command("mkfifo").arg(scratch.join("pipe.so")).run().success();
    let locked = scratch.join("locked");
    common::command("mkdir").args(["-m", "0"]).arg(&locked).run().success();
    // Root can read it all the same.
    let bad_entries = 6 + usize::from(locked.read_dir().is_err());

    let outcomes = [common::monomp().arg("doctor").arg(&*scratch).run(), doctor([&*scratch]).run()];
    fs::remove_dir(locked).unwrap();
    assert!(outcomes[0].stdout.contains(r"evil\x1b[2J\n\xc2\x9b\xff.so"), "{}", outcomes[0]);
    for outcome in outcomes.map(common::Outcome::success) {
        assert_eq!(outcome.stderr.lines().count(), bad_entries, "{outcome}");
        assert!(!(outcome.stdout + &outcome.stderr).contains(|c: char| c.is_control() && c != '\n'));
    }
}

#[test]
fn no_damage_to_a_file_ends_the_scan() {
    let scratch = common::scratch();
    let sound = fs::read(probe::library(Compiler::Gcc)).unwrap();
    let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    // The headers and the loader's tables come first.
    let damages = prop::collection::vec((prop_oneof![4..2048_usize, 4..sound.len()], any::<u8>()), 1..40);
    for number in 0..500 {
        let mut bytes = sound.clone();
        for (offset, value) in damages.new_tree(&mut runner).unwrap().current() {
            bytes[offset] = value;
        }
        scratch.write(format!("{number}.so"), bytes);
    }
    let report = Report::of(&mut doctor([&*scratch]), 0);
    assert_eq!(report.vendors(), ["GNU"]);
    assert!(!report.column("skipped", "reason").is_empty());
}
