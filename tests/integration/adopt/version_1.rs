//! Directories that monomp 0.1.0 adopted. The files in `version-1/` are what it wrote in one.

use super::guards::refuses;
use super::moves::assert_no_link_is_broken;
use super::{adopted_library, monomp, runtime_of};
use crate::common::{self, Compiler};
use crate::trees::{self, shell, snapshot};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

const HOOK: &str = "lib/python3.11/site-packages/00-monomp-adopt.pth";

/// The same tree, before and after adoption.
pub fn build(plain: &Path, adopted: &Path) {
    let links = include_str!("version-1/links.txt").lines().map(|line| line.split_once(' ').unwrap());
    let manifest = include_str!("version-1/manifest.json");
    let replaced = serde_json::from_str::<serde_json::Value>(manifest).unwrap()["replaced"].take();
    let replaced = replaced.as_array().unwrap().iter().map(|path| path.as_str().unwrap());
    trees::program(Compiler::Clang, &plain.join("bin/app"), Some("$ORIGIN/../lib"));
    replaced.clone().for_each(|path| trees::distinct_runtime(&plain.join(path), path));

    trees::copy_tree("-a", plain, adopted);
    for path in replaced {
        trees::copy(&adopted.join(path), &adopted.join(".monomp/originals").join(path));
        fs::remove_file(adopted.join(path)).unwrap();
    }
    links.for_each(|(path, target)| symlink(target, adopted.join(path)).unwrap());
    trees::copy(&common::library(), &adopted_library(adopted));
    fs::write(adopted.join(".monomp/manifest.json"), manifest).unwrap();
    fs::write(adopted.join(HOOK), include_str!("version-1/hook.pth")).unwrap();
}

#[test]
fn it_restores_whole_after_a_move_with_or_without_a_second_adopt() {
    for script in [
        "true",
        "mv app-1 app",
        "mkdir opt; mv app-1 opt",
        "mv app-1/second .",
        "mv app-1/first app-1/third",
        "cp -a app-1 backup",
        "mv app-1/first/libgomp.so.1 app-1/first/libgomp.so.1.bak",
        "mv lib/python3.11 lib/python3.12",
        "mv lib lib64",
    ] {
        for commands in [&["restore"][..], &["adopt", "restore"]] {
            let scratch = common::scratch();
            let [plain, root] = ["plain", "root"].map(|name| scratch.join(name));
            build(&plain, &root);
            [&plain, &root].into_iter().for_each(|top| shell(script, top));
            for command in commands {
                monomp(command, &root).success();
                assert_no_link_is_broken(&root);
            }
            assert_eq!(snapshot(&root), snapshot(&plain), "{script}, {commands:?}");
        }
    }
}

#[test]
fn after_a_second_adopt_its_links_name_their_originals() {
    let scratch = common::scratch();
    let [plain, root] = ["plain", "root"].map(|name| scratch.join(name));
    build(&plain, &root);
    monomp("adopt", &root).success();
    assert_eq!(runtime_of(&root.join("bin/app")), adopted_library(&root));
    [&plain, &root].into_iter().for_each(|top| shell("cd app-1; mv first x; mv second first; mv x second", top));
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), snapshot(&plain));
}

#[test]
fn a_link_that_two_originals_fit_equally_stops_both_commands() {
    let scratch = common::scratch();
    let [plain, root] = ["plain", "root"].map(|name| scratch.join(name));
    build(&plain, &root);
    [&plain, &root].into_iter().for_each(|top| shell("cd app-1; mv first one; mv second two", top));
    for command in ["adopt", "restore"] {
        refuses(command, &root, &root, "originals/app-1/second/libgomp.so.1");
    }
    shell("mv .monomp/originals/app-1/first/libgomp.so.1 app-1/one", &root);
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), snapshot(&plain));
}

#[test]
fn the_original_of_a_link_that_is_gone_is_set_aside() {
    let scratch = common::scratch();
    let [plain, root] = ["plain", "root"].map(|name| scratch.join(name));
    build(&plain, &root);
    shell("mv app-1/first ..", &root);
    assert!(monomp("restore", &root).success().stdout.contains(".monomp-originals/app-1/first"));
    shell("mv .monomp-originals/app-1/first app-1; rmdir -p .monomp-originals/app-1", &root);
    assert_eq!(snapshot(&root), snapshot(&plain));
}
