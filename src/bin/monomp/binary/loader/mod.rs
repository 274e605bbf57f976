//! Works out which files a system's loader would load, by its own rules, without running anything.

mod closure;
pub mod dlls;
mod dyld;
#[path = "../../../../sys/linux/vendor/ld_cache.rs"]
mod ld_cache;
mod ld_so;
mod musl;
pub mod system;

pub use closure::{Closure, Loaded};

use super::image::{self, Foreign, Format, Object, is_runtime_name, vendor_by_name};
use super::scan::{Found, Skipped};
use crate::system::{FileId, canonicalize};
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A model of the loader of each format, which reads each file once.
pub struct Loader {
    ld_so: ld_so::Search,
    dlls: dlls::Search,
    by_path: HashMap<OsString, Option<Rc<Object>>>,
    by_id: HashMap<FileId, Option<Rc<Object>>>,
    /// The runtimes that another system is expected to have, by file name.
    assumed: HashMap<OsString, Rc<Object>>,
    /// Files that a search reached and could not read.
    pub skipped: Vec<Skipped>,
}

impl Loader {
    pub fn new() -> Self {
        Self {
            ld_so: ld_so::Search::new(),
            dlls: dlls::Search::default(),
            assumed: HashMap::new(),
            by_path: HashMap::new(),
            by_id: HashMap::new(),
            skipped: Vec::new(),
        }
    }

    /// Saves reading again what a scan has read.
    pub fn remember(&mut self, found: &[Found]) {
        self.by_id.extend(found.iter().map(|found| (found.object.id, Some(found.object.clone()))));
    }

    /// What running or loading `path` brings in. The file itself comes first.
    pub fn closure(&mut self, path: &Path) -> Result<Closure> {
        let mut closure = Closure::default();
        self.open(&mut closure, path)?;
        Ok(closure)
    }

    /// Adds to a process what `dlopen(path)` would, or starts an empty one with `path`.
    pub fn open(&mut self, closure: &mut Closure, path: &Path) -> Result<()> {
        let object = self.inspect(path)?.context("not an executable or a shared library")?;
        let format = object.platform.format;
        // The kernel resolves an executable's symlinks before the loader takes its $ORIGIN.
        let found = if object.is_executable { canonicalize(path)? } else { std::path::absolute(path)? };
        let folders = if format == Format::Pe { self.dlls.folders(&found, object.is_executable) } else { Vec::new() };
        let start = closure.files.len();
        let is_dynamic = !object.is_executable || object.interpreter.is_some();
        let host = closure.files.first().is_some_and(|first| first.object.is_executable).then_some(0);
        closure.add(found, object, host, path.as_os_str());
        if start == 0 && is_dynamic && format == Format::Elf {
            for name in self.ld_so.preloads.clone() {
                self.require(closure, 0, &name, &folders);
            }
        }
        let mut next = start;
        while let Some(Loaded { path, object, .. }) = closure.files.get(next).cloned() {
            // Windows' own DLLs bring in hundreds of others, and no runtime.
            let is_followed = next == start || object.is_link_library() || !dlls::is_part_of_windows(&path);
            for name in object.needed.iter().filter(|_| is_followed) {
                self.require(closure, next, name, &folders);
            }
            next += 1;
        }
        Ok(())
    }

    /// `folders` are where DLLs are searched for. That depends on the file being opened, and not on the requester.
    fn require(&mut self, closure: &mut Closure, requester: usize, name: &OsStr, folders: &[dlls::Folder]) {
        if closure.answering(name).is_some() && !dyld::is_relative_to_requester(name) {
            return;
        }
        let user = closure.files[requester].object.clone();
        let (candidates, elsewhere) = match user.platform.format {
            Format::Elf if musl::is_built_in(name) && musl::loads(closure) => return,
            Format::Elf => (self.ld_so.candidates(closure, requester, name), None),
            Format::Pe if dlls::is_api_set(name) => return,
            Format::Pe => (self.dlls.candidates(folders, name), dlls::usual_place(name)),
            Format::MachO => dyld::candidates(closure, requester, name),
        };
        let found = candidates.into_iter().find_map(|path| {
            let object = self.try_candidate(&path).filter(|object| object.platform.overlaps(user.platform))?;
            Some((path, object))
        });
        let is_native = user.platform.is_native();
        match found.or_else(|| self.assume(elsewhere.filter(|_| !is_native)?, user.platform.format)) {
            Some((path, object)) => _ = closure.add(path, object, Some(requester), name),
            // Another system's libraries are not expected here.
            None if is_runtime_name(name.as_encoded_bytes())
                || is_native && !user.optional.iter().any(|it| it == name) =>
            {
                closure.missing.push((requester, name.to_owned()));
            }
            None => {}
        }
    }

    /// Each library of that name that ld.so's search could reach, in its order, if no launcher redirected it.
    pub fn every_file(&mut self, closure: &Closure, requester: usize, name: &OsStr) -> Vec<PathBuf> {
        let (paths, platform) = (self.ld_so.paths(closure, requester, name), closure.files[requester].object.platform);
        paths
            .into_iter()
            .filter(|path| self.try_candidate(path).is_some_and(|it| it.platform.overlaps(platform)))
            .collect()
    }

    /// The runtime that the system for which a file was built would have at `path`, if that names one.
    fn assume(&mut self, path: PathBuf, format: Format) -> Option<(PathBuf, Rc<Object>)> {
        let name = path.to_str()?.rsplit(['/', '\\']).next()?;
        let (vendor, number) = (vendor_by_name(name.as_bytes())?, self.assumed.len() as u64);
        let object = self.assumed.entry(name.into()).or_insert_with(|| Object::assumed(number, format, vendor).into());
        Some((path, object.clone()))
    }

    fn try_candidate(&mut self, path: &Path) -> Option<Rc<Object>> {
        if let Some(known) = self.by_path.get(path.as_os_str()) {
            return known.clone();
        }
        let object = self.inspect(path).unwrap_or_else(|reason| {
            // The loader too passes over what is absent, forbidden or for another machine.
            if !reason.is::<std::io::Error>() && !reason.is::<Foreign>() {
                self.skipped.push(Skipped { path: path.to_owned(), reason });
            }
            None
        });
        self.by_path.insert(path.into(), object.clone());
        object
    }

    pub fn inspect(&mut self, path: &Path) -> Result<Option<Rc<Object>>> {
        let id = FileId::of(path)?;
        if let Some(known) = self.by_id.get(&id) {
            return Ok(known.clone());
        }
        let object = image::inspect_any(path)?.map(Rc::new);
        self.by_id.insert(id, object.clone());
        Ok(object)
    }
}
