//! What the loader shows of a loaded object.

use core::ffi::{CStr, c_char};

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
