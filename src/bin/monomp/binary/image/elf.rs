//! An ELF file as the loader sees it: through its program headers, since the section headers may be gone.

use super::contents::{Contents, Linking, Symbol};
use super::platform::{Format, Platform};
use crate::names::FILE_NAME;
use crate::system::OsStrExt;
use anyhow::{Context, Result, ensure};
use object::elf::{self, Dyn64, FileHeader64, ProgramHeader64, Sym64, Vernaux, Verneed, Versym};
use object::read::elf::{Dyn, FileHeader, GnuHashTable, HashTable, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as Little, ReadRef};
use std::collections::HashMap;
use std::ffi::{CStr, OsStr, OsString};
use std::path::PathBuf;

const TRUNCATED: &str = "a truncated ELF file";
const DAMAGED: &str = "a damaged ELF file";
const THIS_MACHINE: u16 = if cfg!(target_arch = "aarch64") { elf::EM_AARCH64 } else { elf::EM_X86_64 };

type Header = FileHeader64<Little>;

/// The error for a sound ELF file that this machine cannot load.
#[derive(Debug)]
pub struct Foreign;

impl std::fmt::Display for Foreign {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "an ELF file for another kind of machine than {}", std::env::consts::ARCH)
    }
}

impl std::error::Error for Foreign {}

struct Image<'a> {
    bytes: &'a [u8],
    header: &'a Header,
    segments: &'a [ProgramHeader64<Little>],
    sections: SectionTable<'a, Header>,
    dynamic: &'a [Dyn64<Little>],
}

/// The version that an import asks for, and the file that should have it.
#[derive(Clone, Copy)]
struct Version<'a> {
    name: &'a [u8],
    file: &'a [u8],
}

pub fn read(bytes: &[u8]) -> Result<Option<Contents<'_>>> {
    ensure!(bytes.len() >= size_of::<elf::FileHeader32<Little>>(), TRUNCATED);
    let Some(image) = Image::parse(bytes)? else { return Ok(None) };
    let symbols = image.symbols()?;
    let text = |tag| image.strings(tag).map(|values| values.into_iter().next());
    let (needed, runpath) = (image.strings(elf::DT_NEEDED)?, text(elf::DT_RUNPATH)?);
    let is_monomp = symbols.iter().any(|symbol| symbol.is_defined && symbol.name == b"monomp_version");
    let linking = Linking {
        is_executable: image.is_executable(),
        interpreter: image.interpreter(),
        soname: text(elf::DT_SONAME)?,
        forwards_to: (is_monomp && needed == [FILE_NAME]).then(|| FILE_NAME.into()),
        needed,
        optional: Vec::new(),
        rpath: text(elf::DT_RPATH)?.filter(|_| runpath.is_none()),
        runpath,
        skips_system_directories: image.has_flag(elf::DF_1_NODEFLIB),
    };
    let platform = Platform::new(Format::Elf, Platform::THIS_MACHINE);
    Ok(Some(Contents { platform, linking, symbols, constants: image.constants() }))
}

impl<'a> Image<'a> {
    /// `None` for what cannot be loaded at all: object files, core dumps and separate debugging information.
    fn parse(bytes: &'a [u8]) -> Result<Option<Self>> {
        ensure!(bytes.get(4..6) == Some(&[elf::ELFCLASS64, elf::ELFDATA2LSB]), Foreign);
        let header = Header::parse(bytes).ok().context(TRUNCATED)?;
        if !matches!(header.e_type(Little), elf::ET_EXEC | elf::ET_DYN) {
            return Ok(None);
        }
        ensure!(header.e_machine(Little) == THIS_MACHINE, Foreign);
        let segments = header.program_headers(Little, bytes).ok().context(TRUNCATED)?;
        let sections = header.sections(Little, bytes).ok().context(TRUNCATED)?;
        if sections.section_by_name(Little, b".text").is_some_and(|(_, text)| text.sh_type(Little) == elf::SHT_NOBITS) {
            return Ok(None);
        }
        let mut loads = segments.iter().filter(|segment| segment.p_type(Little) == elf::PT_LOAD);
        ensure!(loads.all(|segment| segment.data(Little, bytes).is_ok()), TRUNCATED);
        let dynamic = segments.iter().find_map(|segment| segment.dynamic(Little, bytes).transpose());
        let dynamic = dynamic.transpose().ok().context(DAMAGED)?.unwrap_or_default();
        let dynamic = dynamic.split(|entry| entry.d_tag(Little) == u64::from(elf::DT_NULL)).next().unwrap_or_default();
        Ok(Some(Self { bytes, header, segments, sections, dynamic }))
    }

    fn is_executable(&self) -> bool {
        // Older linkers do not flag a position-independent executable, but only an executable has DT_DEBUG.
        self.header.e_type(Little) == elf::ET_EXEC
            || self.has_flag(elf::DF_1_PIE)
            || self.value(elf::DT_DEBUG).is_some()
    }

    fn interpreter(&self) -> Option<PathBuf> {
        let path = self.segments.iter().find_map(|segment| segment.interpreter(Little, self.bytes).ok()?)?;
        Some(OsStr::from_bytes(path).into())
    }

    fn has_flag(&self, flag: u32) -> bool {
        self.value(elf::DT_FLAGS_1).is_some_and(|flags| flags & u64::from(flag) != 0)
    }

    /// The text of each dynamic entry with this tag.
    fn strings(&self, tag: u32) -> Result<Vec<OsString>> {
        let strings = self.table(elf::DT_STRTAB).unwrap_or_default();
        self.values(tag).map(|offset| Ok(OsStr::from_bytes(string(strings, offset).context(DAMAGED)?).into())).collect()
    }

    /// Where the file keeps its string constants.
    fn constants(&self) -> Vec<&'a [u8]> {
        if let Some((_, section)) = self.sections.section_by_name(Little, b".rodata") {
            return section.data(Little, self.bytes).into_iter().collect();
        }
        let is_constant = |segment: &&ProgramHeader64<Little>| {
            segment.p_type(Little) == elf::PT_LOAD && segment.p_flags(Little) & elf::PF_W == 0
        };
        self.segments.iter().filter(is_constant).filter_map(|segment| segment.data(Little, self.bytes).ok()).collect()
    }

    /// The dynamic symbols, less the markers that GNU ld adds for version nodes.
    fn symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let (Some(table), Some(strings)) = (self.table(elf::DT_SYMTAB), self.table(elf::DT_STRTAB)) else {
            return Ok(Vec::new());
        };
        let count = self.symbol_count().unwrap_or(0);
        let symbols: &[Sym64<Little>] = table.read_slice_at(0, count).ok().context(DAMAGED)?;
        let indices: &[Versym<Little>] =
            self.table(elf::DT_VERSYM).and_then(|table| table.read_slice_at(0, count).ok()).unwrap_or_default();
        let versions = self.needed_versions(strings).context(DAMAGED)?;
        let is_real = |symbol: &Sym64<Little>| !symbol.is_local() && !symbol.is_absolute(Little);
        let describe = |(index, symbol): (usize, &Sym64<Little>)| {
            let is_defined = !symbol.is_undefined(Little);
            let version = indices.get(index).filter(|_| !is_defined).map(|index| index.0.get(Little));
            let wants = version.and_then(|version| versions.get(&(version & elf::VERSYM_VERSION)));
            Ok(Symbol {
                name: string(strings, symbol.st_name(Little).into()).context(DAMAGED)?,
                is_defined,
                is_weak: symbol.is_weak(),
                library: wants.map(|version| version.file),
                version: wants.map(|version| version.name),
            })
        };
        symbols.iter().enumerate().filter(|(_, symbol)| is_real(symbol)).map(describe).collect()
    }

    fn symbol_count(&self) -> Option<usize> {
        if let Some(section) = self.sections.iter().find(|section| section.sh_type(Little) == elf::SHT_DYNSYM) {
            return Some(section.sh_size(Little) as usize / size_of::<Sym64<Little>>());
        }
        let count = match self.table(elf::DT_HASH) {
            Some(table) => HashTable::<Header>::parse(Little, table).ok()?.symbol_table_length(),
            None => {
                let table = GnuHashTable::<Header>::parse(Little, self.table(elf::DT_GNU_HASH)?).ok()?;
                table.symbol_table_length(Little).unwrap_or(table.symbol_base())
            }
        };
        Some(count as usize)
    }

    fn needed_versions(&self, strings: &'a [u8]) -> Option<HashMap<u16, Version<'a>>> {
        let mut versions = HashMap::new();
        let Some(table) = self.table(elf::DT_VERNEED) else { return Some(versions) };
        let mut offset = 0;
        loop {
            let need: &Verneed<Little> = table.read_at(offset).ok()?;
            let file = string(strings, need.vn_file.get(Little).into())?;
            let mut entry_offset = offset + u64::from(need.vn_aux.get(Little));
            for _ in 0..need.vn_cnt.get(Little) {
                let entry: &Vernaux<Little> = table.read_at(entry_offset).ok()?;
                let name = string(strings, entry.vna_name.get(Little).into())?;
                versions.insert(entry.vna_other.get(Little) & elf::VERSYM_VERSION, Version { name, file });
                entry_offset += u64::from(entry.vna_next.get(Little));
            }
            match need.vn_next.get(Little) {
                0 => return Some(versions),
                step => offset += u64::from(step),
            }
        }
    }

    /// The bytes from the address that a dynamic entry gives to the end of its segment.
    fn table(&self, tag: u32) -> Option<&'a [u8]> {
        let address = self.value(tag)?;
        self.segments.iter().filter(|segment| segment.p_type(Little) == elf::PT_LOAD).find_map(|segment| {
            let offset = address.checked_sub(segment.p_vaddr(Little))?;
            segment.data(Little, self.bytes).ok()?.get(offset as usize..).filter(|rest| !rest.is_empty())
        })
    }

    fn value(&self, tag: u32) -> Option<u64> {
        self.values(tag).next()
    }

    fn values(&self, tag: u32) -> impl Iterator<Item = u64> {
        self.dynamic.iter().filter(move |entry| entry.d_tag(Little) == u64::from(tag)).map(|entry| entry.d_val(Little))
    }
}

fn string(table: &[u8], offset: u64) -> Option<&[u8]> {
    Some(CStr::from_bytes_until_nul(table.get(offset as usize..)?).ok()?.to_bytes())
}
