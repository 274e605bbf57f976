//! What a running process has loaded, from /proc. The process is not stopped or traced.

use super::survey::{Source, Survey};
use crate::binary::adopted;
use crate::binary::image::Object;
use crate::binary::loader::Closure;
use crate::binary::scan::Skipped;
use crate::system;
use anyhow::{Context, Result, ensure};
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const DELETED: &[u8] = b" (deleted)";

/// Room for 65,536 CPUs.
const MASK_WORDS: usize = 1024;

pub struct Process {
    id: u32,
    directory: PathBuf,
}

struct Mapping<'a> {
    range: &'a [u8],
    path: &'a [u8],
}

impl Process {
    pub fn open(id: u32) -> Result<Self> {
        let directory = PathBuf::from(format!("/proc/{id}"));
        ensure!(directory.exists(), "there is no process {id}");
        Ok(Self { id, directory })
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.directory.join(name)).with_context(|| format!("cannot read /proc/{}/{name}", self.id))
    }

    pub fn arguments(&self) -> Vec<OsString> {
        system::arguments_of(self.id)
    }

    /// Gives this thread the process's CPU mask, because the library counts the CPUs of its caller. Returns the
    /// process's environment.
    pub fn take_on(&self) -> Result<Option<Vec<u8>>> {
        let mut mask = [0_u64; MASK_WORDS];
        // SAFETY: the mask comes with its size.
        unsafe {
            if libc::sched_getaffinity(self.id.cast_signed(), size_of_val(&mask), mask.as_mut_ptr().cast()) == 0 {
                libc::sched_setaffinity(0, size_of_val(&mask), mask.as_ptr().cast());
            }
        }
        self.read("environ").map(Some)
    }

    /// How the CPUs and settings that are shown may differ from the process's.
    pub fn caveat(&self) -> Option<String> {
        let is_apart = self.read("cgroup").ok() != fs::read("/proc/self/cgroup").ok();
        is_apart.then(|| format!("process {} is in another cgroup, so its quota may not be this one", self.id))
    }

    pub fn add_to(&self, survey: &mut Survey) -> Result<()> {
        let maps = self.read("maps")?;
        ensure!(!maps.is_empty(), "process {} has ended, or is part of the kernel", self.id);
        let program = fs::read_link(self.directory.join("exe")).unwrap_or_default();
        let mut mappings: Vec<_> = maps.split(|&byte| byte == b'\n').filter_map(code_mapping).collect();
        // Later libraries get lower addresses.
        mappings.reverse();
        // That is only roughly so, and adopt's hook is known to run before any import.
        mappings.sort_by_key(|mapping| (mapping.file() != program, adopted::root_of(&mapping.file()).is_none()));

        let mut closure = Closure::default();
        let mut seen = HashSet::new();
        for mapping in mappings.iter().filter(|mapping| seen.insert(mapping.path)) {
            let path = mapping.file();
            match self.inspect(mapping, path == program, survey) {
                Ok(Some(object)) => _ = closure.add(path.clone(), object, None, path.as_os_str()),
                Ok(None) => {}
                Err(reason) => survey.skipped.push(Skipped { path, reason }),
            }
        }
        closure.connect();
        survey.add_closure(&closure, Source::Process);
        Ok(())
    }

    fn inspect(&self, mapping: &Mapping, is_program: bool, survey: &mut Survey) -> Result<Option<Rc<Object>>> {
        if is_program {
            return survey.loader.inspect(&self.directory.join("exe"));
        }
        if !mapping.path.ends_with(DELETED) {
            // The process may see another file system than this one does.
            let inside = self.directory.join("root").join(mapping.file().strip_prefix("/")?);
            return survey.loader.inspect(&inside).or_else(|_| survey.loader.inspect(&mapping.file()));
        }
        let bounds = String::from_utf8_lossy(mapping.range);
        let bounds: Vec<_> = bounds.split('-').map(|address| address.trim_start_matches('0')).collect();
        let mapped = survey.loader.inspect(&self.directory.join("map_files").join(bounds.join("-")));
        // Only an administrator may open `map_files`. After an upgrade, the file now in its place is the next best.
        let former = Path::new(OsStr::from_bytes(&mapping.path[..mapping.path.len() - DELETED.len()]));
        mapped.or_else(|_| survey.loader.inspect(former)).ok().context("it was deleted after it was loaded")
    }
}

impl Mapping<'_> {
    /// The mapped file's path. In `maps` the kernel escapes a newline, and nothing else.
    fn file(&self) -> PathBuf {
        let (mut rest, mut path) = (self.path, Vec::new());
        while let Some((&byte, tail)) = rest.split_first() {
            let after_newline = rest.strip_prefix(br"\012");
            path.push(if after_newline.is_some() { b'\n' } else { byte });
            rest = after_newline.unwrap_or(tail);
        }
        OsStr::from_bytes(&path).into()
    }
}

/// A line of /proc/N/maps, if it maps code from a file, or one of adopt's stubs, which have none.
fn code_mapping(line: &[u8]) -> Option<Mapping<'_>> {
    let mut fields = line.splitn(6, |&byte| byte == b' ');
    let (range, permissions, path) = (fields.next()?, fields.next()?, fields.nth(3)?.trim_ascii_start());
    let is_file = path.starts_with(b"/") && !path.starts_with(b"/dev/zero");
    let mapping = Mapping { range, path };
    (is_file && (permissions.contains(&b'x') || adopted::is_stub(&mapping.file()))).then_some(mapping)
}
