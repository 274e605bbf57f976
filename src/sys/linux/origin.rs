//! Which file holds an address. This is noted at first sight, since a library may be unloaded before the end.

use super::file::{self, absolute};
use super::fingerprint::{FIRST_PAGE, Fingerprint};
use alloc::{ffi::CString, format, vec::Vec};
use core::ffi::{CStr, c_int, c_void};
use core::slice;

const BUILD_ID_NOTE: usize = 3;

#[derive(Default)]
pub struct Origin {
    pub offset: usize,
    pub build_id: Vec<u8>,
    /// Empty for code that is in no file.
    pub path: Vec<u8>,
    /// `None` unless the file is a library.
    pub fingerprint: Option<Fingerprint>,
}

/// `dladdr` would not do: it takes the lock that a thread in `dlopen` holds while a constructor runs its regions.
pub fn locate(address: usize) -> Origin {
    let mut origin = Origin { offset: address, ..Origin::default() };
    // SAFETY: `visit` gets the type of data that it expects.
    if unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut origin).cast()) } != 0 {
        origin.path = full_path(&origin.path, address).unwrap_or(origin.path);
    }
    origin
}

unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, origin: *mut c_void) -> c_int {
    // SAFETY: the loader describes a loaded object, and passes on the pointer that `locate` gave it.
    let (object, origin) = unsafe { (&*object, &mut *origin.cast::<Origin>()) };
    // SAFETY: the object has that many program headers.
    let segments = unsafe { slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    let loaded = || segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
    let is_loaded = |offset: u64| loaded().any(|segment| offset.wrapping_sub(segment.p_vaddr) < segment.p_memsz);
    let offset = (origin.offset as u64).wrapping_sub(object.dlpi_addr);
    if !is_loaded(offset) {
        return 0;
    }
    origin.offset = offset as usize;
    // SAFETY: the name is terminated. The program's own is empty.
    origin.path = unsafe { CStr::from_ptr(object.dlpi_name) }.to_bytes().into();

    let contents = |segment: &libc::Elf64_Phdr| {
        // SAFETY: only readable segments that are loaded get here.
        unsafe { slice::from_raw_parts(object.dlpi_addr.wrapping_add(segment.p_vaddr) as _, segment.p_filesz as usize) }
    };
    let mut notes = segments.iter().filter(|segment| segment.p_type == libc::PT_NOTE && is_loaded(segment.p_vaddr));
    let id = notes.find_map(|notes| build_id(contents(notes), if notes.p_align == 8 { 8 } else { 4 }));
    origin.build_id = id.unwrap_or_default().into();

    let is_constant = |segment: &&libc::Elf64_Phdr| segment.p_flags & (libc::PF_R | libc::PF_W) == libc::PF_R;
    if let Some(first) = loaded().next().filter(is_constant).map(contents).filter(|_| !origin.path.is_empty()) {
        let page = &first[..first.len().min(FIRST_PAGE - first.as_ptr().addr() % FIRST_PAGE)];
        // The build id is quicker to compare than the whole page.
        let within = page.as_ptr_range();
        let bytes = id.filter(|id| within.start <= id.as_ptr() && id.as_ptr_range().end <= within.end).unwrap_or(page);
        let (name, address) = (origin.path.clone(), bytes.as_ptr().expose_provenance());
        origin.fingerprint = Some(Fingerprint { name, address, bytes: bytes.into() });
    }
    1
}

/// The loader keeps a library's name as it was given, so its meaning may depend on the process, or on a directory that
/// the process has left. The kernel knows which file is mapped.
fn full_path(name: &[u8], address: usize) -> Option<Vec<u8>> {
    // SAFETY: `getauxval` has no preconditions.
    let is_run_by_loader = unsafe { libc::getauxval(libc::AT_BASE) } == 0;
    match name {
        [] if !is_run_by_loader => read_link("/proc/thread-self/exe"),
        [b'/', ..] if !name.starts_with(b"/proc/") && !name.starts_with(b"/dev/fd/") => None,
        [] => mapped_at(address),
        _ => mapped_at(address).or_else(|| absolute(name).ok()),
    }
}

fn mapped_at(address: usize) -> Option<Vec<u8>> {
    let maps = file::read("/proc/thread-self/maps").or_else(|| file::read("/proc/self/maps"))?;
    maps.lines().find_map(|line| {
        let (start, end) = line.split_once(' ')?.0.split_once('-')?;
        let (start, end) = (usize::from_str_radix(start, 16).ok()?, usize::from_str_radix(end, 16).ok()?);
        let listed = &line[line.find('/').filter(|_| (start..end).contains(&address))?..];
        // The list garbles a name that is not one line of UTF-8. The link is exact, but old kernels keep it from us.
        Some(read_link(&format!("/proc/self/map_files/{start:x}-{end:x}")).unwrap_or_else(|| listed.into()))
    })
}

fn read_link(link: &str) -> Option<Vec<u8>> {
    file::read_link(&CString::new(link).ok()?)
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
