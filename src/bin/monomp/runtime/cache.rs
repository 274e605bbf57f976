//! Where the library may be unpacked. Code loaded from there runs as the user, so nobody else may be able to change it.

use crate::system::mount_flags;
use crate::terminal::shown;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, DirBuilder, Metadata};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

const OTHERS_MAY_WRITE: u32 = 0o022;
/// The owner that a user namespace shows for the host's root.
const UNMAPPED_USER: u32 = 65534;

/// A directory of monomp's own, `name`, inside one that belongs to the user or the system.
#[derive(PartialEq)]
pub struct Candidate {
    base: PathBuf,
    name: String,
    /// A cache directory may be made; a home or a temporary directory must exist.
    make_base: bool,
}

/// The places to try, best first. Temporary directories come last because they get cleaned.
pub fn candidates() -> Vec<Candidate> {
    let directory = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = directory("HOME").filter(|home| home.is_dir());
    let caches = [directory("XDG_CACHE_HOME"), home.map(|home| home.join(".cache"))];
    let fixed = ["/tmp", "/var/tmp", "/dev/shm"].map(|path| Some(path.into()));
    let temporary = [directory("TMPDIR"), directory("XDG_RUNTIME_DIR")].into_iter().chain(fixed);

    let caches = caches.into_iter().flatten().map(|base| Candidate { base, name: "monomp".into(), make_base: true });
    let name = format!("monomp-{}", user());
    let temporary = temporary.flatten().map(|base| Candidate { base, name: name.clone(), make_base: false });
    let mut candidates: Vec<_> = caches.chain(temporary).collect();
    candidates.dedup();
    candidates
}

impl Candidate {
    pub fn path(&self) -> PathBuf {
        self.base.join(&self.name)
    }

    /// Makes the directory if it is safe and `suits` accepts its real path, which is returned.
    pub fn prepare(&self, suits: impl Fn(&Path) -> Result<()>) -> Result<PathBuf> {
        let existing = self.base.ancestors().find(|path| path.exists()).unwrap_or(&self.base);
        ensure!(self.make_base || existing == self.base, "{} does not exist", shown(&self.base));
        let real = existing.canonicalize()?;
        suits(&real.join(self.path().strip_prefix(existing)?))?;
        check_ancestors(&real)?;
        ensure!(!forbids_execution(&real), "its file system is mounted noexec");
        if existing != self.base {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.base)?;
            return self.prepare(suits);
        }
        let directory = real.join(&self.name);
        make_own_directory(&directory)?;
        Ok(directory)
    }
}

/// Makes a directory that only the user can write, or checks the one that is there.
pub fn make_own_directory(path: &Path) -> Result<()> {
    // Others may read it, for the sake of children that change their user.
    match DirBuilder::new().mode(0o755).create(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        _ => {}
    }
    let metadata = fs::symlink_metadata(path)?;
    ensure!(metadata.is_dir(), "{} is not a directory", shown(path));
    ensure!(is_private(&metadata), "another user can write to {}", shown(path));
    Ok(())
}

pub fn is_private(metadata: &Metadata) -> bool {
    metadata.uid() == user() && metadata.mode() & OTHERS_MAY_WRITE == 0
}

/// Whoever can rename a directory on the way can replace all that is below it.
fn check_ancestors(real: &Path) -> Result<()> {
    for path in real.ancestors() {
        let metadata = fs::metadata(path).with_context(|| format!("cannot inspect {}", shown(path)))?;
        let owner = metadata.uid();
        let trusted = owner == user() || owner == 0 || (owner == UNMAPPED_USER && in_user_namespace());
        let shared = metadata.mode() & OTHERS_MAY_WRITE != 0 && metadata.mode() & libc::S_ISVTX == 0;
        if !trusted || shared {
            bail!("another user can write to {}", shown(path));
        }
    }
    Ok(())
}

fn in_user_namespace() -> bool {
    fs::read_to_string("/proc/self/uid_map").is_ok_and(|map| !map.split_whitespace().eq(["0", "0", "4294967295"]))
}

fn forbids_execution(path: &Path) -> bool {
    mount_flags(path) & libc::ST_NOEXEC != 0
}

fn user() -> u32 {
    // SAFETY: `geteuid` has no preconditions.
    unsafe { libc::geteuid() }
}
