//! What adopt and restore refuse, or leave alone.

use super::monomp;
use crate::common::{self, Compiler};
use crate::trees::{self, snapshot};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

#[track_caller]
pub fn refuses(command: &str, root: &Path, watched: &Path, reason: &str) {
    let before = snapshot(watched);
    let outcome = monomp(command, root).exits_with(2);
    assert!(outcome.stderr.contains(reason), "{outcome}");
    assert_eq!(snapshot(watched), before);
}

#[test]
fn an_import_that_monomp_lacks_stops_adoption_unless_forced() {
    let scratch = common::scratch();
    let root = scratch.join("root");
    trees::application(&root);
    let source = scratch.write("future.c", "void GOMP_from_the_future(void); void f(void) { GOMP_from_the_future(); }");
    Compiler::Gcc.build_to(&source, &["-shared", "-fPIC", "-fopenmp"], &root.join("lib/libfuture.so"));
    for command in ["adopt", "adopt --dry-run"] {
        refuses(command, &root, &root, "lib/libfuture.so");
        refuses(command, &root, &root, "GOMP_from_the_future");
    }
    monomp("adopt --force", &root).success();
    assert!(root.join("lib/libgomp.so.1").is_symlink());
}

#[test]
fn device_code_does_not_stop_adoption() {
    let scratch = common::scratch();
    let root = scratch.join("root");
    trees::application(&root);
    let text = "void GOMP_offload_register_ver(void); void f(void) { GOMP_offload_register_ver(); }";
    Compiler::Gcc.build_to(&scratch.write("gpu.c", text), &["-shared", "-fPIC", "-fopenmp"], &root.join("lib/gpu.so"));
    monomp("adopt", &root).success();
    assert!(root.join("lib/libgomp.so.1").is_symlink());
}

#[test]
fn a_file_with_a_runtime_linked_in_is_named_and_left_alone() {
    let scratch = common::scratch();
    let root = scratch.join("root");
    trees::application(&root);
    Compiler::Gcc.build_to(Path::new("tests/integration/trees.c"), &["-fopenmp", "-static"], &root.join("bin/static"));
    let text = "void GOMP_parallel() {} void GOMP_parallel_start() {} void GOMP_barrier() {}\n\
        int omp_get_thread_num() { return 0; } int omp_get_num_threads() { return 1; } int solve() { return 42; }";
    Compiler::Gcc.build_to(&scratch.write("solver.c", text), &["-shared", "-fPIC"], &root.join("lib/libsolver.so"));

    let outcome = monomp("adopt", &root).success();
    for name in ["bin/static", "lib/libsolver.so"] {
        assert!(!root.join(name).is_symlink());
        assert!(outcome.stdout.lines().any(|line| line.contains(name) && line.contains("linked into")), "{outcome}");
    }
}

#[test]
fn files_that_only_look_like_runtimes_are_left_alone() {
    let root = common::scratch();
    let runtime = fs::read(trees::runtime_of(Compiler::Gcc).1).unwrap();
    let mut foreign = runtime.clone();
    // e_machine, as RISC-V.
    foreign[18..20].copy_from_slice(&243u16.to_le_bytes());
    root.write("foreign/libgomp.so.1", foreign);
    root.write("truncated/libgomp.so.1", &runtime[..1000]);
    root.write("script/libgomp.so", "INPUT(libgomp.so.1)");
    symlink("libomp.so", root.join("libomp.so")).unwrap();
    let before = snapshot(&root);
    monomp("adopt", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn a_runtime_behind_a_linked_directory_is_named_and_left_alone() {
    let scratch = common::scratch();
    let (root, outside) = (scratch.join("root"), scratch.join("outside"));
    trees::application(&root);
    fs::rename(root.join("lib"), &outside).unwrap();
    symlink(&outside, root.join("lib")).unwrap();
    let before = snapshot(&outside);
    let outcome = monomp("adopt", &root).success();
    assert!(outcome.stdout.contains("bin/app") && outcome.stdout.contains("outside/libgomp.so.1"), "{outcome}");
    assert_eq!(snapshot(&outside), before);
}

#[test]
fn nothing_is_written_through_a_directory_that_has_become_a_link() {
    for directory in ["lib", ".monomp", ".monomp/originals"] {
        let scratch = common::scratch();
        let root = scratch.join("root");
        trees::application(&root);
        monomp("adopt", &root).success();
        fs::rename(root.join(directory), scratch.join("outside")).unwrap();
        symlink(scratch.join("outside"), root.join(directory)).unwrap();
        refuses("restore", &root, &scratch, &format!("root/{directory}"));
    }
}

#[test]
fn a_manifest_that_cannot_be_trusted_stops_both_commands() {
    let root = common::scratch();
    trees::application(&root);
    monomp("adopt", &root).success();
    let manifests = [
        (Some(r#"{"version": 3, "entries": {}}"#), "format version 3"),
        (
            Some(r#"{"version": 2, "links": [{"id": "..", "path": "a", "soname": "a", "abi": "gnu"}], "hooks": []}"#),
            "no id",
        ),
        (Some(r#"{"version": 1, "replaced": ["lib/"#), "damaged"),
        (Some(r#"{"version": 1, "replaced": ["../elsewhere"], "added": []}"#), "not below"),
        (None, "no manifest"),
    ];
    for (manifest, reason) in manifests {
        match manifest {
            Some(text) => drop(root.write(".monomp/manifest.json", text)),
            None => fs::remove_file(root.join(".monomp/manifest.json")).unwrap(),
        }
        refuses("adopt", &root, &root, reason);
        refuses("restore", &root, &root, reason);
    }
}

#[test]
fn a_missing_original_stops_restore() {
    let root = common::scratch();
    trees::application(&root);
    monomp("adopt", &root).success();
    fs::remove_file(root.join(".monomp/originals/lib/libgomp.so.1")).unwrap();
    refuses("restore", &root, &root, "lib/libgomp.so.1");
}

#[test]
fn nested_adoptions_stay_apart() {
    let root = common::scratch();
    let (inner, other) = (root.join("inner"), root.join("other"));
    trees::application(&inner);
    trees::application(&other);
    monomp("adopt", &inner).success();
    let (before, inner_before) = (snapshot(&root), snapshot(&inner));
    monomp("adopt", &root).success();
    assert_eq!(snapshot(&inner), inner_before);
    refuses("restore", &other, &root, "as part of");
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn the_argument_must_be_a_directory() {
    let scratch = common::scratch();
    let file = scratch.write("file", "");
    for command in ["adopt", "restore"] {
        refuses(command, &file, &scratch, "not a directory");
        refuses(command, &scratch.join("absent"), &scratch, "No such file");
    }
}
