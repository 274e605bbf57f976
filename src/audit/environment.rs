//! A program's environment, and the same with less of the launcher in it.
#![allow(dead_code, reason = "each library uses a part")]

use crate::names::{self, ASAN_OPTION, AUDIT_FILE, PRELOAD_FILE, WATCH_FILE};
use crate::{sys, text};
use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

pub const PRELOAD: &[u8] = b"LD_PRELOAD=";
const AUDIT: &[u8] = b"LD_AUDIT=";
const LIBRARY_PATH: &[u8] = b"LD_LIBRARY_PATH=";
const ASAN: &[u8] = b"ASAN_OPTIONS=";
/// After `vfork` a new mapping would be left behind in the parent, so a list of usual size is built on the stack.
const ON_STACK: usize = 8 << 10;
const WORD: usize = size_of::<usize>();

pub type List = *const *const c_char;

#[derive(Clone, Copy)]
pub struct Environment(List);

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// The program runs as it would without the launcher.
    Leave,
    /// For a loader that takes no notice of LD_AUDIT, whose children may.
    PreloadNothing,
    /// The program runs as under `monomp run --no-audit`.
    DoWithoutAudit,
    /// AddressSanitizer is told to accept the libraries that are preloaded.
    ReassureAsan,
}

impl Environment {
    /// # Safety
    /// The list is null, or holds C strings and ends with a null pointer, for as long as the result is used.
    pub unsafe fn new(list: List) -> Self {
        Self(list)
    }

    pub fn list(self) -> List {
        self.0
    }

    pub fn entries(&self) -> impl Iterator<Item = &CStr> + Clone {
        // SAFETY: `new`'s caller vouched for the list.
        unsafe { text::entries(self.0) }
    }

    /// What follows `prefix` in each entry that starts with it.
    pub fn values_of(&self, prefix: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.entries().filter_map(move |entry| entry.to_bytes().strip_prefix(prefix))
    }

    /// The files in one of the loader's lists.
    fn files(&self, variable: &'static [u8]) -> impl Iterator<Item = &[u8]> {
        let parts = move |&byte: &u8| byte == b':' || byte == b' ' && variable == PRELOAD;
        self.values_of(variable).flat_map(move |list| list.split(parts)).filter(|file| !file.is_empty())
    }

    /// The directory that the launcher unpacked, with its last slash.
    pub fn root(&self) -> Option<&[u8]> {
        let of = |variable, file: &str| self.files(variable).find_map(|path| path.strip_suffix(file.as_bytes()));
        of(AUDIT, AUDIT_FILE).or_else(|| of(PRELOAD, PRELOAD_FILE))
    }

    pub fn is_audited(&self) -> bool {
        self.files(AUDIT).any(|path| path.ends_with(AUDIT_FILE.as_bytes()))
    }

    pub fn asks_for_listing(&self) -> bool {
        self.values_of(b"LD_TRACE_LOADED_OBJECTS=").next().is_some()
    }

    pub fn reassures_asan(&self) -> bool {
        self.values_of(ASAN).any(|options| options.split(|&byte| byte == b':').any(|it| it == ASAN_OPTION.as_bytes()))
    }

    /// Calls `action` with the changed list. `None` means that there is no memory for it.
    pub fn changed<R>(self, change: Change, keep: bool, action: impl FnOnce(List) -> R) -> Option<R> {
        let root = self.root();
        let lengths = [PRELOAD, AUDIT, ASAN, LIBRARY_PATH]
            .into_iter()
            .flat_map(|name| self.values_of(name))
            .map(|it| it.len() + 1);
        let added = (names::PEER_NAMES.len() + 3) * (root.map_or(0, <[u8]>::len) + 64);
        let fill = |list: &mut Builder| {
            let drops_aliases = change == Change::Leave && self.files(LIBRARY_PATH).any(names::is_launcher_file);
            let replaced = match change {
                Change::ReassureAsan => &[ASAN][..],
                _ if drops_aliases => &[PRELOAD, AUDIT, ASAN, LIBRARY_PATH],
                _ => &[PRELOAD, AUDIT, ASAN],
            };
            let is_kept = |entry: &&CStr| !replaced.iter().any(|name| entry.to_bytes().starts_with(name));
            self.entries().filter(is_kept).try_for_each(|entry| list.push(entry.as_ptr()))?;
            if change != Change::ReassureAsan {
                self.write_loaders_lists(change, list)?;
            }
            if drops_aliases {
                let kept = self.files(LIBRARY_PATH).filter(|path| !names::is_launcher_file(path));
                list.variable(LIBRARY_PATH, kept.map(|path| [path]))?;
            }
            let needs_option =
                matches!(change, Change::DoWithoutAudit | Change::ReassureAsan) && !self.reassures_asan();
            let option = needs_option.then_some(ASAN_OPTION.as_bytes());
            list.variable(ASAN, option.into_iter().chain(self.values_of(ASAN).take(1)).map(|options| [options]))
        };
        build(self.entries().count() + 3, lengths.sum::<usize>() + added, keep, fill, action)
    }

    fn write_loaders_lists(&self, change: Change, list: &mut Builder) -> Option<()> {
        let is_ours = |path: &[u8]| names::is_launcher_file(path) || path.ends_with(WATCH_FILE.as_bytes());
        let auditors = self.files(AUDIT).filter(|path| change == Change::PreloadNothing || !is_ours(path));
        list.variable(AUDIT, auditors.map(|path| [path]))?;
        let root = self.root().filter(|_| change == Change::DoWithoutAudit);
        // A runtime that the user preloads would no longer be redirected.
        let stays = |path: &&[u8]| if root.is_some() { !names::is_runtime_name(path) } else { !is_ours(path) };
        let kept = self.files(PRELOAD).filter(stays).map(|path| [path, b"", b""]);
        let stubs = names::PEER_NAMES.into_iter().map(|name| [names::STUB_PREFIX, name]);
        let stand_ins = [[names::LIBRARY_PATH, ""]].into_iter().chain(stubs);
        let stand_ins = stand_ins.filter_map(|[start, end]| Some([root?, start.as_bytes(), end.as_bytes()]));
        list.variable(PRELOAD, kept.chain(stand_ins))
    }
}

/// A list of C strings that is being made.
pub struct Builder<'a> {
    pointers: core::slice::IterMut<'a, *const c_char>,
    text: core::slice::IterMut<'a, u8>,
}

impl Builder<'_> {
    pub fn push(&mut self, entry: *const c_char) -> Option<()> {
        self.pointers.next().map(|slot| *slot = entry)
    }

    fn write(&mut self, bytes: &[u8]) -> Option<()> {
        bytes.iter().try_for_each(|&byte| self.text.next().map(|slot| *slot = byte))
    }

    /// Adds `name` and the items, with colons between them, unless there are none. Each item comes in parts.
    pub fn variable<'b, const PARTS: usize>(
        &mut self,
        name: &[u8],
        items: impl Iterator<Item = [&'b [u8]; PARTS]>,
    ) -> Option<()> {
        let (start, mut is_empty) = (self.text.as_slice().as_ptr(), true);
        for item in items {
            self.write(if core::mem::take(&mut is_empty) { name } else { b":" })?;
            item.into_iter().try_for_each(|part| self.write(part))?;
        }
        if is_empty { Some(()) } else { self.write(b"\0").and_then(|()| self.push(start.cast())) }
    }
}

/// Has `fill` make a list of up to `entries` entries and `bytes` of new text, and calls `action` with it. The list
/// outlasts the call only if `keep` says so.
#[inline(never)]
pub fn build<R>(
    entries: usize,
    bytes: usize,
    keep: bool,
    fill: impl FnOnce(&mut Builder) -> Option<()>,
    action: impl FnOnce(List) -> R,
) -> Option<R> {
    let length = (entries + 1) * WORD + bytes;
    let in_memory = |memory: &mut [u8]| {
        let (pointers, text) = memory.split_at_mut_checked((entries + 1) * WORD)?;
        let list = pointers.as_mut_ptr().cast::<*const c_char>();
        // SAFETY: the memory is zeroed, aligned for words, and has room for that many pointers and a null one.
        let pointers = unsafe { core::slice::from_raw_parts_mut(list, entries) }.iter_mut();
        fill(&mut Builder { pointers, text: text.iter_mut() })?;
        Some(action(list))
    };
    if keep || length > ON_STACK {
        return sys::with_pages(length, in_memory, keep)?;
    }
    let mut words = MaybeUninit::<[usize; ON_STACK / WORD]>::zeroed();
    // SAFETY: the words are zeroed, and at least that long.
    in_memory(unsafe { core::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), length) })
}
