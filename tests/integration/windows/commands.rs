//! The commands other than `adopt` and `restore`.

use super::{
    LIBGOMP, LIBRARY, ON_A_PEER, ON_MONOMP, assert_says, build, bundle_libgomp, monomp, start, windows_path, wine,
};
use crate::common::{self, Run};
use serde_json::Value;
use std::fs;

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
#[ignore = "needs Wine"]
fn run_gives_a_program_monomp_or_says_what_to_use() {
    let root = common::scratch();
    let solver = build(&root, "solver.exe", &[]);
    assert_says(&monomp("run --", &[&root.join("solver")]).run().success(), ON_MONOMP);
    assert_says(&monomp("run -- cmd /c", &[&solver]).run().success(), ON_MONOMP);
    monomp("run -- cmd /c exit 7", &[]).run().exits_with(7);
    assert_says(&monomp("run -- no-such-program", &[]).run().exits_with(127), "command not found");

    bundle_libgomp(&root);
    let outcome = monomp("run --", &[&solver]).run().success();
    assert_says(&outcome, ON_A_PEER);
    assert_says(&outcome, "use `monomp adopt ");
}

#[test]
#[ignore = "needs Wine"]
fn doctor_watches_a_command_and_its_children_and_examines_a_process() {
    let root = common::scratch();
    bundle_libgomp(&root);
    let solver = build(&root, "watched.exe", &[]);
    let runtime = windows_path(&root.canonicalize().unwrap().join(LIBGOMP));
    let report = json(&monomp("doctor --json -- cmd /c", &[&solver]).run().success().stdout);
    assert_eq!(report["runtimes"][0]["path"], runtime.as_str(), "{report:#}");
    assert_eq!(report["machine"]["default_threads"], 2, "{report:#}");

    let mut running = start(&mut wine(&solver));
    let listed = wine("wmic").args(["process", "get", "name,processid"]).run().success().stdout.replace('\0', "");
    let id = listed.lines().find_map(|line| line.strip_prefix("watched.exe")).unwrap().trim();
    let report = json(&monomp(&format!("doctor --json --pid {id}"), &[]).run().success().stdout);
    assert_eq!(report["runtimes"][0]["path"], runtime.as_str(), "{report:#}");
    assert!(running.wait().unwrap().success());
}

#[test]
#[ignore = "needs Wine"]
fn profile_names_a_region_by_its_function_and_line() {
    let root = common::scratch();
    let (solver, saved) = (build(&root, "solver.exe", &[]), root.join("report.json"));
    let outcome = monomp("profile --json", &[&saved, &solver]).run().success();
    assert_says(&outcome, "count_members");
    assert_says(&outcome, "solver.exe, program.c:");
    assert_eq!(json(&fs::read_to_string(saved).unwrap())["regions"].as_array().unwrap().len(), 1);
}

#[test]
#[ignore = "needs Wine"]
fn a_program_is_built_against_an_installation() {
    let (root, prefix) = (common::scratch(), common::scratch());
    monomp("install --prefix", &[&prefix]).run().success();
    let peers = prefix.join("lib/monomp");
    let solver = build(&root, "solver.exe", &[&format!("-L{}", peers.display()), &format!("-l:{LIBRARY}")]);
    for dll in fs::read_dir(peers).unwrap().map(Result::unwrap) {
        fs::copy(dll.path(), root.join(dll.file_name())).unwrap();
    }
    assert_says(&wine(solver).run().success(), ON_MONOMP);
    monomp("uninstall --prefix", &[&prefix]).run().success();
    assert_eq!(fs::read_dir(&*prefix).unwrap().count(), 0);
}

#[test]
#[ignore = "needs Wine"]
fn bench_measures_each_abi_beside_the_peers_that_have_it() {
    let root = common::scratch();
    bundle_libgomp(&root);
    let verb = "bench --no-search --rounds 1 --seconds 1 --timeout 60 --threads 2 --cases guided_loop,task_tree --json";
    monomp(verb, &[&root.join("results.json"), &root.join(LIBGOMP)]).run().success();
    let results = json(&fs::read_to_string(root.join("results.json")).unwrap());
    let describe = |row: &Value| {
        let times = row["times"].as_array().unwrap().iter().filter(|time| time["status"] == "ok");
        format!("{} {}", row["abi"].as_str().unwrap(), times.count())
    };
    let rows: Vec<_> = results["results"].as_array().unwrap().iter().map(describe).collect();
    assert_eq!(rows, ["gnu 2", "gnu 2", "llvm 1", "llvm 1", "vcomp 1"], "{results:#}");
}
