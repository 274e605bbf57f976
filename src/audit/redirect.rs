//! The LD_AUDIT library behind `monomp run`: when the loader looks for an OpenMP runtime, it finds monomp.
//!
//! It lives in a namespace of its own in every process under the launcher, so it does without libc, which
//! would be loaded a second time. build/embed.rs builds it.
#![no_std]
#![warn(clippy::undocumented_unsafe_blocks)]

mod auditor;
mod lang;
#[allow(dead_code, reason = "the program uses the rest")]
mod names;
mod object;
mod static_tls;
mod sys;
mod text;

use auditor::{LA_SER_ORIG, Process};
use core::ffi::{c_char, c_uint};
use object::LinkMap;
use text::Text;

struct Auditor {
    /// The unpacked directory, with its last slash. Empty if LD_AUDIT did not name it.
    root: Text,
    /// The path last given to the loader, which copies it.
    answer: Text,
    path_stubs_used: usize,
}

impl Auditor {
    const fn new() -> Self {
        Self { root: Text::new(), answer: Text::new(), path_stubs_used: 0 }
    }

    fn start(&mut self, process: &Process) {
        let mut auditors = process.values_of(b"LD_AUDIT=").flat_map(|list| list.split(|&byte| byte == b':'));
        self.root.set(&[auditors.find_map(|path| path.strip_suffix(names::AUDIT_FILE.as_bytes())).unwrap_or_default()]);
    }

    /// The file to open in place of `name`.
    fn search(&mut self, name: &[u8], requester: &LinkMap, stage: c_uint) -> Option<*const c_char> {
        // The loader must learn each name that a DT_NEEDED entry uses, or its check of symbol versions aborts. It
        // learns a bare name that is redirected later in the search, and a path only if a new file is loaded for it.
        let is_early = stage == LA_SER_ORIG && names::split_path(name).0.is_empty();
        if is_early || self.root.bytes().is_empty() || !names::is_runtime_name(name) || self.misleads(name, requester) {
            return None;
        }
        let root = self.root.bytes();
        if stage == LA_SER_ORIG && requester.needs_versions_from(name) {
            let stub = names::PATH_STUBS.get(self.path_stubs_used)?;
            self.path_stubs_used += 1;
            return self.answer.set(&[root, stub.as_bytes()]);
        }
        self.answer.set(&[root, names::LIBRARY_DIRECTORY.as_bytes(), b"/", names::FILE_NAME.as_bytes()])
    }

    /// MKL asks whether libgomp is loaded. If told yes, it insists on its GNU layer, which some bundles leave out.
    fn misleads(&mut self, name: &[u8], requester: &LinkMap) -> bool {
        let (directory, file) = names::split_path(requester.path());
        let Some(suffix) = file.strip_prefix(b"libmkl_rt") else { return false };
        names::split_path(name).1.starts_with(b"libgomp")
            && self.answer.set(&[directory, b"libmkl_gnu_thread", suffix]).is_some()
            && sys::File::open(&self.answer, sys::READ).is_none()
    }

    fn opened(&mut self, _: &LinkMap) {}
}
