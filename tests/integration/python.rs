//! Runs python/tests in a virtualenv that has three runtimes, with the package laid out as the wheel has it.

use crate::common::names::{PEER_NAMES, PEER_STEMS};
use crate::common::{self, Run};
use crate::trees;
use std::time::Duration;

#[test]
fn the_package_has_the_launchers_list_of_names() {
    let tuple = |names: &[&str]| names.iter().map(|name| format!("    {name:?},\n")).collect::<String>();
    let heading = "Generated from src/audit/names.rs by `MONOMP_TEST_UPDATE=1 cargo test --test integration python::`.";
    let (stems, names) = (tuple(&PEER_STEMS), tuple(&PEER_NAMES));
    let module = format!("\"\"\"{heading}\"\"\"\n\nPEER_STEMS = (\n{stems})\nPEER_NAMES = (\n{names})\n");
    common::keep_current("python/monomp/_names.py", &module);
}

#[test]
fn the_python_package_passes_its_tests() {
    let root = common::scratch();
    let package = trees::virtualenv(&root).join("monomp");
    trees::copy_tree("-r", &common::root().join("python/monomp"), &package);
    for file in [common::library(), common::libdir().join("stub-template")] {
        trees::copy(&file, &package.join("_native").join(file.file_name().unwrap()));
    }
    root.write(package.with_file_name("monomp-0.dist-info/RECORD"), "../../../bin/monomp,,\n");
    std::os::unix::fs::symlink(common::monomp_path(), root.join("bin/monomp")).unwrap();

    let mut python = common::command(root.join("bin/python"));
    python.args(["-B", "-m", "unittest", "discover"]).current_dir(common::root().join("python/tests"));
    python.run_within(Duration::from_secs(600)).success();
}
