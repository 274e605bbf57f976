//! Where Linux's ld.so searches.

use super::closure::{Closure, Loaded};
use super::musl;
use super::system::System;
use crate::names;
use crate::system::OsStrExt;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// What ld.so knows under this process's environment.
pub struct Search {
    system: System,
    library_path: Option<OsString>,
    pub preloads: Vec<OsString>,
    /// Under `monomp run`, the file that every runtime's name leads to.
    launcher_library: Option<PathBuf>,
}

impl Search {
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
        }
    }

    pub fn candidates(&self, closure: &Closure, requester: usize, name: &OsStr) -> Vec<PathBuf> {
        let library = self.launcher_library.clone().filter(|_| names::is_runtime_name(name.as_bytes()));
        library.map_or_else(|| self.paths(closure, requester, name), |library| vec![library])
    }

    pub fn paths(&self, closure: &Closure, requester: usize, name: &OsStr) -> Vec<PathBuf> {
        if musl::loads(closure) {
            return musl::paths(closure, requester, name, self.library_path.as_deref());
        }
        let file = &closure.files[requester];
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
