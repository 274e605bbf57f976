//! Makes up for what auditing does to thread-local storage.
//!
//! With any audit library, glibc sizes the static TLS block before it loads the program's libraries, so they must
//! fit in the small reserve that is meant for `dlopen`. jemalloc and the sanitizers do not, and the program would not
//! start. When they outgrow it, the program is started again with a larger reserve. None of its code has run by then.

use crate::auditor::Process;
use crate::object::LinkMap;
use crate::sys;
use crate::text::{self, Text};
use core::ffi::c_char;

const TUNABLES: &[u8] = b"GLIBC_TUNABLES=";
const RESERVE: &[u8] = b"glibc.rtld.optional_static_tls=";
const DEFAULT_RESERVE: usize = 512;
/// A restart adds two entries to the environment: this one, with the name that `ps` shows, and then the tunable.
const NAME: &[u8] = b"_MONOMP_PROCESS_NAME=";
const ADDED_ENTRIES: usize = 2;
const AT_BASE: usize = 7;

pub struct StaticTls {
    process: Process,
    reserve: usize,
    used: usize,
}

impl StaticTls {
    pub fn new(process: Process) -> Self {
        let settings = process.values_of(TUNABLES).flat_map(|list| list.split(|&byte| byte == b':'));
        let reserve = settings.filter_map(|setting| text::number(setting.strip_prefix(RESERVE)?)).last();
        Self { process, reserve: reserve.unwrap_or(0).max(DEFAULT_RESERVE), used: 0 }
    }

    pub fn make_room_for(&mut self, object: &LinkMap) {
        self.used = self.used.saturating_add(object.static_tls_size().unwrap_or(0));
        // When the loader is run by name it hides its own arguments, so the command cannot be repeated.
        if self.used > self.reserve && self.auxiliary_value(AT_BASE) != 0 {
            self.restart();
        }
    }

    /// Undoes what a restart changed, so that children do not inherit the larger reserve.
    pub fn finish(self) {
        let Some(name) = self.saved_name() else { return };
        sys::set_process_name(name);
        // The list keeps its length, because some programs find the auxiliary vector at its end.
        for entry in self.process.environment.iter_mut().rev().take(ADDED_ENTRIES) {
            *entry = c"_MONOMP_RESTARTED=1".as_ptr();
        }
    }

    /// Returns only on failure. The libraries may then still fit in the rest of glibc's surplus.
    fn restart(&self) -> Option<()> {
        let [mut program, mut name, mut tunable] = [const { Text::new() }; 3];
        let current_name = sys::process_name();
        let saved_name = self.saved_name();
        let reserve = text::hexadecimal(self.used.checked_add(self.reserve)?);
        let added = [
            name.set(&[NAME, saved_name.or(current_name.split(|&byte| byte == 0).next())?])?,
            tunable.set(&[TUNABLES, RESERVE, b"0x", &reserve])?,
        ];
        let kept = self.process.environment.len() - if saved_name.is_some() { ADDED_ENTRIES } else { 0 };
        let environment: &mut [*const c_char] = sys::null_pointers(kept + ADDED_ENTRIES + 1)?;
        for (slot, &entry) in environment.iter_mut().zip(self.process.environment.iter().take(kept).chain(&added)) {
            *slot = entry;
        }
        program.fill(sys::program_path);
        // SAFETY: both are lists of C strings that end with a null pointer.
        unsafe { sys::execute(&program, self.process.arguments, environment.as_ptr()) };
        None
    }

    fn saved_name(&self) -> Option<&[u8]> {
        self.process.entries().nth_back(ADDED_ENTRIES - 1)?.strip_prefix(NAME)
    }

    fn auxiliary_value(&self, wanted: usize) -> usize {
        let vector = self.process.environment.as_ptr_range().end.wrapping_add(1).cast::<[usize; 2]>();
        // SAFETY: the kernel puts the vector after the environment's null pointer, and ends it with a zero key.
        let entries = (0..usize::MAX).map(|index| unsafe { *vector.add(index) });
        entries.take_while(|&[key, _]| key != 0).find(|&[key, _]| key == wanted).map_or(0, |[_, value]| value)
    }
}
