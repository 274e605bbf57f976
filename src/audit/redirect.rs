//! The LD_AUDIT library behind `monomp run`: when the loader looks for an OpenMP runtime, it finds monomp.
//!
//! It lives in a namespace of its own in every process under the launcher, so it does without libc, which
//! would be loaded a second time. build/embed.rs builds it.
#![no_std]
#![warn(clippy::undocumented_unsafe_blocks)]

mod auditor;
#[path = "../sys/linux/elf.rs"]
mod elf;
mod environment;
mod file;
#[path = "../sys/linux/kernel.rs"]
mod kernel;
mod lang;
#[allow(dead_code, reason = "the program uses the rest")]
mod names;
mod openblas;
mod restart;
mod sys;
mod text;

use auditor::LA_SER_ORIG;
use core::ffi::{CStr, c_uint};
use elf::{Module, Object};
use environment::Environment;
use file::ElfFile;
use text::Text;

const DT_VERNEED: usize = 0x6fff_fffe;

struct Auditor {
    /// The unpacked directory, with its last slash. Empty if nothing is to be redirected.
    root: Text,
    /// The path last given to the loader, which copies it.
    answer: Text,
    has_loaded_monomp: bool,
    path_stubs_used: usize,
    /// Whether glibc is older than 2.35.
    is_old_loader: bool,
    balancing: openblas::Trigger,
}

impl Auditor {
    const fn new() -> Self {
        Self {
            root: Text::new(),
            answer: Text::new(),
            has_loaded_monomp: false,
            path_stubs_used: 0,
            is_old_loader: false,
            balancing: openblas::Trigger::new(),
        }
    }

    fn start(&mut self, environment: Environment) {
        self.root.set(&[environment.root().filter(|_| !environment.asks_for_listing()).unwrap_or_default()]);
        self.balancing.start(environment);
    }

    fn offered(&mut self, version: c_uint) {
        self.is_old_loader = version < 2;
    }

    /// The file to open in place of `name`.
    ///
    /// The loader must learn each name that a DT_NEEDED entry uses, or its check of symbol versions aborts. It learns
    /// any name for which a new file is loaded, but otherwise only a bare name that is redirected later in the search.
    /// A file that is loaded then keeps the path that was being tried, though, which `dladdr` would give out.
    fn search(&mut self, name: &CStr, requester: &Module, stage: c_uint) -> Option<&CStr> {
        let directory = names::split_path(name.to_bytes()).0;
        let (is_first, is_bare) = (stage == LA_SER_ORIG, directory.is_empty());
        let is_exempt = is_bare || directory.ends_with(names::VERBATIM.as_bytes());
        if self.root.bytes().is_empty() || is_first && is_exempt && self.has_loaded_monomp {
            return None;
        }
        let is_runtime = names::is_runtime_name(name.to_bytes())
            || !(is_first && is_bare) && ElfFile::open(name).is_some_and(|file| file.is_runtime());
        if !is_runtime || self.misleads(name, requester) || !self.can_load_monomp() {
            return None;
        }
        let needs_new_file = match is_first {
            true => self.has_loaded_monomp && needs_versions_from(requester, name),
            false => !self.has_loaded_monomp,
        };
        let file = if needs_new_file { names::PATH_STUBS.get(self.path_stubs_used)? } else { names::LIBRARY_PATH };
        self.path_stubs_used += usize::from(needs_new_file);
        self.answer.set(&[self.root.bytes(), file.as_bytes()])
    }

    /// Not if the process has changed its user or its root, or is in a container whose glibc is older than monomp's.
    /// A library that is built for glibc 2.34 or later has no need of libpthread.
    fn can_load_monomp(&mut self) -> bool {
        let library = self.answer.set(&[self.root.bytes(), names::LIBRARY_PATH.as_bytes()]).and_then(ElfFile::open);
        library.is_some_and(|library| !self.is_old_loader || library.needed().any(|name| name.eq(*b"libpthread.so.0")))
    }

    /// MKL asks whether libgomp is loaded. If told yes, it insists on its GNU layer, which some bundles leave out.
    fn misleads(&mut self, name: &CStr, requester: &Module) -> bool {
        let (directory, file) = names::split_path(requester.path().to_bytes());
        let Some(suffix) = file.strip_prefix(b"libmkl_rt") else { return false };
        let is_missing = |layer| sys::File::open(layer, sys::READ).is_none();
        names::split_path(name.to_bytes()).1.starts_with(b"libgomp")
            && self.answer.set(&[directory, b"libmkl_gnu_thread", suffix]).is_some_and(is_missing)
    }

    fn opened(&mut self, module: &Module, is_running: bool) {
        self.balancing.opened(module, is_running);
        self.has_loaded_monomp |= names::split_path(module.path().to_bytes()).1 == names::FILE_NAME.as_bytes();
    }
}

/// Whether the object asks for symbol versions from the file that it calls `name`.
fn needs_versions_from(module: &Module, name: &CStr) -> bool {
    // `Elf64_Verneed`: its revision and count, the file's name, its versions, and the way to the next.
    let read = |address| Some((address, module.read::<[u32; 4]>(address)?));
    let next = |&(address, [.., next]): &(usize, [u32; 4])| (next != 0).then(|| read(address + next as usize))?;
    let strings = module.table(elf::DT_STRTAB).unwrap_or(0);
    core::iter::successors(module.table(DT_VERNEED).and_then(read), next)
        .any(|(_, [_, file, ..])| module.text(strings + file as usize).eq(name.to_bytes().iter().copied()))
}
