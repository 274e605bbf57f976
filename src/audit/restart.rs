//! Starts a program again, before any of its code has run, if it could not start as the launcher has set it up.
//!
//! With any audit library, glibc lays out static TLS before it loads the program's libraries. Theirs must then fit in
//! the small reserve that is meant for `dlopen`, at the block's own alignment, and any other is allocated with `malloc`
//! on first use. And AddressSanitizer must be the first library, which the launcher's preloaded one has made it not.

use crate::elf::{Module, Object};
use crate::environment::{self, Builder, Change, Environment, List, PRELOAD};
use crate::file::{ElfFile, PT_TLS};
use crate::{names, sys, text};
use core::ffi::{CStr, c_char};

const TUNABLES: &[u8] = b"GLIBC_TUNABLES=";
const RESERVE: &[u8] = b"glibc.rtld.optional_static_tls=";
const DEFAULT_RESERVE: usize = 512;
/// What glibc adds to the reserve for an audit library's own libc, which ours does not load.
const SPARE: usize = 288;
const BLOCK_ALIGNMENT: usize = if cfg!(target_arch = "x86_64") { 64 } else { 16 };
const DT_FLAGS: usize = 30;
const DF_STATIC_TLS: usize = 0x10;
const AT_BASE: usize = 7;
const AT_EXECFN: usize = 31;
/// The kernel's limit on a command's arguments is a few times less than this.
const LONGEST_COMMAND: usize = 16 << 20;

/// A restart adds entries at the end of the environment: this one, with the bytes added to the reserve, then the
/// tunable, and perhaps a list of preloads. Once they have been read, each is overwritten with `SPENT`.
const MARKER: &[u8] = b"_MONOMP_RESTART=";
const SPENT: &[u8] = b"_MONOMP_RESTARTED=";

/// What is known of the libraries that the program starts with.
pub struct Startup {
    arguments: List,
    environment: Environment,
    /// Static TLS that they may take, and what an earlier restart has added to the reserve for them.
    used: usize,
    added: usize,
    has_preloaded: bool,
    sanitizer: Option<&'static [u8]>,
}

impl Startup {
    /// # Safety
    /// These are the process's own lists, and the program's code does not run before `finish`.
    pub unsafe fn new(arguments: List, environment: Environment) -> Self {
        let added = environment.values_of(MARKER).next().and_then(text::number).unwrap_or(0);
        Self { arguments, environment, used: 0, added, has_preloaded: false, sanitizer: None }
    }

    pub fn opened(&mut self, module: &'static Module) {
        let path = module.path().to_bytes();
        let name = names::split_path(path).1;
        let is_asan = names::ASAN_LIBRARIES.iter().any(|start| name.starts_with(start.as_bytes()));
        self.has_preloaded |= path.ends_with(names::PRELOAD_FILE.as_bytes());
        if is_asan {
            self.sanitizer = Some(name);
        }
        let tls = ElfFile::open(module.path()).and_then(|file| file.segment(PT_TLS));
        if let Some(tls) = tls {
            // Another object may reach a variable that this one exports as if it were static. On aarch64 the flag is
            // not dependable, and any library takes static TLS while there is some.
            let is_flagged = module.entry(DT_FLAGS).is_some_and(|flags| flags & DF_STATIC_TLS != 0);
            let may_be_static = is_flagged
                || cfg!(target_arch = "aarch64")
                || module.symbols().any(|symbol| symbol.is_export() && symbol.is_thread_local());
            let recurses = !is_flagged && module.export(b"malloc").is_some();
            if recurses || may_be_static && tls.alignment > BLOCK_ALIGNMENT {
                self.restart_without_audit();
            }
            self.used =
                self.used.saturating_add(if may_be_static { tls.size.saturating_add(tls.alignment) } else { 0 });
        }
        let is_first_try = self.environment.values_of(PRELOAD).count() == self.given_values(PRELOAD).count();
        let is_misplaced = is_asan && self.has_preloaded && is_first_try;
        if is_misplaced || self.used > SPARE + self.added {
            self.restart_with_room();
        }
    }

    /// Overwrites what a restart added, so that children do not inherit it. The strings stay where the kernel put them,
    /// since servers write their title over them, and the list keeps its length, since some programs find the auxiliary
    /// vector at its end.
    pub fn finish(self) {
        let mut entries = self.environment.entries().enumerate();
        let Some((first, marker)) = entries.find(|(_, entry)| entry.to_bytes().starts_with(MARKER)) else { return };
        let (mut start, list) = (marker.as_ptr().cast_mut(), self.environment.list().cast_mut());
        for index in first..self.environment.entries().count() {
            // SAFETY: the kernel laid these strings end to end on the stack. glibc may have replaced the pointer to the
            // tunable with one to a copy, which has the same length.
            unsafe {
                let length = CStr::from_ptr(*list.add(index)).count_bytes();
                let filling = SPENT.iter().copied().chain(core::iter::repeat(b'1')).take(length);
                filling.enumerate().for_each(|(offset, byte)| *start.add(offset) = byte as c_char);
                *list.add(index) = start;
                start = start.add(length + 1);
            }
        }
    }

    /// The environment that the program was given. An ancestor's spent entries are left out, so that they do not pile
    /// up.
    fn given(&self) -> impl Iterator<Item = &CStr> {
        let given = self.environment.entries().take_while(|entry| !entry.to_bytes().starts_with(MARKER));
        given.filter(|entry| !entry.to_bytes().starts_with(SPENT))
    }

    fn given_values(&self, name: &'static [u8]) -> impl Iterator<Item = &[u8]> {
        self.given().filter_map(move |entry| entry.to_bytes().strip_prefix(name))
    }

    /// Returns only on failure. The libraries may then still fit in the rest of glibc's surplus.
    fn restart_with_room(&self) -> Option<()> {
        let tunables = self.given_values(TUNABLES).flat_map(|list| list.split(|&byte| byte == b':'));
        let given = tunables.filter_map(|setting| text::number(setting.strip_prefix(RESERVE)?)).last();
        // Twice what is needed so far, so that many libraries make for few restarts.
        let added = self.used.checked_mul(2)?;
        let [added, reserve] = [added, added.checked_add(given.unwrap_or(DEFAULT_RESERVE))?].map(text::hexadecimal);
        let preloads = self.given_values(PRELOAD).last().unwrap_or_default();
        let fill = |list: &mut Builder| {
            self.given().try_for_each(|entry| list.push(entry.as_ptr()))?;
            list.variable(MARKER, [[&b"0x"[..], &added]].into_iter())?;
            list.variable(TUNABLES, [[RESERVE, b"0x", &reserve]].into_iter())?;
            list.variable(PRELOAD, self.sanitizer.into_iter().flat_map(|first| [[first], [preloads]]))
        };
        environment::build(self.given().count() + 3, preloads.len() + 512, false, fill, |list| self.execute(list))?
    }

    /// Returns only on failure. The program's children do without the audit library too.
    fn restart_without_audit(&self) -> Option<()> {
        let fill = |list: &mut Builder| self.given().try_for_each(|entry| list.push(entry.as_ptr()));
        // SAFETY: the list lasts as long as the closure runs.
        let change =
            |list| unsafe { Environment::new(list) }.changed(Change::DoWithoutAudit, false, |it| self.execute(it));
        environment::build(self.given().count(), 0, false, fill, change)??
    }

    /// Repeats the call that started the program, so that its name and arguments come out the same.
    fn execute(&self, environment: List) -> Option<()> {
        let own_file = || sys::File::open(c"/proc/self/exe", sys::READ);
        // SAFETY: the kernel gives the path as a C string, and each list holds C strings and a null pointer.
        unsafe {
            if self.auxiliary_value(AT_BASE).is_none() {
                // The loader was run by name, and has hidden its own arguments.
                return with_command_line(|arguments| own_file().map(|loader| loader.execute(arguments, environment)))?;
            }
            let path = CStr::from_ptr(self.auxiliary_value(AT_EXECFN)? as *const c_char);
            let is_by_descriptor =
                [&b"/dev/fd/"[..], b"/proc/self/fd/"].iter().any(|it| path.to_bytes().starts_with(it));
            match sys::File::open(path, sys::READ).filter(|_| !is_by_descriptor) {
                Some(file) if ElfFile::of(&file).is_some() => sys::execute(path, self.arguments, environment),
                // The kernel has put a script's interpreter, and perhaps one more word, before its path.
                Some(_) => {
                    let position = text::entries(self.arguments).position(|argument| argument == path)?;
                    sys::execute(path, self.arguments.add(position), environment);
                }
                None => {}
            }
            own_file().inspect(|program| program.execute(self.arguments, environment));
            // A program that may be executed but not read.
            sys::execute(c"/proc/self/exe", self.arguments, environment);
        }
        None
    }

    fn auxiliary_value(&self, wanted: usize) -> Option<usize> {
        let vector = self.environment.list().wrapping_add(self.environment.entries().count() + 1).cast::<[usize; 2]>();
        // SAFETY: the kernel puts the vector after the environment's null pointer, and ends it with a zero key.
        let entries = (0..usize::MAX).map(|index| unsafe { *vector.add(index) });
        let mut entries = entries.take_while(|&[key, _]| key != 0);
        entries.find(|&[key, _]| key == wanted).map(|[_, value]| value).filter(|&value| value != 0)
    }
}

fn with_command_line<R>(action: impl FnOnce(List) -> R) -> Option<R> {
    let read = |buffer: &mut [u8]| {
        let length = sys::File::open(c"/proc/self/cmdline", sys::READ)?.read(buffer)?;
        let mut words = buffer.get(..length.checked_sub(1)?)?.split(|&byte| byte == 0);
        let count = words.clone().count();
        environment::build(count, 0, false, |list| words.try_for_each(|word| list.push(word.as_ptr().cast())), action)
    };
    sys::with_pages(LONGEST_COMMAND, read, false)?
}
