//! The files of one process, and which brought in which.

use crate::binary::image::{Format, Object, is_runtime_name};
use crate::system::FileId;
use std::ffi::{OsStr, OsString};
use std::iter;
use std::path::PathBuf;
use std::rc::Rc;

/// One file of a process.
#[derive(Clone)]
pub struct Loaded {
    /// As the search found it, with no symlink resolved.
    pub path: PathBuf,
    pub object: Rc<Object>,
    /// The index of the file that first asked for this one.
    pub parent: Option<usize>,
    /// The names under which the file was asked for.
    pub names: Vec<OsString>,
}

impl Loaded {
    pub fn answers_to(&self, name: &OsStr) -> bool {
        let is_dll_named = |own: &OsStr| self.object.platform.format == Format::Pe && own.eq_ignore_ascii_case(name);
        // musl's loader takes no notice of sonames.
        let has_soname = !cfg!(target_env = "musl") || self.object.platform.format != Format::Elf;
        has_soname && self.object.soname.as_deref() == Some(name)
            || self.names.iter().any(|known| known == name)
            || self.path.file_name().is_some_and(is_dll_named)
    }
}

/// The files of a process, in the order of loading.
#[derive(Clone, Default)]
pub struct Closure {
    pub files: Vec<Loaded>,
    /// What was not found, with the index of the file that needs it.
    pub missing: Vec<(usize, OsString)>,
}

impl Closure {
    /// The file at `index`, then the one that brought it in, and so on.
    pub fn ancestry(&self, index: usize) -> impl Iterator<Item = &Loaded> {
        iter::successors(self.files.get(index), |file| self.files.get(file.parent?))
    }

    /// The file that the loader would give for `name` without a search.
    pub fn answering(&self, name: &OsStr) -> Option<&Loaded> {
        self.files.iter().find(|file| file.answers_to(name))
    }

    /// Adds a file unless it is there under another name, and returns its index.
    pub fn add(&mut self, path: PathBuf, object: Rc<Object>, parent: Option<usize>, name: &OsStr) -> usize {
        let index = self.files.iter().position(|file| file.object.id == object.id).unwrap_or_else(|| {
            self.files.push(Loaded { path, object, parent, names: Vec::new() });
            self.files.len() - 1
        });
        self.files[index].names.push(name.to_owned());
        index
    }

    /// For files that were seen in a real process: fills in the names and parents that their DT_NEEDED entries imply.
    pub fn connect(&mut self) {
        for user in 0..self.files.len() {
            for name in &self.files[user].object.clone().needed {
                let Some(index) = self.provider(name) else { continue };
                if !self.files[index].names.contains(name) {
                    self.files[index].names.push(name.clone());
                }
                let makes_cycle = self.ancestry(user).any(|file| file.object.id == self.files[index].object.id);
                if index != 0 && !makes_cycle {
                    self.files[index].parent.get_or_insert(user);
                }
            }
        }
        // The rest were preloaded or opened with dlopen.
        for file in self.files.iter_mut().skip(1) {
            file.parent.get_or_insert(0);
        }
    }

    fn provider(&self, name: &OsStr) -> Option<usize> {
        let find = |test: &dyn Fn(&Loaded) -> bool| self.files.iter().position(test);
        let is_runtime = |file: &Loaded| file.object.is_shared_runtime();
        find(&|file| file.answers_to(name) || file.path.file_name() == Some(name)).or_else(|| {
            // The process runs, so a symlink or the launcher led that name to a runtime with another.
            let is_beside = |file: &Loaded| {
                let link = FileId::of(&file.path.with_file_name(name));
                is_runtime(file) && link.is_ok_and(|target| file.object.id == target)
            };
            is_runtime_name(name.as_encoded_bytes()).then(|| find(&is_beside).or_else(|| find(&is_runtime)))?
        })
    }
}
