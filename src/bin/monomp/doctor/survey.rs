//! Gathers the runtimes, and the files that use them, from all that doctor is asked to examine.

use super::devices::{self, Outlook};
use super::hook::Hook;
use super::python::Interpreter;
use crate::binary::image::{self, Format, Linkage, Object, OtherPool, Runtime, Vendor, is_runtime_name};
use crate::binary::loader::{Closure, Loaded, Loader, dlls};
use crate::binary::program::Program;
use crate::binary::scan::{self, Found, Skipped};
use crate::files::real_place;
use crate::runtime::link_library;
use crate::system::OsStrExt;
use crate::system::canonicalize;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, iter};

/// What was examined, which decides the commands that the report suggests.
pub enum Subject {
    Directory(PathBuf),
    Command(Vec<OsString>),
    Library,
}

/// One distinct runtime.
pub struct FoundRuntime {
    pub runtime: Runtime,
    pub path: PathBuf,
    pub object: Rc<Object>,
    /// Other files that give no other pool: see `is_same_runtime`.
    pub copies: BTreeSet<PathBuf>,
    /// The file names that the runtime goes by.
    pub names: BTreeSet<OsString>,
    /// From an executable or a library that nothing needs, down to the runtime as it was found.
    pub chain: Vec<PathBuf>,
    pub needed_by: BTreeSet<PathBuf>,
    /// The names under which the files in `needed_by` ask for the runtime.
    pub asked_as: BTreeSet<OsString>,
    /// The adopted directory, if its hook puts monomp ahead of this runtime in every process that loads it.
    pub outranked_in: Option<PathBuf>,
}

/// A runtime that came into an adopted directory under a name that the hook takes, and so is not loaded.
pub struct HiddenRuntime {
    pub file: Loaded,
    pub adopted: PathBuf,
}

/// How a set of files came to be known.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The files were, or would be, loaded together.
    Process,
    /// The first file lies in a directory; whether anything loads it is not known.
    Directory,
}

pub struct Survey {
    pub loader: Loader,
    pub runtimes: Vec<FoundRuntime>,
    pub hidden: Vec<HiddenRuntime>,
    pub other_pools: Vec<(OtherPool, Loaded)>,
    /// The files that import from a runtime or use a device.
    pub users: Vec<Loaded>,
    /// Where the device code of those users runs.
    pub device_code: BTreeMap<PathBuf, Outlook>,
    /// Every file of each `Source::Process`.
    pub libraries: Vec<Loaded>,
    /// A file, and a library that it needs which was not found.
    pub missing: BTreeSet<(PathBuf, OsString)>,
    /// The users that would be loaded with no runtime at all.
    pub unlinked: BTreeSet<PathBuf>,
    /// Whether some process is known to get more than one runtime.
    pub runtimes_share_a_process: bool,
    pub skipped: Vec<Skipped>,
    /// Arguments that could not be examined.
    pub errors: Vec<Skipped>,
}

impl Survey {
    pub fn new() -> Self {
        Self {
            loader: Loader::new(),
            runtimes: Vec::new(),
            hidden: Vec::new(),
            other_pools: Vec::new(),
            users: Vec::new(),
            device_code: BTreeMap::new(),
            libraries: Vec::new(),
            missing: BTreeSet::new(),
            unlinked: BTreeSet::new(),
            runtimes_share_a_process: false,
            skipped: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn add_path(&mut self, path: &Path) -> Result<Subject> {
        if fs::metadata(path)?.is_dir() {
            self.add_directory(&canonicalize(path)?)?;
            return Ok(Subject::Directory(path.into()));
        }
        // A script stands for its interpreter.
        let binary = Program::at(path.into()).binary;
        let object = self.loader.inspect(&binary)?;
        let object = object.context("not an executable, a shared library or a directory")?;
        let is_library = !object.is_executable;
        let host =
            is_library.then(|| Interpreter::for_library(&std::path::absolute(path).ok()?, object.platform.format));
        let host = host.flatten();
        let closure = self.load(&binary, host.as_ref())?;
        self.add_closure(&closure, Source::Process);
        let typed = if path.components().count() > 1 { path.into() } else { Path::new(".").join(path) };
        Ok(if is_library { Subject::Library } else { Subject::Command(vec![typed.into()]) })
    }

    fn add_directory(&mut self, root: &Path) -> Result<()> {
        let scan = scan::scan_any(root)?;
        self.loader.remember(&scan.found);
        self.skipped.extend(scan.skipped);
        let mut seen = HashSet::new();
        let mut closures = Vec::new();
        for Found { path, object, .. } in scan.found.iter().filter(|found| seen.insert(found.object.id)) {
            let host =
                (!object.is_executable).then(|| Interpreter::for_library(path, object.platform.format)).flatten();
            match self.load(path, host.as_ref()) {
                Ok(closure) => match HiddenRuntime::find(&closure, object) {
                    Some(hidden) => self.hidden.push(hidden),
                    None => closures.push((object.id, closure)),
                },
                Err(reason) => self.skipped.push(Skipped { path: path.clone(), reason }),
            }
        }
        // A library may find its runtime only through the search path of the file that needs it, so it is judged
        // alone only if nothing does. What needs a library has the larger closure.
        closures.sort_by_key(|(_, closure)| std::cmp::Reverse(closure.files.len()));
        let mut covered = HashSet::new();
        for (id, closure) in closures {
            if !covered.contains(&id) {
                covered.extend(closure.files.iter().map(|file| file.object.id));
                self.add_closure(&closure, Source::Directory);
            }
        }
        for found in &scan.found {
            if let Some(known) = self.runtimes.iter_mut().find(|known| known.object.id == found.object.id) {
                known.names.extend(found.path.file_name().map(OsString::from));
            }
        }
        Ok(())
    }

    fn load(&mut self, path: &Path, host: Option<&Interpreter>) -> Result<Closure> {
        let mut closure = host.map(|host| host.start(&mut self.loader)).unwrap_or_default();
        self.loader.open(&mut closure, path)?;
        Ok(closure)
    }

    pub fn add_closure(&mut self, closure: &Closure, source: Source) {
        let mut in_process = Vec::new();
        let hook = Hook::of(closure);
        for (index, file) in closure.files.iter().enumerate() {
            // A forwarding DLL may lead to another. The bound ends a cycle of them.
            let forward = |file: &&Loaded| closure.answering(file.object.forwards_to.as_ref()?);
            let mut chain = iter::successors(Some(file), forward).take(closure.files.len());
            if let Some(holder) = chain.find(|file| !file.object.is_link_library())
                && let Some(runtime) = file.object.runtime.and(holder.object.runtime)
                && !devices::only_drives_devices(closure, file)
            {
                let count = self.runtimes.len();
                let known = self.runtime_index(holder, runtime, &in_process);
                let adopted = hook.as_ref().filter(|hook| hook.outranks(index)).map(Hook::root);
                if known == count || adopted.is_none() {
                    self.runtimes[known].outranked_in = adopted;
                }
                self.runtimes[known].note(closure, index);
                in_process.push(known);
            }
            let is_new = |known: &[Loaded]| known.iter().all(|known| known.object.id != file.object.id);
            if is_user(file) && is_new(&self.users) {
                self.users.push(file.clone());
                let outlook = devices::outlook(&mut self.loader, closure, index);
                self.device_code.extend(outlook.map(|outlook| (file.path.clone(), outlook)));
            }
            if self.other_pools.iter().all(|(_, known)| known.object.id != file.object.id) {
                self.other_pools.extend(file.object.other_pools.iter().map(|&pool| (pool, file.clone())));
            }
            if source == Source::Process && is_new(&self.libraries) {
                self.libraries.push(file.clone());
            }
        }
        if in_process.is_empty() && !closure.missing.iter().any(|(_, name)| is_runtime_name(name.as_bytes())) {
            self.unlinked.extend(closure.files.iter().filter(|file| is_unlinked(file)).map(|file| file.path.clone()));
        }
        self.runtimes_share_a_process |= in_process.iter().any(|&index| index != in_process[0]);
        let matters = |name: &OsString| source == Source::Process || is_runtime_name(name.as_bytes());
        let missing = closure.missing.iter().filter(|(_, name)| matters(name));
        self.missing.extend(missing.map(|(index, name)| (closure.files[*index].path.clone(), name.clone())));
    }

    /// The index of the runtime that `file` holds. `beside` are those already in the same process.
    fn runtime_index(&mut self, file: &Loaded, runtime: Runtime, beside: &[usize]) -> usize {
        if let Some(index) = self.runtimes.iter().position(|known| known.object.id == file.object.id) {
            return index;
        }
        let path = canonicalize(&file.path).unwrap_or_else(|_| file.path.clone());
        let is_copy = |index: &usize| self.runtimes[*index].is_same_runtime(&path, runtime, beside.contains(index));
        if let Some(index) = (0..self.runtimes.len()).find(is_copy) {
            self.runtimes[index].copies.insert(path);
            return index;
        }
        self.runtimes.push(FoundRuntime {
            runtime,
            path,
            object: file.object.clone(),
            copies: BTreeSet::new(),
            names: BTreeSet::new(),
            chain: Vec::new(),
            needed_by: BTreeSet::new(),
            asked_as: BTreeSet::new(),
            outranked_in: None,
        });
        self.runtimes.len() - 1
    }

    /// Whether there is more than one runtime for some system and kind of machine. Beside a runtime of this system's
    /// format, as in a package for several systems, those of other formats do not count.
    pub fn has_conflict(&self) -> bool {
        let is_native = |found: &FoundRuntime| found.object.platform.format == Format::NATIVE;
        let has_native = self.runtimes.iter().any(is_native);
        self.runtimes.iter().any(|found| is_native(found) == has_native && found.has_rival(self.runtimes.iter()))
    }

    pub fn finish(mut self) -> Self {
        // The Python package's own copy is loaded only to take the place of the others.
        let is_spare = |known: &FoundRuntime| {
            let mut files = known.copies.iter().chain([&known.path]).chain(&known.needed_by);
            known.runtime.vendor == Vendor::Monomp
                && self.libraries.iter().all(|file| file.object.id != known.object.id)
                && files.all(|path| path.ancestors().any(|directory| directory.ends_with("site-packages/monomp")))
        };
        if self.runtimes.len() > 1 {
            self.runtimes.retain(|known| !is_spare(known));
        }
        // A program that is not Python, or a file that asks by path, loads a hidden runtime after all.
        self.hidden.retain(|hidden| {
            let path = canonicalize(&hidden.file.path).unwrap_or_default();
            self.runtimes.iter().all(|known| known.object.id != hidden.file.object.id && !known.copies.contains(&path))
        });
        for known in &mut self.runtimes {
            known.names.retain(|name| !link_library::is_file_name(&name.to_string_lossy()));
        }
        self.skipped.append(&mut self.loader.skipped);
        let mut reported = HashSet::new();
        self.skipped.retain(|skipped| reported.insert(skipped.path.clone()));
        self.users.sort_by(|left, right| left.path.cmp(&right.path));
        self
    }
}

impl HiddenRuntime {
    /// `closure` is the process that `object` would be opened into.
    fn find(closure: &Closure, object: &Object) -> Option<Self> {
        let hook = Hook::of(closure)?;
        let file = closure.files.iter().find(|file| file.object.id == object.id && hook.hides(file))?;
        Some(Self { file: file.clone(), adopted: hook.root() })
    }
}

impl FoundRuntime {
    /// Copies of monomp forward to the first. Of identical files with one name, as auditwheel puts in several
    /// wheels, the loader takes the first and never searches for the rest.
    fn is_same_runtime(&self, path: &Path, runtime: Runtime, is_loaded_too: bool) -> bool {
        match (self.runtime.vendor, runtime.vendor) {
            (Vendor::Monomp, Vendor::Monomp) => true,
            _ if is_loaded_too || runtime.linkage != Linkage::Shared => false,
            _ if !self.is_found_by_name() => false,
            _ => image::are_duplicates(path, &self.path),
        }
    }

    /// dyld goes by paths alone, and on Windows packages open by its path any runtime that has no hash in its name.
    fn is_found_by_name(&self) -> bool {
        match self.object.platform.format {
            Format::Elf => true,
            Format::Pe => dlls::has_hash(&self.path),
            Format::MachO => false,
        }
    }

    /// Whether one process could load this runtime and another of `all`.
    pub fn has_rival<'a>(&self, mut all: impl Iterator<Item = &'a Self>) -> bool {
        all.any(|other| other.object.id != self.object.id && other.object.platform.overlaps(self.object.platform))
    }

    fn note(&mut self, closure: &Closure, index: usize) {
        let file = &closure.files[index];
        let base_name = |name: &OsString| Path::new(name).file_name().map(OsString::from);
        self.names.extend(file.names.iter().filter_map(base_name));
        for user in closure.files.iter().filter(|user| !user.object.is_link_library()) {
            for name in user.object.needed.iter().filter(|name| file.answers_to(name)) {
                self.needed_by.insert(real_place(&user.path));
                self.asked_as.extend(base_name(name));
            }
        }
        if self.chain.len() <= 1 {
            self.chain = closure.ancestry(index).map(|file| real_place(&file.path)).collect();
            self.chain.reverse();
        }
    }
}

/// Whether the file calls OpenMP without having been linked against a runtime.
/// MKL's threading layers name no runtime on purpose: `libmkl_rt` opens one for them.
fn is_unlinked(file: &Loaded) -> bool {
    let is_mkl = file.path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libmkl_"));
    !is_mkl
        && file.object.platform.format == Format::Elf
        && is_user(file)
        && file.object.imports.iter().any(|import| import.is_required && import.version.is_none())
}

/// Whether the file uses OpenMP. libomptarget and its plugins do not count, being parts of their vendor's runtime.
fn is_user(file: &Loaded) -> bool {
    let is_offload_library = file.path.file_name().is_some_and(|name| {
        [&b"libomptarget"[..], b"omptarget", b"libgomp-plugin-"].iter().any(|start| name.as_bytes().starts_with(start))
    });
    !is_offload_library
        && !file.object.is_shared_runtime()
        && (!file.object.imports.is_empty() || file.object.offload.is_some())
}
