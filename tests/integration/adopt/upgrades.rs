//! Packages that change between adopt and restore.

use super::{adopted_library, monomp, python_runtimes};
use crate::common::{self, Compiler};
use crate::trees::{self, snapshot};
use std::fs;
use std::path::Path;

/// Restoring after `change` must give the tree that `change` alone gives, with or without a second adopt.
fn restores_as_if_never_adopted(change: impl Fn(&Path)) {
    let scratch = common::scratch();
    let plain = scratch.join("plain");
    trees::wheel(&plain, "package", trees::HASHED_NAME);
    let [once, twice] = ["once", "twice"].map(|name| scratch.join(name));
    for root in [&once, &twice] {
        trees::copy_tree("-a", &plain, root);
        monomp("adopt", root).success();
        change(root);
    }
    change(&plain);
    monomp("adopt", &twice).success();
    for root in [once, twice] {
        monomp("restore", &root).success();
        assert_eq!(snapshot(&root), snapshot(&plain), "{}", root.display());
    }
}

fn uninstall(site: &Path, package: &str) {
    fs::remove_dir_all(site.join(package)).unwrap();
    fs::remove_dir_all(site.join(format!("{package}.libs"))).unwrap();
}

#[test]
fn a_newer_runtime_at_the_same_path_is_kept() {
    restores_as_if_never_adopted(|root| {
        uninstall(root, "package");
        trees::wheel(root, "package", trees::HASHED_NAME);
        trees::patchelf(&["--set-rpath", "/newer"], &root.join("package.libs").join(trees::HASHED_NAME));
    });
}

#[test]
fn a_runtime_with_a_new_hash_is_kept_and_the_old_one_stays_away() {
    restores_as_if_never_adopted(|root| {
        uninstall(root, "package");
        trees::wheel(root, "package", "libgomp-ffee0011.so.1.0.0");
    });
}

#[test]
fn a_removed_package_does_not_come_back() {
    restores_as_if_never_adopted(|root| uninstall(root, "package"));
}

#[test]
fn a_moved_package_gets_its_original() {
    restores_as_if_never_adopted(|root| fs::rename(root.join("package.libs"), root.join("old.libs")).unwrap());
}

#[test]
fn a_runtime_that_takes_the_place_of_an_added_link_is_kept() {
    let root = common::scratch();
    trees::application(&root);
    let upgraded = snapshot(&root);
    fs::remove_file(root.join("lib/libgomp.so.1")).unwrap();
    monomp("adopt", &root).success();
    fs::remove_file(root.join("lib/libgomp.so.1")).unwrap();
    trees::copy(&trees::runtime_of(Compiler::Gcc).1, &root.join("lib/libgomp.so.1"));
    monomp("adopt", &root).success();
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), upgraded);
}

#[test]
fn adopting_again_takes_in_an_upgraded_package() {
    let root = common::scratch();
    let site = trees::virtualenv(&root);
    monomp("adopt", &root).success();
    uninstall(&site, "hashed");
    trees::wheel(&site, "hashed", "libgomp-ffee0011.so.1.0.0");
    assert_eq!(python_runtimes(&root).len(), 2);
    monomp("adopt", &root).success();
    assert_eq!(python_runtimes(&root), [adopted_library(&root)]);
}

#[test]
fn a_file_copied_through_a_link_is_not_thrown_away() {
    let root = common::scratch();
    trees::application(&root);
    monomp("adopt", &root).success();
    fs::remove_file(adopted_library(&root)).unwrap();
    trees::copy(&trees::runtime_of(Compiler::Gcc).1, &adopted_library(&root));
    let before = snapshot(&root);
    for command in ["adopt", "restore"] {
        assert!(monomp(command, &root).exits_with(2).stderr.contains("no longer monomp"));
    }
    assert_eq!(snapshot(&root), before);
}
