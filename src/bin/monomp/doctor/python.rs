//! A library in a Python environment is loaded into an interpreter, and that changes what it finds.

use crate::binary::adopted::{self, STATE};
use crate::binary::image::{Format, Vendor};
use crate::binary::loader::{Closure, Loaded, Loader};
use std::path::{Path, PathBuf};

/// What `monomp adopt` leaves: a file that has Python load the library and the stubs from the state directory.
const ADOPT_HOOKS: [&str; 2] = ["00-monomp-adopt.pth", "00-monomp-adopt.start"];

pub struct Interpreter {
    /// The interpreter's executable. conda's has a DT_RPATH, which every library in the process inherits.
    program: Option<PathBuf>,
    preloads: Vec<PathBuf>,
}

impl Interpreter {
    /// The interpreter of the environment that `library` lies in, if it lies in one.
    pub fn for_library(library: &Path, format: Format) -> Option<Self> {
        let own_name = Some(format.library_name()).filter(|_| format != Format::MachO)?;
        let is_packages = |path: &&Path| path.ends_with("site-packages") || path.ends_with("dist-packages");
        let packages = library.ancestors().find(is_packages);
        let state = library.ancestors().map(|root| root.join(STATE)).find(|state| state.join(own_name).exists());
        let state = state.filter(|state| match (packages, state.parent()) {
            (Some(packages), _) => is_hooked(packages),
            (None, root) => root.is_some_and(has_hook),
        });
        // PREFIX/lib/python3.N/site-packages goes with PREFIX/bin/python3.N.
        let program = packages
            .filter(|_| format == Format::Elf)
            .and_then(|packages| Some(packages.ancestors().nth(3)?.join("bin").join(packages.parent()?.file_name()?)));
        let stubs = |state: &Path| children(state, "").into_iter().filter(|file| adopted::is_stub(file));
        let preloads = state.map(|state| [state.join(own_name)].into_iter().chain(stubs(&state)).collect());
        (program.is_some() || preloads.is_some()).then(|| Self { program, preloads: preloads.unwrap_or_default() })
    }

    /// The process before any import. Whatever is broken or absent is left out, as it adds no runtime.
    pub fn start(&self, loader: &mut Loader) -> Closure {
        let mut closure = Closure::default();
        if let Some(program) = &self.program {
            let _ = loader.open(&mut closure, program);
        }
        // The hook gives way to a runtime that is already there under one of its names.
        let mut names = self.preloads.iter().filter_map(|path| adopted::name_taken_by(path));
        let is_peer = |file: &Loaded| file.object.runtime.is_some_and(|runtime| runtime.vendor != Vendor::Monomp);
        if !names.any(|name| closure.answering(name).is_some_and(is_peer)) {
            for path in &self.preloads {
                let _ = loader.open(&mut closure, path);
            }
        }
        closure
    }
}

fn has_hook(prefix: &Path) -> bool {
    let pythons = children(&prefix.join("lib"), "python");
    pythons.iter().any(|python| is_hooked(&python.join("site-packages")))
        || is_hooked(&prefix.join("Lib/site-packages"))
}

fn is_hooked(packages: &Path) -> bool {
    ADOPT_HOOKS.iter().any(|hook| packages.join(hook).exists())
}

fn children(directory: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()));
    wanted.map(|entry| entry.path()).collect()
}
