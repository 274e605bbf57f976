//! Link libraries: files that a linker takes for a peer, and that give the loader monomp.
//!
//! Each is a filter with no code. A linker reads its symbol table, which lists every export. The loader puts the
//! filtee, the real library, in the filter's place in the search order, so calls bind straight to that.

use super::soname::{self, Peer};
use crate::binary::glibc;
use crate::names::FILE_NAME;
use anyhow::Result;
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Verdef, Writer};
use object::{Endianness, LittleEndian as Little, elf};

/// The largest page size of the supported machines.
const PAGE_SIZE: u64 = 1 << 16;
/// Linkers take variables at one address for aliases, so each symbol gets a slot. This is the size of the largest.
const SLOT_SIZE: u64 = 8;
const FILTER_PREFIX: &str = "monomp-as-";
const COPY_PREFIX: &str = "libgomp-monomp-as-";
/// Leaves room in a file name for the prefix.
const LONGEST_SUFFIX: usize = 200;

/// An earlier glibc does not relocate the filtee of a file that is given to dlopen, and crashes in its constructor.
/// A link library is then a whole copy, which forwards to the first one that was loaded.
fn can_filter() -> bool {
    glibc::version() >= (2, 32)
}

/// threadpoolctl counts each file that is named like a runtime: a copy may be the only one, but a filter never is.
pub fn file_name(peer: &Peer) -> String {
    let suffix = peer.soname[..peer.soname.floor_char_boundary(LONGEST_SUFFIX)].replace('/', "_");
    format!("{}{suffix}", if can_filter() { FILTER_PREFIX } else { COPY_PREFIX })
}

pub fn is_file_name(name: &str) -> bool {
    name.starts_with(FILTER_PREFIX) || name.starts_with(COPY_PREFIX)
}

/// A link library for `peer`, which looks for the real library in `runpath`.
pub fn build(peer: &Peer, runpath: &[u8]) -> Result<Vec<u8>> {
    if can_filter() { filter(peer, runpath) } else { peer.library() }
}

fn filter(peer: &Peer, runpath: &[u8]) -> Result<Vec<u8>> {
    let (library, exports) = (soname::parse()?, soname::exports(peer.abi)?);
    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);

    // As a dependency too, the library is found by ldd and by the tools that bundle a program.
    let texts = [
        (elf::DT_SONAME, peer.soname.as_bytes()),
        (elf::DT_RUNPATH, runpath),
        (elf::DT_NEEDED, FILE_NAME.as_bytes()),
        (elf::DT_AUXILIARY, FILE_NAME.as_bytes()),
    ]
    .map(|(tag, text)| (tag, writer.add_dynamic_string(text)));
    let nodes = [peer.soname.as_str()].into_iter().chain(soname::version_nodes());
    let nodes: Vec<_> = nodes.map(|node| writer.add_dynamic_string(node.as_bytes())).collect();
    let names: Vec<_> = exports.iter().map(|export| writer.add_dynamic_string(export.name)).collect();
    exports.iter().for_each(|_| _ = writer.reserve_dynamic_symbol_index());
    let symbol_count = writer.dynamic_symbol_count();

    writer.reserve_hash_section_index();
    writer.reserve_dynsym_section_index();
    writer.reserve_dynstr_section_index();
    writer.reserve_gnu_versym_section_index();
    writer.reserve_gnu_verdef_section_index();
    writer.reserve_dynamic_section_index();
    let (slots_name, slots_section) = (writer.add_section_name(b".data"), writer.reserve_section_index());
    writer.reserve_shstrtab_section_index();

    // One segment maps the file from its start, so an address is also an offset.
    writer.reserve_file_header();
    writer.reserve_program_headers(3);
    // With no bucket, the loader finds no symbol here.
    let hash = writer.reserve_hash(0, symbol_count) as u64;
    let symbols = writer.reserve_dynsym() as u64;
    let strings = writer.reserve_dynstr() as u64;
    let versions = writer.reserve_gnu_versym() as u64;
    let definitions = writer.reserve_gnu_verdef(nodes.len(), nodes.len()) as u64;
    let numbers = [
        (elf::DT_HASH, hash),
        (elf::DT_SYMTAB, symbols),
        (elf::DT_SYMENT, size_of::<elf::Sym64<Little>>() as u64),
        (elf::DT_STRTAB, strings),
        (elf::DT_STRSZ, writer.dynstr_len() as u64),
        (elf::DT_VERSYM, versions),
        (elf::DT_VERDEF, definitions),
        (elf::DT_VERDEFNUM, nodes.len() as u64),
        (elf::DT_FLAGS_1, elf::DF_1_NODELETE.into()),
        (elf::DT_NULL, 0),
    ];
    let dynamic = writer.reserve_dynamic(texts.len() + numbers.len()) as u64;
    let slots_size = exports.len() as u64 * SLOT_SIZE;
    let slots = writer.reserve(slots_size as usize, SLOT_SIZE as usize) as u64;
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let header = library.elf_header();
    let (e_machine, e_flags) = (header.e_machine.get(Little), header.e_flags.get(Little));
    let e_type = elf::ET_DYN;
    writer.write_file_header(&FileHeader { os_abi: 0, abi_version: 0, e_type, e_machine, e_entry: 0, e_flags })?;
    writer.write_align_program_headers();
    writer.write_program_header(&segment(elf::PT_LOAD, 0, slots + slots_size, PAGE_SIZE));
    writer.write_program_header(&segment(elf::PT_DYNAMIC, dynamic, slots - dynamic, SLOT_SIZE));
    writer.write_program_header(&segment(elf::PT_GNU_STACK, 0, 0, 0));

    writer.write_hash(0, symbol_count, |_| None);
    writer.write_null_dynamic_symbol();
    for ((export, name), slot) in exports.iter().zip(names).zip(0..) {
        let is_variable = export.symbol.st_type() == elf::STT_OBJECT;
        writer.write_dynamic_symbol(&Sym {
            name: Some(name),
            section: Some(slots_section),
            st_info: export.symbol.st_info,
            st_other: elf::STV_DEFAULT,
            st_shndx: 0,
            st_value: slots + slot * SLOT_SIZE,
            st_size: if is_variable { export.symbol.st_size.get(Little) } else { 0 },
        });
    }
    writer.write_dynstr();
    writer.write_null_gnu_versym();
    exports.iter().for_each(|export| writer.write_gnu_versym(export.version));
    writer.write_align_gnu_verdef();
    for (name, index) in nodes.into_iter().zip(elf::VER_NDX_GLOBAL..) {
        let flags = if index == elf::VER_NDX_GLOBAL { elf::VER_FLG_BASE } else { 0 };
        writer.write_gnu_verdef(&Verdef { version: elf::VER_DEF_CURRENT, flags, index, aux_count: 1, name });
    }
    writer.write_align_dynamic();
    texts.into_iter().for_each(|(tag, text)| writer.write_dynamic_string(tag, text));
    numbers.into_iter().for_each(|(tag, number)| writer.write_dynamic(tag, number));
    writer.pad_until((slots + slots_size) as usize);
    writer.write_shstrtab();

    writer.write_null_section_header();
    writer.write_hash_section_header(hash);
    writer.write_dynsym_section_header(symbols, 1);
    writer.write_dynstr_section_header(strings);
    writer.write_gnu_versym_section_header(versions);
    writer.write_gnu_verdef_section_header(definitions);
    writer.write_dynamic_section_header(dynamic);
    writer.write_section_header(&SectionHeader {
        name: Some(slots_name),
        sh_type: elf::SHT_PROGBITS,
        sh_flags: (elf::SHF_ALLOC | elf::SHF_WRITE).into(),
        sh_addr: slots,
        sh_offset: slots,
        sh_size: slots_size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: SLOT_SIZE,
        sh_entsize: 0,
    });
    writer.write_shstrtab_section_header();
    Ok(bytes)
}

/// Writable, because the loader relocates the dynamic section in place.
fn segment(p_type: u32, start: u64, size: u64, p_align: u64) -> ProgramHeader {
    let p_flags = elf::PF_R | elf::PF_W;
    ProgramHeader {
        p_type,
        p_flags,
        p_offset: start,
        p_vaddr: start,
        p_paddr: start,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}
