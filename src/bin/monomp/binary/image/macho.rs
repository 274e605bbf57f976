//! A macOS executable, dylib or bundle. A fat file is taken as all that its parts need and offer.

use super::contents::{Contents, Linking, Symbol};
use super::platform::{Format, Platform};
use crate::system::OsStrExt;
use anyhow::{Context, Result, ensure};
use object::read::macho::{FatArch, LoadCommandVariant, MachHeader, MachOFatFile, MachOFile, Nlist};
use object::{Endianness, FileKind, Object, ObjectSection, ObjectSegment, macho};
use std::ffi::{OsStr, OsString};

const DAMAGED: &str = "a truncated or damaged Mach-O file";
/// A Java class starts as a fat file does. Where the count of parts would be it has its version, which is at least this.
const FIRST_JAVA_VERSION: u32 = 45;

pub fn has_magic(start: [u8; 4]) -> bool {
    let thin = [macho::MH_MAGIC, macho::MH_MAGIC_64, macho::MH_CIGAM, macho::MH_CIGAM_64];
    thin.iter().chain(&[macho::FAT_MAGIC, macho::FAT_MAGIC_64]).any(|magic| magic.to_be_bytes() == start)
}

/// `None` for what cannot be loaded: object files, archives and separate debugging information.
pub fn read(bytes: &[u8]) -> Result<Option<Contents<'_>>> {
    let word = |index: usize| bytes.as_chunks().0.get(index).copied().map(u32::from_be_bytes);
    let parts = match word(0) {
        Some(macho::FAT_MAGIC) if word(1).is_none_or(|count| count >= FIRST_JAVA_VERSION) => return Ok(None),
        Some(macho::FAT_MAGIC) => parts::<macho::FatArch32>(bytes),
        Some(macho::FAT_MAGIC_64) => parts::<macho::FatArch64>(bytes),
        _ => FileKind::parse(bytes).map(|_| vec![bytes]),
    };
    let read_part = |part| match FileKind::parse(part) {
        Ok(FileKind::MachO64) => read_as::<macho::MachHeader64<Endianness>>(part),
        Ok(FileKind::MachO32) => read_as::<macho::MachHeader32<Endianness>>(part),
        _ => Ok(None),
    };
    let parts = parts.context(DAMAGED)?.into_iter().map(read_part).collect::<Result<Vec<_>>>().context(DAMAGED)?;
    Ok(parts.into_iter().flatten().reduce(merge))
}

fn parts<Fat: FatArch>(bytes: &[u8]) -> object::Result<Vec<&[u8]>> {
    MachOFatFile::<Fat>::parse(bytes)?.arches().iter().map(|part| part.data(bytes)).collect()
}

fn merge<'a>(mut all: Contents<'a>, part: Contents<'a>) -> Contents<'a> {
    all.platform.add(part.platform);
    all.symbols.extend(part.symbols);
    all.constants.extend(part.constants);
    let (linking, more) = (&mut all.linking, part.linking);
    let new: Vec<_> = more.needed.into_iter().filter(|name| !linking.needed.contains(name)).collect();
    linking.needed.extend(new);
    linking.optional.extend(more.optional);
    linking.rpath = join(linking.rpath.take().into_iter().chain(more.rpath));
    all
}

fn join(directories: impl IntoIterator<Item = OsString>) -> Option<OsString> {
    directories.into_iter().reduce(|list, next| [list, next].join(OsStr::new(":")))
}

fn read_as<Mach: MachHeader>(bytes: &[u8]) -> Result<Option<Contents<'_>>> {
    let header = Mach::parse(bytes, 0)?;
    let endian = header.endian()?;
    if !matches!(header.filetype(endian), macho::MH_EXECUTE | macho::MH_DYLIB | macho::MH_BUNDLE) {
        return Ok(None);
    }
    let file = MachOFile::<Mach>::parse(bytes)?;
    ensure!(file.segments().all(|segment| segment.data().is_ok()), "a segment lies past its end");
    let text = |name: &[u8]| OsStr::from_bytes(name).to_owned();
    let mut linking = Linking { is_executable: header.filetype(endian) == macho::MH_EXECUTE, ..Linking::default() };
    let (mut libraries, mut rpaths) = (Vec::new(), Vec::new());
    for command in file.macho_load_commands()? {
        let command = command?;
        match command.variant()? {
            LoadCommandVariant::IdDylib(own) => linking.soname = Some(text(command.string(endian, own.dylib.name)?)),
            LoadCommandVariant::Rpath(rpath) => rpaths.push(text(command.string(endian, rpath.path)?)),
            LoadCommandVariant::Dylib(library) => {
                let name = command.string(endian, library.dylib.name)?;
                libraries.push(name);
                linking.needed.push(text(name));
                linking.optional.extend((command.cmd() == macho::LC_LOAD_WEAK_DYLIB).then(|| text(name)));
            }
            _ => {}
        }
    }
    linking.rpath = join(rpaths);

    let (table, mut symbols) = (file.macho_symbol_table(), Vec::new());
    for entry in table.iter().filter(|entry| !entry.is_stab() && entry.n_type() & macho::N_EXT != 0) {
        let (name, is_defined) = (entry.name(endian, table.strings())?, !entry.is_undefined());
        // Libraries count from 1. Any other number leaves the symbol to be found in the whole process.
        let library = usize::from(entry.library_ordinal(endian)).checked_sub(1).and_then(|index| libraries.get(index));
        symbols.push(Symbol {
            name: name.strip_prefix(b"_").unwrap_or(name),
            is_defined,
            is_weak: entry.n_desc(endian) & macho::N_WEAK_REF != 0,
            library: library.copied().filter(|_| !is_defined),
            version: None,
        });
    }
    let constants = file.sections().filter(|section| matches!(section.name_bytes(), Ok(b"__cstring" | b"__const")));
    let constants = constants.filter_map(|section| section.data().ok()).collect();
    Ok(Some(Contents { platform: Platform::new(Format::MachO, file.architecture()), linking, symbols, constants }))
}
