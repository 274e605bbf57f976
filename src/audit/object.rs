//! What the loader shows of a loaded object.
#![allow(dead_code, reason = "each audit library uses a part")]

use crate::sys;
use core::ffi::{CStr, c_char};

const PT_TLS: u32 = 7;
const PROGRAM_HEADER_SIZE: usize = 56;
const DF_STATIC_TLS: usize = 0x10;
const DT_FLAGS: usize = 30;
const DT_STRTAB: usize = 5;
const DT_VERNEED: usize = 0x6fff_fffe;

/// The public head of glibc's `struct link_map`. Only the loader makes one.
#[repr(C)]
pub struct LinkMap {
    base: usize,
    path: *const c_char,
    dynamic: *const [usize; 2],
}

/// `Elf64_Verneed`: the versions that an object needs from one file.
#[repr(C)]
struct VersionNeed {
    revision_and_count: u32,
    file: u32,
    versions: u32,
    next: u32,
}

impl LinkMap {
    /// Empty for the program itself.
    pub fn path(&self) -> &[u8] {
        // SAFETY: the loader gives every object a C string.
        unsafe { CStr::from_ptr(self.path) }.to_bytes()
    }

    /// How much of the static TLS block a library may take, padding included.
    pub fn static_tls_size(&self) -> Option<usize> {
        // On aarch64 the flag is not dependable, and any library takes static TLS while there is some.
        if cfg!(target_arch = "x86_64") && self.entry(DT_FLAGS)? & DF_STATIC_TLS == 0 {
            return None;
        }
        // SAFETY: as in `path`.
        let file = unsafe { sys::File::open_c_string(self.path, sys::READ) }?;
        let [.., first_header, _, _, counts] = file.read_words::<8>(0)?;
        (0..usize::from(counts as u16)).find_map(|index| {
            let [kind, .., size, alignment] = file.read_words::<7>(first_header + index * PROGRAM_HEADER_SIZE)?;
            (kind as u32 == PT_TLS).then_some(size + alignment)
        })
    }

    /// Whether the object asks for symbol versions from the file that it calls `name`.
    pub fn needs_versions_from(&self, name: &[u8]) -> bool {
        let (Some(strings), Some(mut address)) = (self.address(DT_STRTAB), self.address(DT_VERNEED)) else {
            return false;
        };
        loop {
            // SAFETY: these are mapped tables, which the loader is about to walk in the same way.
            let (need, file) = unsafe {
                let need = &*(address as *const VersionNeed);
                (need, CStr::from_ptr((strings + need.file as usize) as *const c_char))
            };
            if file.to_bytes() == name {
                return true;
            }
            if need.next == 0 {
                return false;
            }
            address += need.next as usize;
        }
    }

    /// The loader relocates some dynamic entries in place and leaves the others as offsets.
    fn address(&self, tag: usize) -> Option<usize> {
        self.entry(tag).map(|value| if value < self.base { value + self.base } else { value })
    }

    fn entry(&self, wanted: usize) -> Option<usize> {
        if self.dynamic.is_null() {
            return None;
        }
        // SAFETY: the dynamic section is mapped, and ends with a zero tag.
        let entries = (0..).map(|index| unsafe { *self.dynamic.add(index) });
        entries.take_while(|&[tag, _]| tag != 0).find(|&[tag, _]| tag == wanted).map(|[_, value]| value)
    }
}
