//! The headers, exports and imports of a module that is mapped.

use super::text;
use alloc::ffi::CString;
use core::cell::OnceCell;
use core::ffi::CStr;
use core::ops::Range;
use windows_sys::Win32::System::Diagnostics::Debug::*;
use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;
use windows_sys::Win32::System::SystemServices::{IMAGE_DOS_HEADER, IMAGE_EXPORT_DIRECTORY, IMAGE_ORDINAL_FLAG64};

/// The program or a DLL, which stays loaded for as long as this lasts.
pub struct Module {
    pub base: usize,
    path: OnceCell<CString>,
}

impl Module {
    /// # Safety
    /// The loader has mapped a module there, which outlasts the result.
    pub(super) unsafe fn at(base: usize) -> Self {
        Self { base, path: OnceCell::new() }
    }

    fn read<T: Copy>(&self, address: usize) -> T {
        // SAFETY: addresses come from the module's own tables, which are mapped, and which the loader has accepted.
        unsafe { ((self.base + address) as *const T).read_unaligned() }
    }

    fn element<T: Copy>(&self, array: u32, index: usize) -> T {
        self.read(array as usize + index * size_of::<T>())
    }

    fn text(&self, address: usize) -> &[u8] {
        // SAFETY: as in `read`.
        unsafe { CStr::from_ptr((self.base + address) as *const _) }.to_bytes()
    }

    fn headers(&self) -> IMAGE_NT_HEADERS64 {
        self.read(self.read::<IMAGE_DOS_HEADER>(0).e_lfanew as usize)
    }

    /// A .NET assembly may be loaded with 32-bit headers. It has no tables of interest.
    fn directory(&self, which: IMAGE_DIRECTORY_ENTRY) -> Option<Range<u32>> {
        let header = self.headers().OptionalHeader;
        let IMAGE_DATA_DIRECTORY { VirtualAddress: start, Size: size } = header.DataDirectory[usize::from(which)];
        let is_listed = header.Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC && u32::from(which) < header.NumberOfRvaAndSizes;
        (is_listed && start != 0 && size != 0).then(|| start..start.saturating_add(size))
    }

    pub fn path(&self) -> &CStr {
        self.path.get_or_init(|| {
            // SAFETY: a module's handle is its address, and the buffer has the length given.
            let path = text::ask(|buffer, room| unsafe { GetModuleFileNameW(self.base as _, buffer, room) });
            CString::new(path.unwrap_or_default()).unwrap_or_default()
        })
    }

    /// Addresses that take in all its code.
    pub fn code(&self) -> Range<usize> {
        self.base..self.base + self.headers().OptionalHeader.SizeOfImage as usize
    }

    /// What the program's threads get unless they ask.
    pub(super) fn stack_size(&self) -> usize {
        self.headers().OptionalHeader.SizeOfStackReserve as usize
    }

    /// When it was linked, and its size: what a symbol server knows it by.
    pub(super) fn stamp(&self) -> [u32; 2] {
        [self.headers().FileHeader.TimeDateStamp, self.code().len() as u32]
    }

    /// An export of its own. One that it forwards to another DLL does not count.
    pub fn address_of(&self, name: &[u8]) -> Option<usize> {
        let directory = self.directory(IMAGE_DIRECTORY_ENTRY_EXPORT)?;
        let exports: IMAGE_EXPORT_DIRECTORY = self.read(directory.start as usize);
        // SAFETY: as in `read`.
        let names = unsafe {
            let start = (self.base + exports.AddressOfNames as usize) as *const [u8; 4];
            core::slice::from_raw_parts(start, exports.NumberOfNames as usize)
        };
        let index = names.binary_search_by(|&at| self.text(u32::from_le_bytes(at) as usize).cmp(name)).ok()?;
        let ordinal: u16 = self.element(exports.AddressOfNameOrdinals, index);
        let address: u32 = self.element(exports.AddressOfFunctions, ordinal.into());
        (!directory.contains(&address)).then_some(self.base + address as usize)
    }

    /// Whether the address lies in the exported function of that name.
    pub fn is_inside(&self, name: &[u8], address: usize) -> bool {
        let mut base = 0;
        // SAFETY: the call writes only the base, and returns null or an entry of a loaded module.
        let function = unsafe { RtlLookupFunctionEntry(address as u64, &mut base, core::ptr::null_mut()).as_ref() };
        function.is_some_and(|function| self.address_of(name) == Some(base as usize + function.BeginAddress as usize))
    }

    /// Whether it imports a name that starts with one of these, at once or on first use.
    pub fn imports_any(&self, prefixes: &[&[u8]]) -> bool {
        // For each kind of descriptor: its size in words, and the word that leads to its names.
        const KINDS: [(IMAGE_DIRECTORY_ENTRY, usize, usize); 2] =
            [(IMAGE_DIRECTORY_ENTRY_IMPORT, 5, 0), (IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, 8, 4)];
        const HINT: usize = 2;
        let lists = KINDS.into_iter().flat_map(|(which, size, names)| {
            let start = self.directory(which).map(|directory| directory.start);
            (0..).map_while(move |index| Some(self.element(start?, index * size + names)).filter(|&list| list != 0))
        });
        let entries = |list| (0..).map(move |index| self.element::<u64>(list, index)).take_while(|&entry| entry != 0);
        let mut named = lists.flat_map(entries).filter(|entry| entry & IMAGE_ORDINAL_FLAG64 == 0);
        named.any(|entry| prefixes.iter().any(|prefix| self.text(entry as usize + HINT).starts_with(prefix)))
    }
}
