//! The program that is built for musl, on programs that are. scripts/test-musl builds it and runs these.

use crate::common::{self, Run, Scratch};
use crate::probe::{self, HASHED_NAME, assert_on_monomp_alone, assert_one_pool};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Debian has no runtime for musl. This one runs each region on one thread.
const PEER: &str = "void GOMP_parallel(void (*body)(void *), void *data) { body(data); }
    void GOMP_parallel_start(void) {}
    int omp_get_thread_num(void) { return 0; }
    int omp_get_max_teams(void) { return 0; }";
/// Starts its arguments as a command.
const STARTER: &str = "#include <unistd.h>\nint main(int count, char **words) { return execv(words[1], words + 1); }";

fn monomp() -> Command {
    common::command(std::env::var_os("MONOMP_TEST_MUSL").expect("scripts/test-musl sets MONOMP_TEST_MUSL"))
}

fn launch(program: impl AsRef<Path>) -> Command {
    let mut command = monomp();
    command.args(["run", "--"]).arg(program.as_ref());
    command
}

fn build(source: &Path, flags: &[&str], output: PathBuf) -> PathBuf {
    std::fs::create_dir_all(output.parent().unwrap()).unwrap();
    common::command("musl-gcc").arg(common::root().join(source)).args(flags).arg("-o").arg(&output).run().success();
    output
}

/// A program with a runtime of its own, and a wheel with another that the program can open.
struct Tree {
    root: Scratch,
    program: PathBuf,
    extension: PathBuf,
}

impl Tree {
    fn new() -> Self {
        let (root, sources) = (common::scratch(), common::scratch());
        let on_runtime = |runtime: &str, rpath: &str, flag: &str, output: &str| {
            let soname = format!("-Wl,-soname,{}", runtime.rsplit('/').next().unwrap());
            let runtime = build(&sources.write("peer.c", PEER), &["-shared", "-fPIC", &soname], root.join(runtime));
            let object =
                build(probe::SOURCE.as_ref(), &["-c", "-fPIC", "-fopenmp", "-DPROGRAM"], sources.join("probe.o"));
            build(
                &object,
                &[flag, runtime.to_str().unwrap(), &format!("-Wl,-rpath,$ORIGIN/{rpath}")],
                root.join(output),
            )
        };
        let site = "lib/python3.11/site-packages";
        let program = on_runtime("lib/libgomp.so.1", "../lib", "-pie", "bin/program");
        let bundled = format!("{site}/trees.libs/{HASHED_NAME}");
        let extension = on_runtime(&bundled, "../trees.libs", "-shared", &format!("{site}/trees/extension.so"));
        Self { root, program, extension }
    }
}

/// The report's vendors, in order.
fn vendors(doctor: &mut Command, status: i32) -> Vec<String> {
    let report: serde_json::Value = serde_json::from_str(&doctor.run().exits_with(status).stdout).unwrap();
    assert!(
        report["problems"].as_array().unwrap().iter().all(|problem| problem["kind"] != "missing_library"),
        "{report}"
    );
    report["runtimes"].as_array().unwrap().iter().map(|runtime| runtime["vendor"].as_str().unwrap().into()).collect()
}

fn doctor() -> Command {
    let mut command = monomp();
    command.args(["doctor", "--json"]);
    command
}

#[test]
#[ignore = "scripts/test-musl runs it"]
fn run_keeps_other_runtimes_from_being_loaded() {
    let tree = Tree::new();
    assert_on_monomp_alone(&launch(&tree.program).arg(&tree.extension).run(), 2);
    let mut nested = launch(monomp().get_program());
    assert_on_monomp_alone(&nested.args(["run", "--"]).arg(&tree.program).arg(&tree.extension).run(), 2);
    assert!(monomp().args(["run", "--audit", "true"]).run().exits_with(2).stderr.contains("no LD_AUDIT"));
}

#[test]
#[ignore = "scripts/test-musl runs it"]
fn a_runtime_whose_name_was_not_known_stays_idle() {
    let (tree, scratch) = (Tree::new(), common::scratch());
    let unknown = probe::copy(tree.root.join("lib/libgomp.so.1"), scratch.join("libthreads.so"));
    let plugin = probe::copy(&tree.extension, scratch.join("plugin.so"));
    probe::patch(&plugin, &["--replace-needed", HASHED_NAME, unknown.to_str().unwrap()]);
    assert_one_pool(&launch(&tree.program).arg(plugin).run(), 2);
}

#[test]
#[ignore = "scripts/test-musl runs it"]
fn children_get_monomp_unless_they_are_built_for_glibc() {
    let (tree, scratch) = (Tree::new(), common::scratch());
    let starter = build(&scratch.write("starter.c", STARTER), &[], scratch.join("starter"));
    assert_on_monomp_alone(&launch(&starter).arg(&tree.program).run(), 1);

    let script = "echo \"$LD_PRELOAD,$LD_LIBRARY_PATH\"";
    let outcome = launch(&starter).args(["/bin/sh", "-c", script]).env("LD_LIBRARY_PATH", "/own").run().success();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), (",/own\n", ""));
    assert!(launch("/bin/true").run().success().stderr.contains("uses glibc and not musl"));
}

#[test]
#[ignore = "scripts/test-musl runs it"]
fn copies_of_the_library_share_one_pool() {
    let tree = Tree::new();
    let library = Path::new(monomp().arg("libdir").run().success().stdout.trim_end()).join(common::names::FILE_NAME);
    let first = probe::copy(&tree.extension, tree.root.join("other/trees/extension.so"));
    probe::patch(&first, &["--replace-needed", HASHED_NAME, "libgomp-0123.so"]);
    probe::copy(&library, tree.root.join("other/trees.libs/libgomp-0123.so"));
    probe::copy(&library, tree.extension.with_file_name("../trees.libs").join(HASHED_NAME));
    let host = build(probe::SOURCE.as_ref(), &["-DPROGRAM"], tree.root.join("host"));
    let outcome = common::command(host).arg(first).arg(&tree.extension).run();
    assert_eq!(probe::runtimes(&outcome).len(), 2, "{outcome}");
    assert_one_pool(&outcome, 2);
}

#[test]
#[ignore = "scripts/test-musl runs it"]
fn adopt_and_restore() {
    let tree = Tree::new();
    let run = || common::command(&tree.program).arg(&tree.extension).run().success();
    monomp().arg("adopt").arg(&*tree.root).run().success();
    assert_one_pool(&run(), 2);
    assert_eq!(vendors(doctor().arg(&*tree.root), 0), ["monomp"]);
    monomp().arg("restore").arg(&*tree.root).run().success();
    assert_eq!(probe::lines(&run(), "worker ").collect::<Vec<_>>(), ["0", "0"]);
}

#[test]
#[ignore = "scripts/test-musl runs it"]
fn doctor_reads_files_and_watches_commands() {
    let tree = Tree::new();
    assert_eq!(vendors(doctor().arg(&*tree.root), 1), ["GNU", "GNU"]);
    assert_eq!(vendors(doctor().arg("--").arg(&tree.program), 0), ["GNU"]);
    assert_eq!(vendors(doctor().arg("--").arg(&tree.program).arg(&tree.extension), 1), ["GNU", "GNU"]);
    let launcher = launch(&tree.program);
    let mut watched = doctor();
    watched.arg("--").arg(launcher.get_program()).args(launcher.get_args()).arg(&tree.extension);
    assert_eq!(vendors(&mut watched, 0), ["monomp"]);
}

/// The program that is built for glibc does this too, for a packager who checks musllinux wheels.
#[test]
fn doctor_follows_musls_order_of_search() {
    let (tree, scratch) = (Tree::new(), common::scratch());
    let preferred = probe::copy(tree.root.join("lib/libgomp.so.1"), scratch.join("libgomp.so.1"));
    probe::patch(&tree.program, &["--force-rpath", "--set-rpath", "$ORIGIN/../lib"]);
    let mapped = common::command(&tree.program).env("LD_LIBRARY_PATH", &*scratch).run().success().stdout;
    let report =
        common::monomp().arg("doctor").arg(&tree.program).env("LD_LIBRARY_PATH", &*scratch).run().success().stdout;
    assert!([&mapped, &report].iter().all(|text| text.contains(preferred.to_str().unwrap())), "{mapped}{report}");
    assert!(!report.contains("not found"), "{report}");
}
