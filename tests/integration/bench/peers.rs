//! Which runtimes are measured in an environment.

use super::{bench, list, measure, names};
use crate::common::{self, Run};
use crate::trees::{self, HASHED_NAME};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

const SITE: &str = "lib/python3.11/site-packages";

fn briefly(arguments: &str) -> Command {
    bench(&format!("--rounds 1 --cases parallel_of_one --abi gnu --timeout 60 {arguments}"))
}

/// The paths of the measured runtimes that lie in `root`, from there.
fn peers_in(root: &Path, results: &Value) -> Vec<PathBuf> {
    let paths = list(&results["runtimes"]).iter().map(|runtime| Path::new(runtime["path"].as_str().unwrap()));
    paths.filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())).collect()
}

fn bundled(package: &str, name: &str) -> PathBuf {
    Path::new(SITE).join(format!("{package}.libs/{name}"))
}

#[test]
fn no_copy_of_monomp_is_a_peer_unless_its_file_is_named() {
    let root = common::scratch();
    let copy = root.join(SITE).join("monomp/_native/libgomp-monomp.so.0");
    trees::copy(&common::library(), &copy);
    symlink(common::library(), root.join("lib/libiomp5.so")).unwrap();
    let (outcome, results) = measure(briefly("--no-search").arg(&*root));
    assert_eq!(names(&results), ["monomp"]);
    assert!(outcome.stderr.contains("not measured against itself"), "{outcome}");
    let other_build = root.write("other.so", [fs::read(&copy).unwrap(), vec![0]].concat());
    assert_eq!(names(&measure(briefly("--no-search").arg(other_build)).1), ["monomp", "monomp#2"]);

    trees::wheel(&root.join(SITE), "trees", HASHED_NAME);
    let (outcome, results) = measure(briefly("--no-search").arg(&*root));
    assert_eq!(names(&results), ["monomp", "libgomp"]);
    assert!(!outcome.stderr.contains("itself"), "{outcome}");
}

#[test]
fn wheels_with_the_same_runtime_give_one_peer() {
    let root = common::scratch();
    for package in ["trees", "vectors"] {
        trees::wheel(&root.join(SITE), package, HASHED_NAME);
    }
    assert_eq!(names(&measure(briefly("--no-search").arg(&*root)).1), ["monomp", "libgomp"]);
}

#[test]
fn the_peers_in_an_adopted_environment_are_its_originals() {
    let root = common::scratch();
    trees::wheel(&root.join(SITE), "trees", HASHED_NAME);
    common::monomp().arg("adopt").arg(&*root).run().success();
    let original = Path::new(".monomp/originals").join(bundled("trees", HASHED_NAME));
    for command in [briefly("").arg(&*root), briefly("").arg(root.join(SITE)), briefly("").env("VIRTUAL_ENV", &*root)] {
        let (_, results) = measure(command);
        assert_eq!(peers_in(&root, &results), [&*original]);
        assert_eq!(results["results"][0]["times"][1]["status"], "ok");
    }
}

#[test]
fn the_active_environment_stands_in_for_the_argument() {
    let root = common::scratch();
    let wheels = [("graphs", "libgomp-0badcafe.so.1"), ("trees", HASHED_NAME)];
    for (package, name) in wheels {
        trees::wheel(&root.join(SITE), package, name);
    }
    trees::distinct_runtime(&root.join("envs/other/lib/libgomp.so.1"), "another environment's");
    let expected = wheels.map(|(package, name)| bundled(package, name));
    for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
        let (_, results) = measure(briefly("").env(variable, &*root));
        assert_eq!(peers_in(&root, &results), expected);
        assert_eq!(names(&results)[..4], ["monomp", "libgomp", "libgomp#2", "libomp"]);
    }
    assert_eq!(names(&measure(briefly("--no-search").env("VIRTUAL_ENV", &*root)).1), ["monomp"]);

    fs::remove_dir_all(root.join("lib")).unwrap();
    assert_eq!(names(&measure(briefly("").env("VIRTUAL_ENV", &*root)).1)[..3], ["monomp", "libgomp", "libomp"]);
}
