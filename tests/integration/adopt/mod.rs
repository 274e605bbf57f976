//! `monomp adopt` and `monomp restore`.

mod faults;
mod guards;
mod hooks;
mod linking;
mod moves;
mod upgrades;
mod version_1;

use crate::common::{self, Compiler, Outcome, Run};
use crate::trees::{self, snapshot};
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

fn monomp(arguments: &str, directory: &Path) -> Outcome {
    common::monomp().args(arguments.split(' ')).arg(directory).run()
}

fn adopted_library(root: &Path) -> PathBuf {
    fs::canonicalize(root).unwrap().join(".monomp").join(common::library().file_name().unwrap())
}

/// The file that serves a probe program's calls.
fn runtime_of(program: &Path) -> PathBuf {
    common::command(program).run().success().stdout.trim_end().into()
}

/// The runtimes that the environment's Python has mapped, once it has run every package.
fn python_runtimes(root: &Path) -> Vec<PathBuf> {
    let script = "import ctypes, sys, sysconfig\n\
        for name in sys.argv[1:]: ctypes.CDLL(f'{sysconfig.get_path(\"platlib\")}/{name}/probe.so').probe()\n\
        with open('/proc/self/maps') as maps: mapped = {line.split(None, 5)[-1].strip() for line in maps}\n\
        print('\\n'.join(path for path in mapped if path.split('/')[-1].startswith(('libgomp', 'libomp'))))";
    let mut python = common::command(root.join("bin/python"));
    let outcome = python.args(["-X", "dev", "-c", script]).args(trees::PACKAGES).run().success();
    assert_eq!(outcome.stderr, "");
    outcome.stdout.lines().map(PathBuf::from).collect()
}

#[test]
fn a_virtualenv_ends_on_one_pool_and_comes_back_whole() {
    let root = common::scratch();
    trees::virtualenv(&root);
    let before = snapshot(&root);
    assert_eq!(python_runtimes(&root).len(), 3);
    monomp("doctor", &root).exits_with(1);

    monomp("adopt", &root).success();
    assert_eq!(python_runtimes(&root), [adopted_library(&root)]);
    monomp("doctor", &root).success();

    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn an_adopted_virtualenv_works_when_moved_or_copied() {
    let scratch = common::scratch();
    let [first, moved, copied] = ["first", "it's \"moved\"", "copied"].map(|name| scratch.join(name));
    trees::virtualenv(&first);
    let before = snapshot(&first);
    monomp("adopt", &first).success();
    fs::rename(&first, &moved).unwrap();
    trees::copy_tree("-a", &moved, &copied);
    for root in [moved, copied] {
        assert_eq!(python_runtimes(&root), [adopted_library(&root)]);
        monomp("restore", &root).success();
        assert_eq!(snapshot(&root), before);
    }
}

#[test]
fn the_launcher_brings_no_second_copy_into_an_adopted_python() {
    let root = common::scratch();
    trees::virtualenv(&root);
    monomp("adopt", &root).success();
    let mut launcher = common::monomp();
    launcher.arg("run").arg(root.join("bin/python")).args(["-c", "print(open('/proc/self/maps').read())"]);
    let outcome = launcher.run().success();
    assert_eq!(outcome.stderr, "");
    assert!(!outcome.stdout.contains("/.monomp/"), "{outcome}");
}

#[test]
fn a_copy_that_followed_the_links_still_works_and_restores() {
    let scratch = common::scratch();
    let (first, copied) = (scratch.join("first"), scratch.join("copied"));
    trees::application(&first);
    let before = snapshot(&first);
    monomp("adopt", &first).success();
    trees::copy_tree("-aL", &first, &copied);
    assert!(fs::read(runtime_of(&copied.join("bin/app"))).unwrap() == fs::read(adopted_library(&first)).unwrap());
    monomp("restore", &copied).success();
    assert_eq!(snapshot(&copied), before);
}

#[test]
fn a_conda_layout_keeps_its_links_and_its_package_cache() {
    let scratch = common::scratch();
    let (cached, root) = (scratch.join("pkgs/libomp.so"), scratch.join("env"));
    trees::copy(&trees::runtime_of(Compiler::Clang).1, &cached);
    fs::set_permissions(&cached, Permissions::from_mode(0o751)).unwrap();
    trees::program(Compiler::Gcc, &root.join("bin/app"), Some("$ORIGIN/../lib"));
    fs::create_dir(root.join("lib")).unwrap();
    fs::hard_link(&cached, root.join("lib/libomp.so")).unwrap();
    symlink("libomp.so", root.join("lib/libgomp.so.1")).unwrap();
    symlink(&cached, root.join("lib/libiomp5.so")).unwrap();
    // Like PyTorch's programs, it asks for the runtime under a link's name and then under its soname.
    let soname = trees::runtime_of(Compiler::Clang).0;
    trees::patchelf(&["--add-needed", &soname], &root.join("bin/app"));
    trees::patchelf(&["--add-needed", "libiomp5.so"], &root.join("bin/app"));
    if soname != "libomp.so" {
        symlink("libomp.so", root.join("lib").join(soname)).unwrap();
    }
    let (before, cache_before) = (snapshot(&root), snapshot(&scratch.join("pkgs")));

    let outcome = monomp("adopt", &root).success();
    assert!(!outcome.stdout.contains("leave out"), "{outcome}");
    assert_eq!(runtime_of(&root.join("bin/app")), adopted_library(&root));
    assert_eq!(fs::canonicalize(root.join("lib/libiomp5.so")).unwrap(), adopted_library(&root));
    assert_eq!(snapshot(&scratch.join("pkgs")), cache_before);

    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
    let inode = |path: &Path| fs::metadata(path).unwrap().ino();
    assert_eq!(inode(&root.join("lib/libomp.so")), inode(&cached));
}

#[test]
fn users_of_the_systems_runtime_get_a_link_or_an_explanation() {
    let root = common::scratch();
    trees::program(Compiler::Gcc, &root.join("bin/searches"), Some("$ORIGIN/../lib"));
    trees::program(Compiler::Gcc, &root.join("bin/fixed"), None);
    fs::create_dir(root.join("lib")).unwrap();
    let before = snapshot(&root);

    let outcome = monomp("adopt", &root).success();
    assert_eq!(runtime_of(&root.join("bin/searches")), adopted_library(&root));
    let explained = |name| outcome.stdout.lines().any(|line| line.contains(name) && line.contains("RPATH"));
    assert!(explained("bin/fixed") && !explained("bin/searches"), "{outcome}");

    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn dry_runs_and_second_runs_change_nothing() {
    let root = common::scratch();
    trees::application(&root);
    for command in ["adopt", "restore"] {
        let before = snapshot(&root);
        let outcome = monomp(&format!("{command} --dry-run"), &root).success();
        assert!(outcome.stdout.contains("lib/libgomp.so.1"), "{outcome}");
        assert_eq!(snapshot(&root), before);

        monomp(command, &root).success();
        let after = snapshot(&root);
        assert_ne!(after, before);
        monomp(command, &root).success();
        assert_eq!(snapshot(&root), after);
    }
}

#[test]
fn runs_at_the_same_time_take_turns() {
    let root = common::scratch();
    trees::application(&root);
    let before = snapshot(&root);
    std::thread::scope(|scope| {
        for command in ["adopt", "restore", "adopt", "adopt", "restore", "adopt"] {
            scope.spawn(|| monomp(command, &root).success());
        }
    });
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn odd_file_names_survive_and_are_escaped() {
    let root = common::scratch();
    let inner = root.join(OsStr::from_bytes(b"caf\xe9 \x1b[2J\n"));
    trees::application(&inner);
    let before = snapshot(&root);
    let outcome = monomp("adopt", &root).success();
    assert!(!outcome.stdout.contains('\x1b'), "{outcome}");
    assert_eq!(fs::canonicalize(inner.join("lib/libgomp.so.1")).unwrap(), adopted_library(&root));
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}

#[test]
fn a_manifest_of_version_1_restores() {
    let root = common::scratch();
    let replaced = [Path::new("lib/libgomp.so.1"), Path::new(OsStr::from_bytes(b"lib\xff/libomp.so"))];
    fs::create_dir_all(root.join("lib/python3.11/site-packages")).unwrap();
    for path in replaced {
        root.write(path, path.as_os_str().as_bytes());
    }
    let before = snapshot(&root);

    root.write(".monomp/manifest.json", include_str!("manifest-v1.json"));
    root.write("lib/python3.11/site-packages/00-monomp-adopt.pth", "import os\n");
    for path in replaced {
        trees::copy(&root.join(path), &root.join(".monomp/originals").join(path));
        fs::remove_file(root.join(path)).unwrap();
    }
    for path in replaced.into_iter().chain([Path::new("lib/libomp.so.5")]) {
        symlink("../.monomp/libgomp-monomp.so.0", root.join(path)).unwrap();
    }
    monomp("restore", &root).success();
    assert_eq!(snapshot(&root), before);
}
