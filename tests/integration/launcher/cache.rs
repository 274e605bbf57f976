//! Where the library is unpacked, and what that survives.

use super::launch;
use crate::common::{self, Compiler, Run};
use crate::probe;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A home and a temporary directory of its own.
struct User {
    home: PathBuf,
    temporary: PathBuf,
    _root: tempfile::TempDir,
}

impl User {
    fn new(home_name: &str) -> Self {
        // Not a `Scratch`: a checkout that a group can write to is rightly refused.
        let root = tempfile::tempdir().unwrap();
        set_mode(root.path(), 0o700);
        let [home, temporary] = [home_name, "tmp"].map(|name| root.path().canonicalize().unwrap().join(name));
        for directory in [&home, &temporary] {
            fs::create_dir(directory).unwrap();
            set_mode(directory, 0o755);
        }
        Self { home, temporary, _root: root }
    }

    fn run(&self, command: &mut Command) -> common::Outcome {
        command.env_remove("XDG_CACHE_HOME").env("HOME", &self.home).env("TMPDIR", &self.temporary).run().success()
    }

    fn libdir(&self) -> PathBuf {
        self.run(common::monomp().arg("libdir")).stdout.strip_suffix('\n').unwrap().into()
    }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[track_caller]
fn assert_complete(libdir: &Path) {
    let library = libdir.join("libgomp-monomp.so.0");
    assert!(fs::read(&library).unwrap() == fs::read(common::library()).unwrap(), "{library:?} differs");
    for name in common::names::loader_names() {
        assert_eq!(libdir.join(name).canonicalize().unwrap(), library);
    }
    for path in library.ancestors().take(4) {
        assert_eq!(path.symlink_metadata().unwrap().mode() & 0o022, 0, "others can write to {path:?}");
    }
}

#[test]
fn unpacks_privately_into_the_home_whatever_the_umask() {
    let user = User::new("home");
    let printed = user.run(&mut super::shell("umask 0; exec \"$0\" libdir")).stdout;
    let libdir = Path::new(printed.trim_end());
    assert!(libdir.starts_with(user.home.join(".cache/monomp")), "{libdir:?}");
    assert_complete(libdir);
}

#[test]
fn odd_home_directories_work() {
    let long = "x".repeat(230);
    let cases = [("a home", true), ("h\u{f6}me", true), ("a:home", false), ("$LIB", false), (&long, false)];
    for (name, is_used) in cases {
        let user = User::new(name);
        assert_eq!(user.libdir().starts_with(&user.home), is_used, "{name}");
        for method in ["--audit", "--no-audit"] {
            let outcome = user.run(common::monomp().args(["run", method]).arg(probe::program(Compiler::Gcc)));
            probe::assert_on_monomp_alone(&outcome, 1);
        }
    }
}

#[test]
fn a_home_that_cannot_be_written_gets_a_fallback() {
    let user = User::new("home");
    // A mode would not stop root.
    fs::write(user.home.join(".cache"), "").unwrap();
    assert!(user.libdir().starts_with(&user.temporary));
    fs::remove_dir_all(&user.home).unwrap();
    assert!(user.libdir().starts_with(&user.temporary));
    assert!(!user.home.exists());
    assert_complete(&user.libdir());
}

#[test]
fn a_cache_that_others_can_write_is_not_used() {
    let user = User::new("home");
    let libdir = user.libdir();
    for directory in libdir.ancestors().take_while(|path| path.starts_with(&user.home)) {
        for mode in [0o775, 0o757] {
            set_mode(directory, mode);
            assert!(user.libdir().starts_with(&user.temporary), "{directory:?} with mode {mode:o}");
        }
        set_mode(directory, 0o755);
    }
    assert_eq!(user.libdir(), libdir);
}

#[test]
fn concurrent_first_runs_share_one_file() {
    let user = User::new("home");
    let script = "cd \"$(dirname \"${LD_PRELOAD}\")/../lib\" && stat -L -c %i libomp.so.5";
    let inodes: Vec<_> = std::thread::scope(|scope| {
        let runs = [(); 12].map(|()| scope.spawn(|| user.run(launch("sh").args(["-c", script]))));
        runs.map(|run| run.join().unwrap()).map(|outcome| outcome.stdout + &outcome.stderr).into()
    });
    let libdir = user.libdir();
    assert_complete(&libdir);
    assert_eq!(inodes, vec![format!("{}\n", libdir.join("libomp.so.5").metadata().unwrap().ino()); 12]);
}

#[test]
fn a_damaged_cache_is_repaired() {
    let (user, elsewhere) = (User::new("home"), common::scratch());
    let libdir = user.libdir();
    let (library, link) = (libdir.join("libgomp-monomp.so.0"), libdir.join("libomp.so.5"));
    let bystander = elsewhere.write("bystander", "untouched");
    let flip_a_byte = |path: &Path| {
        let mut bytes = fs::read(path).unwrap();
        bytes[1000] ^= 1;
        fs::write(path, bytes)
    };
    let damages: [&dyn Fn() -> std::io::Result<()>; 9] = [
        &|| fs::write(&library, ""),
        &|| flip_a_byte(&library),
        &|| fs::remove_file(&library),
        &|| fs::set_permissions(&library, Permissions::from_mode(0o777)),
        &|| fs::remove_file(&library).and_then(|()| symlink(&bystander, &library)),
        &|| fs::remove_file(&link).and_then(|()| symlink(&bystander, &link)),
        &|| fs::remove_file(&link).and_then(|()| fs::create_dir(&link)),
        &|| fs::write(libdir.with_file_name("loader/monomp-audit.so"), "damaged"),
        &|| fs::remove_dir_all(&libdir),
    ];
    for damage in damages {
        damage().unwrap();
        assert_eq!(user.run(&mut launch("true")).stderr, "");
        assert_complete(&libdir);
    }
    assert_eq!(fs::read_to_string(bystander).unwrap(), "untouched");
}
