//! Works out which files ld.so would load, by its own rules, without running anything.

mod closure;
pub mod system;

pub use closure::{Closure, Loaded};

use super::image::{self, Foreign, Object};
use super::scan::{Found, Skipped};
use crate::names;
use crate::system::{FileId, OsStrExt, canonicalize};
use anyhow::{Context, Result};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};
use system::System;

/// A model of ld.so under this process's environment, which reads each file once.
pub struct Loader {
    system: System,
    library_path: Option<OsString>,
    preloads: Vec<OsString>,
    /// Under `monomp run`, the file that every runtime's name leads to.
    launcher_library: Option<PathBuf>,
    by_path: HashMap<OsString, Option<Rc<Object>>>,
    by_id: HashMap<FileId, Option<Rc<Object>>>,
    /// Files that a search reached and could not read.
    pub skipped: Vec<Skipped>,
}

impl Loader {
    pub fn new() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let preloads = [variable("LD_PRELOAD").unwrap_or_default(), read_preload_file()].join(OsStr::new(" "));
        let auditors = variable("LD_AUDIT").unwrap_or_default();
        let root = split(&auditors, b":").find_map(|path| path.as_bytes().strip_suffix(names::AUDIT_FILE.as_bytes()));
        Self {
            system: System::read(),
            library_path: variable("LD_LIBRARY_PATH"),
            preloads: split(&preloads, b": \t\n").filter(|name| !name.is_empty()).map(OsString::from).collect(),
            launcher_library: root
                .map(|root| Path::new(OsStr::from_bytes(root)).join(names::LIBRARY_DIRECTORY).join(names::FILE_NAME)),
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
        // The kernel resolves an executable's symlinks before the loader takes its $ORIGIN.
        let found = if object.is_executable { canonicalize(path)? } else { std::path::absolute(path)? };
        let start = closure.files.len();
        let is_dynamic = !object.is_executable || object.interpreter.is_some();
        let host = closure.files.first().is_some_and(|first| first.object.is_executable).then_some(0);
        closure.add(found, object, host, path.as_os_str());
        if start == 0 && is_dynamic {
            for name in self.preloads.clone() {
                self.require(closure, 0, &name);
            }
        }
        let mut next = start;
        while let Some(object) = closure.files.get(next).map(|file| file.object.clone()) {
            for name in &object.needed {
                self.require(closure, next, name);
            }
            next += 1;
        }
        Ok(())
    }

    fn require(&mut self, closure: &mut Closure, requester: usize, name: &OsStr) {
        if closure.answering(name).is_some() {
            return;
        }
        let mut candidates = self.candidates(closure, requester, name).into_iter();
        match candidates.find_map(|path| self.try_candidate(&path).map(|object| (path, object))) {
            Some((path, object)) => _ = closure.add(path, object, Some(requester), name),
            None => closure.missing.push((requester, name.to_owned())),
        }
    }

    fn candidates(&mut self, closure: &Closure, requester: usize, name: &OsStr) -> Vec<PathBuf> {
        let file = &closure.files[requester];
        if let Some(library) = self.launcher_library.as_ref().filter(|_| names::is_runtime_name(name.as_bytes())) {
            return vec![library.clone()];
        }
        if name.as_bytes().contains(&b'/') {
            return vec![self.expand(name, file)];
        }
        // The interpreter is there from the start.
        let interpreter = closure.files[0].object.interpreter.iter().filter(|path| path.file_name() == Some(name));

        let rpaths = closure.ancestry(requester).filter(|_| file.object.runpath.is_none());
        let lists = rpaths
            .map(|owner| (&owner.object.rpath, owner, &b":"[..]))
            .chain([(&self.library_path, &closure.files[0], &b":;"[..]), (&file.object.runpath, file, &b":"[..])]);
        let directories = lists.flat_map(|(list, owner, separators)| {
            let entries = list.iter().filter(|list| !list.is_empty()).flat_map(|list| split(list, separators));
            entries.map(|entry| self.expand(entry, owner))
        });
        let within = |directory: PathBuf| {
            self.system.subdirectories.iter().map(move |subdirectory| directory.join(subdirectory).join(name))
        };
        let system = &self.system.directories;
        let is_allowed = |path: &PathBuf| {
            !file.object.skips_system_directories || !system.iter().any(|directory| path.starts_with(directory))
        };
        let cached = self.system.cached(name).map(Path::to_owned).into_iter();
        let last_resorts = cached.chain(system.iter().cloned().flat_map(within)).filter(is_allowed);
        interpreter.cloned().chain(directories.flat_map(within)).chain(last_resorts).collect()
    }

    /// Replaces `$ORIGIN`, `$LIB` and `$PLATFORM`. An empty entry is the current directory.
    fn expand(&self, entry: &OsStr, owner: &Loaded) -> PathBuf {
        let origin = owner.path.parent().unwrap_or(&owner.path).as_os_str();
        let tokens =
            [("ORIGIN", origin), ("LIB", self.system.lib.as_ref()), ("PLATFORM", self.system.platform.as_ref())];
        let mut pieces = split(entry, b"$");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces.map(OsStr::as_bytes) {
            let replaced = tokens.iter().find_map(|(token, value)| Some((*value, strip_token(piece, token)?)));
            let (value, rest) = replaced.unwrap_or(("$".as_ref(), piece));
            expanded.extend([value, OsStr::from_bytes(rest)]);
        }
        let path = Path::new(".").join(expanded);
        std::path::absolute(&path).unwrap_or(path)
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
        let object = image::inspect(path)?.map(Rc::new);
        self.by_id.insert(id, object.clone());
        Ok(object)
    }
}

fn read_preload_file() -> OsString {
    let text = fs::read("/etc/ld.so.preload").unwrap_or_default();
    let lines = split(OsStr::from_bytes(&text), b"\n").filter_map(|line| split(line, b"#").next());
    lines.collect::<Vec<_>>().join(OsStr::new(" "))
}

/// What follows `TOKEN` or `{TOKEN}` at the start of `text`.
fn strip_token<'a>(text: &'a [u8], token: &str) -> Option<&'a [u8]> {
    if let Some(braced) = text.strip_prefix(b"{") {
        return braced.strip_prefix(token.as_bytes())?.strip_prefix(b"}");
    }
    let ends_here = |rest: &&[u8]| rest.first().is_none_or(|&next| !next.is_ascii_alphanumeric() && next != b'_');
    text.strip_prefix(token.as_bytes()).filter(ends_here)
}

fn split<'a>(list: &'a OsStr, separators: &'a [u8]) -> impl Iterator<Item = &'a OsStr> {
    list.as_bytes().split(|byte| separators.contains(byte)).map(OsStr::from_bytes)
}
