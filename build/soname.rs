//! Leaves the library with no soname, but with room for one. src/bin/monomp/runtime/soname.rs fills it in.

use object::elf::{DT_SONAME, Dyn64, SHT_DYNAMIC};
use object::read::elf::{Dyn, ElfFile64, SectionHeader};
use object::{Endianness, SectionIndex};

const ENTRY_SIZE: usize = size_of::<Dyn64<Endianness>>();

/// Turns the DT_SONAME of a library that was linked with a placeholder into a spare DT_NULL at the table's end. The
/// placeholder, which also names the base version, becomes `name` and a run of zeros.
pub fn vacate(library: &mut [u8], name: &str) -> Option<()> {
    let file = ElfFile64::<Endianness>::parse(&*library).ok()?;
    let (endian, sections) = (file.endian(), file.elf_section_table());
    let table = sections.iter().find(|section| section.sh_type(endian) == SHT_DYNAMIC)?;
    let strings = sections.section(SectionIndex(table.sh_link(endian) as usize)).ok()?;
    let (entries, _) = table.dynamic(endian, file.data()).ok()??;
    let index = entries.iter().position(|entry| entry.tag32(endian) == Some(DT_SONAME))?;
    let placeholder = (strings.sh_offset(endian) + entries[index].d_val(endian)) as usize;
    let (start, count) = (table.sh_offset(endian) as usize, entries.len());

    let from_soname = &mut library[start..][index * ENTRY_SIZE..count * ENTRY_SIZE];
    from_soname[..ENTRY_SIZE].fill(0);
    from_soname.rotate_left(ENTRY_SIZE);
    let placeholder = library[placeholder..].split_mut(|&byte| byte == 0).next()?;
    placeholder.fill(0);
    placeholder.get_mut(..name.len())?.copy_from_slice(name.as_bytes());
    Some(())
}
