//! What the integration tests share: the program, its library, compilers, scratch space and time limits.
//!
//! ```ignore
//! let scratch = common::scratch();
//! let source = scratch.write("hello.c", "int main(void) { return 0; }");
//! let program = Compiler::Gcc.build(&source, &["-fopenmp"]);
//! let outcome = common::command(&program).on_monomp().run().success();
//! assert_eq!(outcome.stdout, "");
//! ```
#![allow(dead_code, unused_imports, reason = "each test crate uses a different part")]

mod compiler;
#[path = "../../src/audit/names.rs"]
pub mod names;
mod process;

pub use compiler::Compiler;
pub use process::{Outcome, Run, TIME_LIMIT, command};

use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The `monomp` program that cargo built for this test run.
pub fn monomp_path() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_monomp"))
}

/// The `monomp` program, as a `command`.
pub fn monomp() -> Command {
    command(monomp_path())
}

/// A directory under cargo's target directory that lasts from run to run.
pub fn lasting_dir(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&directory).unwrap_or_else(|error| panic!("cannot create {}: {error}", directory.display()));
    directory
}

/// The `XDG_CACHE_HOME` of every `command`, so that tests unpack nothing into the user's home.
pub fn cache_dir() -> PathBuf {
    lasting_dir("cache")
}

/// A directory that holds the library under every name: what `monomp libdir` prints.
///
/// `MONOMP_TEST_LIBDIR` names another directory instead, and `MONOMP_TEST_LIBRARY` a library file.
pub fn libdir() -> &'static Path {
    static LIBDIR: LazyLock<PathBuf> = LazyLock::new(|| {
        let existing = |variable| {
            let path = env::var_os(variable)?;
            Some(fs::canonicalize(&path).unwrap_or_else(|error| panic!("{variable}={}: {error}", path.display())))
        };
        existing("MONOMP_TEST_LIBDIR")
            .or_else(|| existing("MONOMP_TEST_LIBRARY").map(|library| link_under_every_name(&library)))
            .unwrap_or_else(|| monomp().arg("libdir").run().success().stdout.trim_end_matches('\n').into())
    });
    &LIBDIR
}

/// The real file behind the names in `libdir`.
pub fn library() -> PathBuf {
    fs::canonicalize(libdir().join("libgomp.so.1")).expect("the library directory holds libgomp.so.1")
}

fn link_under_every_name(library: &Path) -> PathBuf {
    let directory = lasting_dir(&format!("libdir-{:016x}", compiler::digest(&library)));
    for name in names::PEER_NAMES {
        if let Err(error) = symlink(library, directory.join(name)) {
            assert_eq!(error.kind(), std::io::ErrorKind::AlreadyExists, "cannot link {name}: {error}");
        }
    }
    directory
}

/// Fails if a generated file of the checkout does not hold `contents`. Under `MONOMP_TEST_UPDATE`, writes it first.
pub fn keep_current(file: &str, contents: &str) {
    let path = root().join(file);
    if env::var_os("MONOMP_TEST_UPDATE").is_some() {
        let partial = path.with_extension("partial");
        fs::write(&partial, contents).and_then(|()| fs::rename(&partial, &path)).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|found| found == contents);
    assert!(is_current, "{file} is stale: run this test again with MONOMP_TEST_UPDATE=1");
}

/// The first file of this name on `PATH`.
pub fn which(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|directory| directory.join(name)).find(|path| path.is_file())
}

/// An empty directory that is removed when dropped. It derefs to its path.
pub struct Scratch(tempfile::TempDir);

pub fn scratch() -> Scratch {
    Scratch(tempfile::tempdir_in(lasting_dir("scratch")).expect("cannot create a scratch directory"))
}

impl Scratch {
    /// Writes a file, and any directories above it, and returns its path.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        fs::create_dir_all(path.parent().expect("a file has a parent"))
            .and_then(|()| fs::write(&path, contents))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        path
    }
}

impl Deref for Scratch {
    type Target = Path;

    fn deref(&self) -> &Path {
        self.0.path()
    }
}

impl AsRef<Path> for Scratch {
    fn as_ref(&self) -> &Path {
        self
    }
}
