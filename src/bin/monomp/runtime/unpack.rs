//! Writes the embedded files to the cache, and checks every byte of them on each use.

use super::soname::Libomp;
use super::{LIBRARY, cache, link_library, stub};
use crate::names::{self, AUDIT_FILE, FILE_NAME, LIBRARY_DIRECTORY, PATH_STUBS, PRELOAD_FILE, STUB_PREFIX, WATCH_FILE};
use crate::terminal::shown;
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

static AUDIT_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/redirect.so"));
static PRELOAD_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));
static WATCH_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/watch.so"));

/// Each build has a directory of its own, so that none changes the files under another's running programs.
const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("MONOMP_CONTENT_KEY"));
const LOADER_DIRECTORY: &str = "loader";
/// glibc skips a longer entry of LD_AUDIT without a word.
const LONGEST_AUDIT_PATH: usize = 254;

/// A complete and private copy of the embedded files.
pub struct Unpacked {
    root: PathBuf,
}

impl Unpacked {
    pub fn get() -> Result<Self> {
        // The loader splits its lists at colons and expands dollars, and has no way to quote either.
        Self::avoiding(":$", RELEASE)
    }

    /// A copy that also has the names that linkers look for.
    pub fn get_for_linking(libomp: Libomp) -> Result<Self> {
        // Builds with the two kinds of clang may run at once, so neither changes the other's libomp.so.
        let suffix = if libomp == Libomp::Upstream { "-llvm" } else { "" };
        let unpacked = Self::avoiding(":$", &format!("{RELEASE}{suffix}"))?;
        let libdir = unpacked.libdir();
        // The full path serves a link or a copy that is made elsewhere.
        let runpath = [b"$ORIGIN:", libdir.as_os_str().as_encoded_bytes()].concat();
        for (name, peer) in libomp.link_names() {
            let file = link_library::file_name(&peer);
            place_file(&libdir.join(&file), &link_library::build(&peer, &runpath)?)?;
            place_link(&libdir.join(name), &file)?;
        }
        Ok(unpacked)
    }

    /// A copy that LD_PRELOAD can name, since that list is also split at spaces.
    pub fn get_without_spaces() -> Result<Self> {
        Self::avoiding(":$ ", RELEASE)
    }

    /// The library's directory. Only [`Self::get_for_linking`] puts libgomp.so, libomp.so and libiomp5.so in it.
    pub fn libdir(&self) -> PathBuf {
        self.root.join(LIBRARY_DIRECTORY)
    }

    pub fn library(&self) -> PathBuf {
        self.libdir().join(FILE_NAME)
    }

    pub fn audit_library(&self) -> PathBuf {
        self.root.join(AUDIT_FILE)
    }

    pub fn preload_library(&self) -> PathBuf {
        self.root.join(PRELOAD_FILE)
    }

    /// Writes the audit library that logs what a process loads.
    pub fn watch_library(&self) -> Result<PathBuf> {
        let path = self.root.join(WATCH_FILE);
        place_file(&path, WATCH_LIBRARY)?;
        Ok(path)
    }

    /// Writes a stub for `soname`, under a name that threadpoolctl does not count as one more runtime.
    pub fn stub(&self, soname: &str) -> Result<PathBuf> {
        let path = self.root.join(format!("{STUB_PREFIX}{soname}"));
        place_stub(&path, soname)?;
        Ok(path)
    }

    /// Gives the library these names too, and returns the directory that holds them.
    pub fn aliases<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Result<PathBuf> {
        let directory = self.root.join(names::ALIAS_DIRECTORY);
        cache::make_own_directory(&directory)?;
        for name in names {
            place_link(&directory.join(name), &format!("../{}", names::LIBRARY_PATH))?;
        }
        Ok(directory)
    }

    fn avoiding(characters: &str, name: &str) -> Result<Self> {
        let mut refusals = String::new();
        for candidate in cache::candidates() {
            let directory = candidate.prepare(|path| check_name(&path.join(name), characters));
            match directory.and_then(|directory| Self::fill(directory.join(name))) {
                Ok(unpacked) => return Ok(unpacked),
                Err(error) => refusals += &format!("\n  {}: {error:#}", shown(candidate.path())),
            }
        }
        bail!("cannot unpack the library; set XDG_CACHE_HOME to a directory that only you can write. Tried:{refusals}")
    }

    fn fill(root: PathBuf) -> Result<Self> {
        let unpacked = Self { root };
        for directory in [&unpacked.root, &unpacked.libdir(), &unpacked.root.join(LOADER_DIRECTORY)] {
            cache::make_own_directory(directory)?;
        }
        place_file(&unpacked.library(), LIBRARY)?;
        for name in names::loader_names() {
            place_link(&unpacked.libdir().join(name), FILE_NAME)?;
        }
        // The Python package makes its stubs from this.
        place_file(&unpacked.libdir().join("stub-template"), stub::TEMPLATE)?;
        place_file(&unpacked.audit_library(), AUDIT_LIBRARY)?;
        place_file(&unpacked.preload_library(), PRELOAD_LIBRARY)?;
        for name in PATH_STUBS {
            place_stub(&unpacked.root.join(name), name)?;
        }
        Ok(unpacked)
    }
}

fn check_name(root: &Path, characters: &str) -> Result<()> {
    let path = root.join(AUDIT_FILE).into_os_string().into_encoded_bytes();
    if let Some(character) = characters.bytes().find(|character| path.contains(character)) {
        bail!("the loader cannot use a path that holds {:?}", char::from(character));
    }
    ensure!(path.len() <= LONGEST_AUDIT_PATH, "the path is too long for the loader");
    Ok(())
}

fn place_stub(path: &Path, soname: &str) -> Result<()> {
    place_file(path, &stub::build(soname, format!("$ORIGIN/../{LIBRARY_DIRECTORY}"))?)
}

fn place_file(path: &Path, contents: &[u8]) -> Result<()> {
    let is_intact = || {
        fs::symlink_metadata(path)
            .is_ok_and(|found| found.is_file() && cache::is_private(&found) && found.len() == contents.len() as u64)
            && fs::read(path).is_ok_and(|found| found == contents)
    };
    place(path, is_intact, |staged| {
        fs::write(staged, contents)?;
        fs::set_permissions(staged, Permissions::from_mode(0o755))
    })
}

fn place_link(path: &Path, target: &str) -> Result<()> {
    let is_intact = || fs::read_link(path).is_ok_and(|found| found == Path::new(target));
    place(path, is_intact, |staged| symlink(target, staged))
}

/// Makes the entry aside and moves it in whole. A good entry is never replaced, even when first runs race: the
/// loader knows a file by its inode, and would map a replacement as a second library.
fn place(path: &Path, is_intact: impl Fn() -> bool, make: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
    let write = || {
        let private = Permissions::from_mode(0o700);
        let staging = tempfile::Builder::new().permissions(private).tempdir_in(path.parent().unwrap_or(path))?;
        let staged = staging.path().join("entry");
        make(&staged)?;
        if fs::hard_link(&staged, path).is_ok() || is_intact() {
            return Ok(());
        }
        match fs::rename(&staged, path) {
            Err(error) if error.kind() == ErrorKind::IsADirectory => {
                fs::remove_dir_all(path).and_then(|()| fs::rename(&staged, path))
            }
            outcome => outcome,
        }
    };
    if is_intact() { Ok(()) } else { write().with_context(|| format!("cannot write {}", shown(path))) }
}
