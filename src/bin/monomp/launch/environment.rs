//! The loader's variables that put a process, and its children, on monomp.

use crate::binary::glibc;
use crate::binary::loader::Loader;
use crate::binary::program::Program;
use crate::names::{ASAN_OPTION, FILE_NAME, PEER_NAMES, is_launcher_file, is_runtime_name};
use crate::runtime::Unpacked;
use anyhow::Result;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// Redirect every search for a runtime to the library, which is loaded only where a runtime would have been.
    Audit,
    /// The same, and preload the library, so that its routines are in every process's global scope.
    AuditAndPreload,
    /// Preload the library, and a stub for each name that is known in advance.
    Stubs,
    /// For musl: preload the library, and put it on the library path under each name that is known in advance.
    Aliases,
}

impl Method {
    /// Before glibc 2.35, any audit library sends every lazily bound call through the loader's profiling code.
    pub fn best() -> Self {
        if glibc::version() >= (2, 35) { Self::Audit } else { Self::WITHOUT_AUDIT }
    }

    pub const WITHOUT_AUDIT: Self = if cfg!(target_env = "musl") { Self::Aliases } else { Self::Stubs };
}

pub fn variables(method: Method, program: Option<&Program>) -> Result<Vec<(&'static str, OsString)>> {
    let unpacked = Unpacked::get_without_spaces()?;
    let is_audited = matches!(method, Method::Audit | Method::AuditAndPreload);
    // A process that cannot run under an audit library falls back on the stubs.
    let names = if is_audited { PEER_NAMES.map(String::from).into() } else { runtime_names(program) };
    let stubs = names.iter().filter(|_| method != Method::Aliases).map(|name| unpacked.stub(name));
    let stubs: Vec<_> = stubs.collect::<Result<_>>()?;
    let mut preloads = Vec::from_iter((method != Method::Audit).then(|| unpacked.library()));
    preloads.extend(stubs.into_iter().filter(|_| method == Method::Stubs));
    preloads.push(unpacked.preload_library());
    let auditor = is_audited.then(|| unpacked.audit_library());

    // The user's libraries stay first, so that a tool can wrap monomp's calls. A runtime among them comes after.
    let mut preload_list = users_entries("LD_PRELOAD", b": ");
    let place = preload_list.iter().position(|entry| is_runtime_name(entry.as_bytes())).unwrap_or(preload_list.len());
    preload_list.splice(place..place, preloads.into_iter().map(OsString::from));
    let mut audit_list = users_entries("LD_AUDIT", b":");
    audit_list.extend(auditor.map(OsString::from));
    let mut asan_options = users_entries("ASAN_OPTIONS", b":");
    if method == Method::Stubs && !asan_options.iter().any(|option| option == ASAN_OPTION) {
        asan_options.insert(0, ASAN_OPTION.into());
    }

    let mut lists = vec![("LD_PRELOAD", preload_list), ("LD_AUDIT", audit_list), ("ASAN_OPTIONS", asan_options)];
    if method == Method::Aliases {
        // musl searches this before any RPATH.
        let aliases = vec![unpacked.aliases(&names)?.into()];
        lists.push(("LD_LIBRARY_PATH", [aliases, users_entries("LD_LIBRARY_PATH", b":")].concat()));
    }
    let changed = lists.into_iter().filter(|(name, list)| !list.is_empty() || std::env::var_os(name).is_some());
    Ok(changed.map(|(name, list)| (name, list.join(OsStr::new(":")))).collect())
}

/// The entries of a list, less those that an outer `monomp run` added.
fn users_entries(variable: &str, separators: &[u8]) -> Vec<OsString> {
    let list = std::env::var_os(variable).unwrap_or_default();
    let entries = list.as_bytes().split(|byte| separators.contains(byte)).map(OsStr::from_bytes);
    entries.filter(|entry| !entry.is_empty() && !is_launcher_file(entry.as_bytes())).map(From::from).collect()
}

/// The peers' names, and the hashed ones that the program needs or that wheels in its environment bundle.
fn runtime_names(program: Option<&Program>) -> BTreeSet<String> {
    let closure = program.and_then(|program| Loader::new().closure(&program.binary).ok()).unwrap_or_default();
    let needed = closure.files.iter().flat_map(|file| file.object.needed.clone());

    let children = |directory: PathBuf, wanted: fn(&[u8]) -> bool| {
        let entries = directory.read_dir().into_iter().flatten().flatten();
        entries.filter(move |entry| wanted(entry.file_name().as_bytes())).map(|entry| entry.path())
    };
    let prefix = program.and_then(|program| Some(program.binary.parent()?.with_file_name("lib")));
    let bundled = prefix
        .into_iter()
        .flat_map(|lib| children(lib, |name| name.starts_with(b"python")))
        .flat_map(|python| children(python.join("site-packages"), |name| name.ends_with(b".libs")))
        .flat_map(|libs| children(libs, is_runtime_name))
        .filter_map(|path| path.file_name().map(OsString::from));

    let found = needed.chain(bundled).filter_map(|name| name.into_string().ok());
    let found = found.filter(|name| is_runtime_name(name.as_bytes()) && !name.contains('/') && name != FILE_NAME);
    found.chain(PEER_NAMES.map(String::from)).collect()
}
