//! An ELF object's dynamic section and symbols, read without the loader's help or its locks.
//!
//! The launcher's libraries share this file, so it uses nothing but `core`, and cannot panic.
#![allow(dead_code, reason = "each crate uses a part")]

use core::ffi::{CStr, c_char};

const DT_NEEDED: usize = 1;
const DT_HASH: usize = 4;
pub const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_VERSYM: usize = 0x6fff_fff0;
const HIDDEN_VERSION: u16 = 0x8000;
const SHN_ABS: u16 = 0xfff1;

/// `Elf64_Sym`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Symbol {
    pub name: u32,
    info: u8,
    _visibility: u8,
    section: u16,
    pub value: usize,
    size: usize,
}

impl Symbol {
    /// Whether it names code or data of this object. The names of versions are absolute symbols, which do not.
    pub fn is_export(&self) -> bool {
        self.section != 0 && self.section != SHN_ABS && self.info >> 4 != 0
    }

    pub fn is_thread_local(&self) -> bool {
        self.info & 0xf == 6
    }
}

/// The GNU hash table's buckets and chains.
struct Hashes {
    buckets: usize,
    count: usize,
    /// Where the chain's word for symbol 0 would be.
    chains: usize,
}

/// An object in memory or in a file. Addresses are those that it was linked at.
pub trait Object {
    /// `T` is made of integers, so any bytes will do.
    fn read<T: Copy>(&self, address: usize) -> Option<T>;
    fn dynamic_section(&self) -> Option<usize>;

    /// The address of the table that a dynamic entry points to.
    fn table(&self, tag: usize) -> Option<usize> {
        self.entry(tag)
    }

    fn entries(&self) -> impl Iterator<Item = [usize; 2]> {
        let addresses = core::iter::successors(self.dynamic_section(), |address| address.checked_add(16));
        addresses.map_while(|address| self.read::<[usize; 2]>(address)).take_while(|&[tag, _]| tag != 0)
    }

    fn entry(&self, wanted: usize) -> Option<usize> {
        self.entries().find(|&[tag, _]| tag == wanted).map(|[_, value]| value)
    }

    /// The bytes of the C string at an address.
    fn text(&self, address: usize) -> impl Iterator<Item = u8> + Clone {
        (address..usize::MAX).map_while(|address| self.read::<u8>(address)).take_while(|&byte| byte != 0)
    }

    /// The names of the libraries that it depends on.
    fn needed(&self) -> impl Iterator<Item = impl Iterator<Item = u8> + Clone> {
        let strings = self.table(DT_STRTAB).unwrap_or(0);
        self.entries().filter(|&[tag, _]| tag == DT_NEEDED).map(move |[_, name]| self.text(strings.wrapping_add(name)))
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let (table, count) = self.table(DT_SYMTAB).zip(symbol_count(self)).unwrap_or_default();
        (0..count).map_while(move |index| element(self, table, index))
    }

    /// The default version of an export.
    fn export(&self, name: &[u8]) -> Option<Symbol> {
        let (table, strings, versions) = (self.table(DT_SYMTAB)?, self.table(DT_STRTAB)?, self.table(DT_VERSYM));
        let if_wanted = |index| {
            let version: u16 = versions.and_then(|versions| element(self, versions, index)).unwrap_or(0);
            let symbol = element::<Symbol>(self, table, index).filter(Symbol::is_export)?;
            let is_named = self.text(strings.wrapping_add(symbol.name as usize)).eq(name.iter().copied());
            (is_named && version & HIDDEN_VERSION == 0).then_some(symbol)
        };
        let Some(hashes) = hashes(self) else { return (0..symbol_count(self)?).find_map(if_wanted) };
        let hash = name.iter().fold(5381u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
        let first: u32 = element(self, hashes.buckets, (hash as usize).checked_rem(hashes.count)?)?;
        (first != 0).then(|| first as usize..hashes.end_of_chain(self, first))?.find_map(if_wanted)
    }
}

fn element<T: Copy>(object: &(impl Object + ?Sized), array: usize, index: usize) -> Option<T> {
    object.read(array.wrapping_add(index.wrapping_mul(size_of::<T>())))
}

fn hashes(object: &(impl Object + ?Sized)) -> Option<Hashes> {
    let table = object.table(DT_GNU_HASH)?;
    let [count, first_symbol, filter_words, _] = object.read::<[u32; 4]>(table)?.map(|word| word as usize);
    let buckets = table.wrapping_add(16 + 8 * filter_words);
    Some(Hashes { buckets, count, chains: buckets.wrapping_add(4 * count).wrapping_sub(4 * first_symbol) })
}

impl Hashes {
    /// One past the last symbol of the chain that starts at `first`. An odd word marks that symbol.
    fn end_of_chain(&self, object: &(impl Object + ?Sized), first: u32) -> usize {
        let is_last = |&index: &usize| element::<u32>(object, self.chains, index).is_none_or(|word| word & 1 != 0);
        (first as usize..usize::MAX).find(is_last).map_or(0, |last| last + 1)
    }
}

fn symbol_count(object: &(impl Object + ?Sized)) -> Option<usize> {
    let Some(hashes) = hashes(object) else {
        return element::<u32>(object, object.table(DT_HASH)?, 1).map(|count| count as usize);
    };
    let starts = (0..hashes.count).map_while(|bucket| element::<u32>(object, hashes.buckets, bucket));
    starts.max().filter(|&last| last != 0).map(|last| hashes.end_of_chain(object, last))
}

/// A loaded object: the public head of `struct link_map`. Only the loader makes one.
#[repr(C)]
pub struct Module {
    pub base: usize,
    path: *const c_char,
    dynamic: usize,
    next: *const Module,
}

impl Module {
    /// With glibc, it is empty for the program itself.
    pub fn path(&self) -> &CStr {
        // SAFETY: the loader gives every object a C string.
        unsafe { CStr::from_ptr(self.path) }
    }

    /// Addresses that take in all its code. Linkers put the dynamic section after that.
    pub fn code(&self) -> core::ops::Range<usize> {
        self.base..self.dynamic
    }

    pub fn address_of(&self, name: &[u8]) -> Option<usize> {
        self.export(name).map(|symbol| self.base.wrapping_add(symbol.value))
    }

    /// Whether the address lies in the export of that name.
    pub fn is_inside(&self, name: &[u8], address: usize) -> bool {
        self.export(name).is_some_and(|symbol| address.wrapping_sub(self.base.wrapping_add(symbol.value)) < symbol.size)
    }

    /// Whether it needs a symbol whose name starts with one of these.
    pub fn imports_any(&self, prefixes: &[&[u8]]) -> bool {
        let strings = self.table(DT_STRTAB).unwrap_or(0);
        self.symbols().filter(|symbol| symbol.section == 0).any(|symbol| {
            let name = self.text(strings.wrapping_add(symbol.name as usize));
            prefixes.iter().any(|prefix| name.clone().take(prefix.len()).eq(prefix.iter().copied()))
        })
    }

    /// The program and its libraries, in the order of loading.
    ///
    /// # Safety
    /// `rendezvous` is 0 or the address of `_r_debug`, and no object that is reached is unloaded meanwhile.
    pub unsafe fn all<'a>(rendezvous: usize) -> impl Iterator<Item = &'a Self> {
        // SAFETY: by the contract above. The list's head follows a version number.
        let first = unsafe { (rendezvous as *const [Option<&Self>; 2]).as_ref() }.and_then(|words| words[1]);
        // SAFETY: as above.
        core::iter::successors(first, |module| unsafe { module.next() })
    }

    /// # Safety
    /// The object after this one, if any, is not unloaded meanwhile.
    pub unsafe fn next<'a>(&self) -> Option<&'a Self> {
        // SAFETY: by the contract above.
        unsafe { self.next.as_ref() }
    }
}

impl Object for Module {
    fn read<T: Copy>(&self, address: usize) -> Option<T> {
        // SAFETY: addresses come from the object's own tables, which are mapped, and which the loader has accepted.
        Some(unsafe { (self.base.wrapping_add(address) as *const T).read_unaligned() })
    }

    fn dynamic_section(&self) -> Option<usize> {
        (self.dynamic != 0).then(|| self.dynamic.wrapping_sub(self.base))
    }

    /// The loader relocates some dynamic entries in place, and leaves the others as they were linked.
    fn table(&self, tag: usize) -> Option<usize> {
        self.entry(tag).map(|value| value.checked_sub(self.base).unwrap_or(value))
    }
}
