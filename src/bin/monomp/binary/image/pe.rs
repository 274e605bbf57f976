//! A Windows executable or DLL, for any machine.

use super::contents::{Contents, Linking, Symbol};
use super::platform::{Format, Platform};
use crate::system::OsStrExt;
use anyhow::{Context, Result, ensure};
use object::read::pe::{ExportTarget, ImageNtHeaders, ImageThunkData, ImportTable, PeFile};
use object::{FileKind, LittleEndian as Little, Object, pe};
use std::ffi::{CStr, OsStr, OsString};

const DAMAGED: &str = "a truncated or damaged PE file";
/// Stands for an import that has no name. Each vendor numbers its exports in its own way.
const BY_ORDINAL: &[u8] = b"an entry point by its ordinal";

/// `None` for a DOS program, and for data that only starts as one does.
pub fn read(bytes: &[u8]) -> Result<Option<Contents<'_>>> {
    match FileKind::parse(bytes) {
        Ok(FileKind::Pe64) => read_as::<pe::ImageNtHeaders64>(bytes).context(DAMAGED).map(Some),
        Ok(FileKind::Pe32) => read_as::<pe::ImageNtHeaders32>(bytes).context(DAMAGED).map(Some),
        _ => Ok(None),
    }
}

fn read_as<Pe: ImageNtHeaders>(bytes: &[u8]) -> Result<Contents<'_>> {
    let file = PeFile::<Pe>::parse(bytes)?;
    let sections = file.section_table();
    ensure!(sections.iter().all(|section| section.pe_data(bytes).is_ok()), "a section lies past its end");
    let is_dll = file.nt_headers().file_header().characteristics.get(Little) & pe::IMAGE_FILE_DLL != 0;
    let constants = sections.iter().filter(|section| matches!(section.raw_name(), b".rdata" | b".data"));
    let mut contents = Contents {
        platform: Platform::new(Format::Pe, file.architecture()),
        linking: Linking { is_executable: !is_dll, ..Linking::default() },
        symbols: Vec::new(),
        constants: constants.filter_map(|section| section.pe_data(bytes).ok()).collect(),
    };
    add_imports(&file, &mut contents)?;
    add_exports(&file, &mut contents)?;
    Ok(contents)
}

/// Each address is looked up by itself, because delvewheel puts the names that it changes in a new section.
fn add_imports<'a, Pe: ImageNtHeaders>(file: &PeFile<'a, Pe>, contents: &mut Contents<'a>) -> Result<()> {
    let (bytes, sections) = (file.data(), file.section_table());
    let at = |address: u32| sections.pe_data_at(bytes, address).context("an import lies in no section");
    let text = |address: u32| anyhow::Ok(CStr::from_bytes_until_nul(at(address)?)?.to_bytes());
    let mut add = |name: u32, thunks: u32, is_delayed: bool| {
        let library = text(name)?;
        let (section, start) = sections.pe_data_containing(bytes, thunks).context("an import lies in no section")?;
        let mut thunks = ImportTable::new(section, start, start).thunks(thunks)?;
        while let Some(thunk) = thunks.next::<Pe>()? {
            // A hint of two bytes comes before the name.
            let name = if thunk.is_ordinal() { BY_ORDINAL } else { text(thunk.address() + 2)? };
            let symbol = Symbol { name, is_defined: false, is_weak: false, library: Some(library), version: None };
            contents.symbols.push(symbol);
        }
        contents.linking.needed.push(dll_name(library));
        contents.linking.optional.extend(is_delayed.then(|| dll_name(library)));
        anyhow::Ok(())
    };
    for descriptor in file.import_table()?.map(|table| table.descriptors()).transpose()?.into_iter().flatten() {
        let descriptor = descriptor?;
        let lists = [descriptor.original_first_thunk, descriptor.first_thunk].map(|list| list.get(Little));
        add(descriptor.name.get(Little), if lists[0] == 0 { lists[1] } else { lists[0] }, false)?;
    }
    let delayed = file.data_directories().delay_load_import_table(bytes, &sections)?;
    for descriptor in delayed.map(|table| table.descriptors()).transpose()?.into_iter().flatten() {
        let descriptor = descriptor?;
        // Without this attribute the fields are absolute addresses, as linkers wrote them before 2002.
        if descriptor.attributes.get(Little) & 1 != 0 {
            add(descriptor.dll_name_rva.get(Little), descriptor.import_name_table_rva.get(Little), true)?;
        }
    }
    Ok(())
}

fn add_exports<'a, Pe: ImageNtHeaders>(file: &PeFile<'a, Pe>, contents: &mut Contents<'a>) -> Result<()> {
    let Some(table) = file.export_table()? else { return Ok(()) };
    for (pointer, index) in table.name_iter() {
        let name = table.name_from_pointer(pointer)?;
        contents.symbols.push(Symbol { name, is_defined: true, is_weak: false, library: None, version: None });
        if name == b"omp_get_thread_num"
            && let ExportTarget::ForwardByName(library, _) | ExportTarget::ForwardByOrdinal(library, _) =
                table.target_by_index(index.into())?
        {
            let (linking, library) = (&mut contents.linking, dll_name(library));
            linking.needed.extend(Some(library.clone()).filter(|library| !linking.needed.contains(library)));
            linking.forwards_to = Some(library);
        }
    }
    Ok(())
}

/// The loader takes a name with no extension for a DLL's, and ignores case.
fn dll_name(name: &[u8]) -> OsString {
    let mut full = OsStr::from_bytes(name).to_ascii_lowercase();
    full.extend((!name.contains(&b'.')).then_some(OsStr::new(".dll")));
    full
}
