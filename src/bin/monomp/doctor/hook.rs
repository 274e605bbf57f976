//! What becomes of another runtime in a process where the hook of `monomp adopt` has run.
//!
//! The hook puts monomp in the global scope, and takes the names that were known when the directory was adopted.

use crate::binary::adopted;
use crate::binary::image::{Format, Vendor};
use crate::binary::loader::{Closure, Loaded};
use crate::system::canonicalize;
use std::path::{Path, PathBuf};

pub struct Hook<'a> {
    closure: &'a Closure,
    /// The index of the first stub. The hook loads those last.
    position: usize,
}

impl<'a> Hook<'a> {
    /// `None` on Windows, where packages open their runtimes by path, and a later one has its own pool.
    pub fn of(closure: &'a Closure) -> Option<Self> {
        let is_stub = |file: &Loaded| file.object.platform.format == Format::Elf && adopted::is_stub(&file.path);
        Some(Self { closure, position: closure.files.iter().position(is_stub)? })
    }

    /// The adopted directory.
    pub fn root(&self) -> PathBuf {
        let root = adopted::root_of(&self.closure.files[self.position].path).unwrap_or(Path::new("/"));
        canonicalize(root).unwrap_or_else(|_| root.to_owned())
    }

    /// Whether `file` is a runtime that the loader never searches for, because a stub answers to its name.
    pub fn hides(&self, file: &Loaded) -> bool {
        let names = [file.path.file_name(), file.object.soname.as_deref()];
        let mut stubs = self.closure.files.iter().filter(|stub| adopted::is_stub(&stub.path));
        is_peer(file) && stubs.any(|stub| names.iter().flatten().any(|name| stub.answers_to(name)))
    }

    /// Whether the file at `index` is a runtime that came after monomp, so that its users are bound to monomp.
    pub fn outranks(&self, index: usize) -> bool {
        is_peer(&self.closure.files[index]) && index > self.position && !self.is_linked_to_program(index)
    }

    /// A process's mappings do not show the order of loading, but what the program links to came before the hook.
    fn is_linked_to_program(&self, index: usize) -> bool {
        let chain: Vec<_> = self.closure.ancestry(index).collect();
        chain.last().is_some_and(|first| first.object.is_executable)
            && chain.windows(2).all(|pair| pair[1].object.needed.iter().any(|name| pair[0].answers_to(name)))
    }
}

/// Whether the file is a runtime whose entry points monomp has.
fn is_peer(file: &Loaded) -> bool {
    let vendor = file.object.runtime.map(|runtime| runtime.vendor);
    file.object.is_shared_runtime() && matches!(vendor, Some(Vendor::Gnu | Vendor::Llvm | Vendor::Intel))
}
