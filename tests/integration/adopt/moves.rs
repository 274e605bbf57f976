//! Packages and links that are renamed, moved or copied between adopt and restore.

use super::guards::refuses;
use super::{adopted_library, monomp, runtime_of};
use crate::common;
use crate::trees::{self, shell, snapshot};
use std::fs;
use std::path::Path;

const RUNTIMES: [&str; 5] =
    ["libgomp.so.1", "a/libgomp.so.1", "b/libgomp.so.1", "app/x/libgomp.so.1", "app/y/libgomp.so.1"];

fn build(root: &Path) {
    RUNTIMES.iter().for_each(|path| trees::distinct_runtime(&root.join(path), path));
}

#[track_caller]
pub fn assert_no_link_is_broken(root: &Path) {
    let broken: Vec<_> = snapshot(root).into_keys().filter(|path| !root.join(path).exists()).collect();
    assert!(broken.is_empty(), "{broken:?}");
}

/// The scripts must leave the same tree whether or not it was adopted before the first, and again between them.
#[track_caller]
fn restores_as_if_never_adopted(scripts: &[&str]) {
    let scratch = common::scratch();
    let [plain, once, again] = ["plain", "once", "again"].map(|name| scratch.join(name));
    [&plain, &once, &again].into_iter().for_each(|root| build(root));
    trees::distinct_runtime(&scratch.join("newer"), "newer");
    for root in [&once, &again] {
        monomp("adopt", root).success();
    }
    for script in scripts {
        [&plain, &once, &again].into_iter().for_each(|root| shell(script, root));
        monomp("adopt", &again).success();
        assert_no_link_is_broken(&again);
    }
    for root in [once, again] {
        monomp("restore", &root).success();
        assert_eq!(snapshot(&root), snapshot(&plain), "{scripts:?} in {}", root.display());
    }
}

#[test]
fn moved_directories_get_their_own_originals() {
    for script in [
        "mv app renamed",
        "mv app/x .",
        "mkdir -p deep/er; mv a deep/er",
        "mv a swap; mv b a; mv swap b",
        "mv a swap; mv app/x a; mv swap app/x",
        "mv a old; mv b a",
        "mv a real; ln -s real a",
        "mkdir .all; mv * .all",
    ] {
        restores_as_if_never_adopted(&[script]);
    }
}

#[test]
fn renamed_and_copied_links_get_their_own_originals() {
    for script in [
        "mv a/libgomp.so.1 a/libgomp.so.1.bak",
        "mv a/libgomp.so.1 app/y/unrelated",
        "mv a/libgomp.so.1 b/libgomp.so.1",
        "cp -a a c; cp -a b app/x/b; rm -r b",
        "cp -P libgomp.so.1 a/spare",
    ] {
        restores_as_if_never_adopted(&[script]);
    }
}

#[test]
fn a_path_that_is_used_again_has_an_original_for_each_link() {
    restores_as_if_never_adopted(&["mv a old; mkdir a; cp ../newer a/libgomp.so.1", "mv a newer; mv old a"]);
    restores_as_if_never_adopted(&["cp -a a backup; rm a/*; cp ../newer a/libgomp.so.1", "cp -a a again; rm -r a"]);
    restores_as_if_never_adopted(&["mv libgomp.so.1 old; mkdir libgomp.so.1; cp ../newer libgomp.so.1/libgomp.so.1"]);
    restores_as_if_never_adopted(&["rm -r a; cp ../newer a", "mv a b; mkdir a; cp ../newer a/libgomp.so.1"]);
}

#[test]
fn removed_links_are_forgotten_at_any_depth() {
    restores_as_if_never_adopted(&["rm -r libgomp.so.1 a app/x", "mv b app/b", "rm -r app/b"]);
}

#[test]
fn adopting_again_mends_a_moved_application() {
    let root = common::scratch();
    trees::application(&root.join("app"));
    std::os::unix::fs::symlink("libgomp.so.1.0.0", root.join("app/lib/alias")).unwrap();
    shell("cd app/lib; mv libgomp.so.1 libgomp.so.1.0.0; mv alias libgomp.so.1", &root);
    monomp("adopt", &root).success();
    shell("mkdir opt; mv app opt", &root);
    let outcome = monomp("adopt", &root).success();
    assert!(
        outcome.stdout.contains("opt/app/lib/libgomp.so.1.0.0") && !outcome.stdout.contains("left out"),
        "{outcome}"
    );
    assert_eq!(runtime_of(&root.join("opt/app/bin/app")), adopted_library(&root));
}

#[test]
fn the_original_of_a_link_that_left_the_directory_is_set_aside() {
    for (script, path) in [
        ("mv a ..", "a/libgomp.so.1"),
        ("mv libgomp.so.1 ..", "libgomp.so.1"),
        ("mv app/x ..; mkdir app/x; cp ../newer app/x/libgomp.so.1", "app/x/libgomp.so.1"),
    ] {
        for commands in [&["restore"][..], &["adopt", "restore", "adopt", "restore"]] {
            let scratch = common::scratch();
            let root = scratch.join("root");
            trees::distinct_runtime(&scratch.join("newer"), "newer");
            build(&root);
            let original = fs::read(root.join(path)).unwrap();
            monomp("adopt", &root).success();
            shell(script, &root);
            let printed: String = commands.iter().map(|command| monomp(command, &root).success().stdout).collect();
            let set_aside = Path::new(".monomp-originals").join(path);
            assert!(printed.contains(set_aside.to_str().unwrap()), "{printed}");
            assert!(!root.join(&set_aside).is_symlink() && fs::read(root.join(set_aside)).unwrap() == original);
            assert!(!root.join(".monomp").exists());
        }
    }
}

#[test]
fn a_link_that_comes_back_gets_its_original() {
    let scratch = common::scratch();
    let root = scratch.join("root");
    build(&root);
    let before = snapshot(&root);
    for script in ["mv a ..", "mv ../a ."] {
        monomp("adopt", &root).success();
        shell(script, &root);
    }
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn a_link_from_another_directory_gets_no_namesakes_original() {
    let scratch = common::scratch();
    for name in ["one", "other"] {
        trees::distinct_runtime(&scratch.join(name).join("lib/libgomp.so.1"), name);
        monomp("adopt", &scratch.join(name)).success();
    }
    shell("cp -a one/lib other/; mkdir unadopted; cp -a one/lib unadopted", &scratch);
    for (command, root) in [("adopt", "other"), ("restore", "other"), ("adopt", "unadopted"), ("restore", "unadopted")]
    {
        refuses(command, &scratch.join(root), &scratch, "does not have its original");
    }
}

#[test]
fn a_link_is_followed_into_a_directory_that_was_adopted_by_itself() {
    let scratch = common::scratch();
    let [plain, root] = ["plain", "root"].map(|name| scratch.join(name));
    for top in [&plain, &root] {
        build(top);
        trees::distinct_runtime(&top.join("inner/a/libgomp.so.1"), "inner");
    }
    monomp("adopt", &root.join("inner")).success();
    monomp("adopt", &root).success();
    [&plain, &root].into_iter().for_each(|top| shell("mv a inner/outsider", top));
    monomp("adopt", &root).success();
    monomp("adopt", &root.join("inner")).success();
    monomp("restore", &root.join("inner")).success();
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), snapshot(&plain));
}

#[test]
fn a_file_that_was_copied_through_a_link_gets_the_original() {
    let scratch = common::scratch();
    let [plain, root] = ["plain", "root"].map(|name| scratch.join(name));
    for top in [&plain, &root] {
        trees::application(top);
        trees::wheel(top, "package", trees::HASHED_NAME);
    }
    monomp("adopt", &root).success();
    for top in [&plain, &root] {
        shell("mkdir old; cp -rL lib package.libs old; rm -r package.libs", top);
    }
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), snapshot(&plain));
}
