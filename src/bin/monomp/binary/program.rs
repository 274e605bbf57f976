//! The file that a command name leads to, and whether monomp can take effect on it.

use super::image::{self, Foreign, Linkage, Vendor};
use crate::system::mount_flags;
use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fmt, iter};

/// How much of a script the kernel reads, and how many scripts may interpret each other.
const FIRST_LINE_LIMIT: u64 = 256;
const INTERPRETER_DEPTH: usize = 5;

pub struct Program {
    pub path: PathBuf,
    /// What the kernel loads: the file itself, or a script's interpreter.
    pub binary: PathBuf,
    pub is_text: bool,
}

pub enum Obstacle {
    Static,
    HoldsRuntime(Vendor),
    /// `applies` is false if this user gains nothing from the file's privilege.
    Privileged {
        kind: &'static str,
        applies: bool,
    },
    OtherMachine,
    OtherLibc,
}

impl Program {
    pub fn find(name: &OsStr) -> Option<Self> {
        search(name).map(Self::at)
    }

    pub fn at(path: PathBuf) -> Self {
        let chain = iter::successors(Some(path.clone()), |script| interpreter(script)).take(INTERPRETER_DEPTH + 1);
        let is_text = first_line(&path).is_some_and(|line| !line.contains(&0) && !line.starts_with(b"\x7fELF"));
        Self { binary: chain.last().unwrap_or_default(), path, is_text }
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        privilege(&self.binary).or_else(|| {
            let object = match image::inspect(&self.binary) {
                Ok(object) => object?,
                Err(error) => return error.is::<Foreign>().then_some(Obstacle::OtherMachine),
            };
            match (&object.interpreter, object.runtime) {
                (None, _) if object.is_executable => Some(Obstacle::Static),
                (Some(loader), _) if loader.to_string_lossy().contains("ld-musl") != cfg!(target_env = "musl") => {
                    Some(Obstacle::OtherLibc)
                }
                (_, Some(runtime)) if runtime.linkage == Linkage::Static => {
                    Some(Obstacle::HoldsRuntime(runtime.vendor))
                }
                _ => None,
            }
        })
    }
}

impl Obstacle {
    /// Whether the program's loader would stop, or complain, if it were given the library.
    pub fn rejects_the_library(&self) -> bool {
        matches!(self, Self::OtherMachine | Self::OtherLibc)
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Static => write!(out, "is statically linked, so monomp can take effect only in its children"),
            Self::HoldsRuntime(vendor) => write!(out, "has {vendor} statically linked in, which monomp cannot replace"),
            Self::Privileged { kind, applies: true } => write!(out, "{kind}, so the loader will not put it on monomp"),
            Self::Privileged { kind, applies: false } => {
                write!(out, "{kind}, so monomp takes effect only for a user who gains no privilege from that, as now")
            }
            Self::OtherMachine => write!(out, "is not built for {}, so it cannot run on monomp", env::consts::ARCH),
            Self::OtherLibc if cfg!(target_env = "musl") => {
                write!(out, "uses glibc and not musl, so it needs the monomp that is built for glibc")
            }
            Self::OtherLibc => write!(out, "uses musl and not glibc, so it needs the monomp that is built for musl"),
        }
    }
}

/// The loader ignores its variables in a program that gains privilege.
fn privilege(path: &Path) -> Option<Obstacle> {
    let (file, c_path) = (path.metadata().ok()?, c_string(path)?);
    // SAFETY: the strings are C strings, and a size of zero asks for no data.
    let (user, group, has_capabilities) = unsafe {
        let size = libc::getxattr(c_path.as_ptr(), c"security.capability".as_ptr(), std::ptr::null_mut(), 0);
        (libc::getuid(), libc::getgid(), size > 0)
    };
    let has_mode = |bits| file.mode() & bits == bits;
    let privileges = [
        ("is setuid", has_mode(libc::S_ISUID), file.uid() != user),
        ("is setgid", has_mode(libc::S_ISGID | libc::S_IXGRP), file.gid() != group),
        ("has file capabilities", has_capabilities, user != 0),
    ];
    let (kind, _, gains) = privileges.into_iter().filter(|&(_, held, _)| held).max_by_key(|&(.., gains)| gains)?;
    Some(Obstacle::Privileged { kind, applies: gains && mount_flags(path) & libc::ST_NOSUID == 0 })
}

/// Searches as `execvp` does.
fn search(name: &OsStr) -> Option<PathBuf> {
    let directories = match env::var_os("PATH") {
        _ if name.as_bytes().contains(&b'/') => "".into(),
        path => path.unwrap_or("/bin:/usr/bin".into()),
    };
    env::split_paths(&directories).map(|directory| directory.join(name)).find(|path| may_execute(path))
}

fn may_execute(path: &Path) -> bool {
    // SAFETY: the path is a C string.
    path.is_file() && c_string(path).is_some_and(|path| unsafe { libc::access(path.as_ptr(), libc::X_OK) } == 0)
}

/// What a `#!` line names, looking through `env NAME`.
fn interpreter(script: &Path) -> Option<PathBuf> {
    let line = first_line(script)?;
    let mut words = line.strip_prefix(b"#!")?.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty());
    let named = Path::new(OsStr::from_bytes(words.next()?));
    let behind_env = words.next().filter(|_| named.ends_with("env")).and_then(|name| search(OsStr::from_bytes(name)));
    Some(behind_env.unwrap_or(named.into()))
}

fn first_line(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path.is_file().then_some(path)?).ok()?.take(FIRST_LINE_LIMIT).read_to_end(&mut start).ok()?;
    start.split(|&byte| byte == b'\n').next().map(Vec::from)
}

fn c_string(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_bytes()).ok()
}
