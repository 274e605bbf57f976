//! An ELF file that has not been loaded. It may be cut short or damaged, so every read is checked.
#![allow(dead_code, reason = "each library uses a part")]

use crate::elf::{DT_STRTAB, Object};
use crate::names;
use crate::sys::{self, Mapping};
use core::ffi::CStr;

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
pub const PT_INTERP: u32 = 3;
pub const PT_TLS: u32 = 7;
const MACHINE: u16 = if cfg!(target_arch = "x86_64") { 62 } else { 183 };
/// Wrappers that trace a runtime export a few of its names. The oldest libgomp has more than this.
const FEWEST_EXPORTS: usize = 80;

/// `Elf64_Phdr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Segment {
    kind: u32,
    _flags: u32,
    offset: usize,
    address: usize,
    _physical: usize,
    file_size: usize,
    pub size: usize,
    pub alignment: usize,
}

pub struct ElfFile(Mapping);

impl ElfFile {
    pub fn open(path: &CStr) -> Option<Self> {
        Self::of(&sys::File::open(path, sys::READ)?)
    }

    pub fn of(file: &sys::File) -> Option<Self> {
        file.map().filter(|mapping| mapping.bytes().starts_with(b"\x7fELF")).map(Self)
    }

    /// `T` is made of integers, so any bytes will do.
    fn at<T: Copy>(&self, offset: usize) -> Option<T> {
        let bytes = self.0.bytes().get(offset..)?.get(..size_of::<T>())?;
        // SAFETY: the bytes are as many as the type has.
        Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
    }

    /// Whether it is for this kind of machine: 64 bits, little-endian, and the same processor.
    pub fn is_native(&self) -> bool {
        self.at(4) == Some([2u8, 1]) && self.at(18) == Some(MACHINE)
    }

    fn segments(&self) -> impl Iterator<Item = Segment> {
        let (first, count) =
            self.at::<usize>(32).zip(self.at::<u16>(56)).filter(|_| self.is_native()).unwrap_or((0, 0));
        (0..usize::from(count)).map_while(move |index| self.at(first.wrapping_add(index * size_of::<Segment>())))
    }

    pub fn segment(&self, kind: u32) -> Option<Segment> {
        self.segments().find(|segment| segment.kind == kind)
    }

    /// The path of the loader that a program asks for, with its terminator.
    pub fn interpreter(&self) -> Option<&[u8]> {
        self.segment(PT_INTERP).and_then(|segment| self.0.bytes().get(segment.offset..)?.get(..segment.file_size))
    }

    /// Whether it is an OpenMP runtime and nothing else, whatever its name.
    pub fn is_runtime(&self) -> bool {
        let (exports, strings) = (|| self.symbols().filter(|symbol| symbol.is_export()), self.table(DT_STRTAB));
        let name = |offset: u32| self.text(strings.unwrap_or(0).wrapping_add(offset as usize));
        self.export(b"omp_get_thread_num").is_some()
            && self.export(b"GOMP_parallel_start").is_some()
            && exports().count() >= FEWEST_EXPORTS
            && exports().all(|symbol| names::suits_a_runtime(name(symbol.name)))
    }
}

impl Object for ElfFile {
    fn read<T: Copy>(&self, address: usize) -> Option<T> {
        let holds =
            |segment: &Segment| segment.kind == PT_LOAD && address.wrapping_sub(segment.address) < segment.file_size;
        self.segments().find(holds).and_then(|segment| self.at(segment.offset.wrapping_add(address - segment.address)))
    }

    fn dynamic_section(&self) -> Option<usize> {
        self.segment(PT_DYNAMIC).map(|segment| segment.address)
    }
}
