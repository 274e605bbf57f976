//! Directories that bundle runtimes as wheels, conda and applications do. The Python tests use them too.

use crate::common::{self, Compiler, Run};
use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub const HASHED_NAME: &str = "libgomp-0a1b2c3d.so.1.0.0";

/// The name under which a compiler's programs ask for its runtime, and the file.
pub fn runtime_of(compiler: Compiler) -> (String, PathBuf) {
    let listing = common::command("ldd").arg(probe(compiler, &[])).run().success().stdout;
    let line = listing.lines().find(|line| line.contains("libgomp") || line.contains("libomp")).unwrap();
    let words: Vec<&str> = line.split_whitespace().collect();
    (words[0].to_owned(), fs::canonicalize(words[2]).unwrap())
}

fn probe(compiler: Compiler, flags: &[&str]) -> PathBuf {
    compiler.build(Path::new("tests/integration/trees.c"), &[&["-fopenmp", "-fPIC"], flags].concat())
}

pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::copy(from, to).unwrap();
}

pub fn patchelf(arguments: &[&str], file: &Path) {
    common::command("patchelf").args(arguments).arg(file).run().success();
}

fn place_probe(built: &Path, path: &Path, rpath: Option<&str>) {
    copy(built, path);
    patchelf(&["--remove-rpath"], path);
    if let Some(rpath) = rpath {
        patchelf(&["--force-rpath", "--set-rpath", rpath], path);
    }
}

pub fn program(compiler: Compiler, path: &Path, rpath: Option<&str>) {
    place_probe(&probe(compiler, &[]), path, rpath);
}

pub fn library(compiler: Compiler, path: &Path, rpath: Option<&str>) {
    place_probe(&probe(compiler, &["-shared"]), path, rpath);
}

/// A libgomp whose bytes are like no other's.
pub fn distinct_runtime(path: &Path, mark: &str) {
    static LIBGOMP: LazyLock<Vec<u8>> = LazyLock::new(|| fs::read(runtime_of(Compiler::Gcc).1).unwrap());
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, [&LIBGOMP, mark.as_bytes()].concat()).unwrap();
}

/// Runs a script in `directory`.
pub fn shell(script: &str, directory: &Path) {
    common::command("sh").args(["-ec", script]).current_dir(directory).run().success();
}

/// `bin/app`, with libgomp in `lib`.
pub fn application(root: &Path) {
    program(Compiler::Gcc, &root.join("bin/app"), Some("$ORIGIN/../lib"));
    copy(&runtime_of(Compiler::Gcc).1, &root.join("lib/libgomp.so.1"));
}

/// A package with a private libgomp, as auditwheel makes it.
pub fn wheel(site: &Path, package: &str, runtime_name: &str) {
    let (user, runtime) = (site.join(package).join("probe.so"), site.join(format!("{package}.libs/{runtime_name}")));
    library(Compiler::Gcc, &user, Some(&format!("$ORIGIN/../{package}.libs")));
    patchelf(&["--replace-needed", "libgomp.so.1", runtime_name], &user);
    copy(&runtime_of(Compiler::Gcc).1, &runtime);
    patchelf(&["--set-soname", runtime_name], &runtime);
}

/// A virtualenv with three runtimes. Returns its site-packages, where each of `PACKAGES` has a `probe.so`.
pub fn virtualenv(root: &Path) -> PathBuf {
    common::command("python3").args(["-m", "venv", "--without-pip"]).arg(root).run().success();
    let site = fs::read_dir(root.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages");
    wheel(&site, "hashed", HASHED_NAME);
    library(Compiler::Gcc, &site.join("system/probe.so"), None);
    library(Compiler::Clang, &site.join("llvm/probe.so"), Some("$ORIGIN/../../.."));
    let (name, libomp) = runtime_of(Compiler::Clang);
    copy(&libomp, &root.join("lib").join(name));
    site
}

pub const PACKAGES: [&str; 3] = ["system", "hashed", "llvm"];

/// Each entry's type and mode, and its bytes or its target.
pub fn snapshot(root: &Path) -> BTreeMap<PathBuf, String> {
    let (mut entries, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        let metadata = fs::symlink_metadata(&path).unwrap();
        let content = if metadata.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            String::new()
        } else if metadata.is_symlink() {
            format!("{:?}", fs::read_link(&path).unwrap())
        } else {
            let mut hasher = DefaultHasher::new();
            fs::read(&path).unwrap().hash(&mut hasher);
            format!("{:x}", hasher.finish())
        };
        entries.insert(path.strip_prefix(root).unwrap().to_owned(), format!("{:o} {content}", metadata.mode()));
    }
    entries
}

/// `flags` are those of cp.
pub fn copy_tree(flags: &str, from: &Path, to: &Path) {
    common::command("cp").arg(flags).arg(from).arg(to).run().success();
}
