//! Which file holds an address. This is noted at first sight, since a library may be unloaded before the end.

use super::destination::absolute;
use alloc::{vec, vec::Vec};
use core::ffi::{CStr, c_int, c_void};
use core::slice;

const BUILD_ID_NOTE: usize = 3;

/// The path is empty for code that is in no file.
pub struct Origin {
    pub offset: usize,
    pub build_id: Vec<u8>,
    pub path: Vec<u8>,
}

/// `dladdr` would not do: it takes the lock that a thread in `dlopen` holds while a constructor runs its regions.
pub fn locate(address: usize) -> Origin {
    let mut origin = Origin { offset: address, build_id: Vec::new(), path: Vec::new() };
    // SAFETY: `visit` gets the type of data that it expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut origin).cast()) };
    origin
}

unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, origin: *mut c_void) -> c_int {
    // SAFETY: the loader describes a loaded object, and passes on the pointer that `locate` gave it.
    let (object, origin) = unsafe { (&*object, &mut *origin.cast::<Origin>()) };
    // SAFETY: the object has that many program headers.
    let segments = unsafe { slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    let is_loaded = |offset: u64| {
        let mut loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
        loaded.any(|segment| offset.wrapping_sub(segment.p_vaddr) < segment.p_memsz)
    };
    let offset = (origin.offset as u64).wrapping_sub(object.dlpi_addr);
    if !is_loaded(offset) {
        return 0;
    }
    origin.offset = offset as usize;
    // SAFETY: the name is terminated. The program's own is empty.
    origin.path = match unsafe { CStr::from_ptr(object.dlpi_name) }.to_bytes() {
        [] => program_path(),
        name => absolute(name).unwrap_or_else(|_| name.into()),
    };
    for notes in segments.iter().filter(|segment| segment.p_type == libc::PT_NOTE && is_loaded(segment.p_vaddr)) {
        let start = object.dlpi_addr.wrapping_add(notes.p_vaddr) as *const u8;
        // SAFETY: the notes lie in a loaded segment.
        let bytes = unsafe { slice::from_raw_parts(start, notes.p_memsz as usize) };
        if let Some(id) = build_id(bytes, if notes.p_align == 8 { 8 } else { 4 }) {
            origin.build_id = id.into();
        }
    }
    1
}

fn program_path() -> Vec<u8> {
    let mut path = vec![0u8; libc::PATH_MAX as usize];
    // SAFETY: the link's name is terminated, and the buffer has the length given.
    let length = unsafe { libc::readlink(c"/proc/thread-self/exe".as_ptr(), path.as_mut_ptr().cast(), path.len()) };
    path.truncate(length.try_into().unwrap_or(0));
    path
}

fn build_id(mut notes: &[u8], alignment: usize) -> Option<&[u8]> {
    loop {
        let field = |index: usize| Some(u32::from_ne_bytes(*notes.get(4 * index..)?.first_chunk()?) as usize);
        let (name_end, length, kind) = (12 + field(0)?, field(1)?, field(2)?);
        let start = name_end.next_multiple_of(alignment);
        if kind == BUILD_ID_NOTE && notes.get(12..name_end)? == b"GNU\0" {
            return notes.get(start..start + length);
        }
        notes = notes.get((start + length).next_multiple_of(alignment)..)?;
    }
}
