//! What a built library offers and needs, as the loader and the export table each see it.

use object::elf::{DT_NEEDED, VER_FLG_BASE};
use object::read::elf::{Dyn, ElfFile64, Sym};
use object::{Endianness, Object, ObjectSection};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::path::Path;

/// Each name's versions.
pub type Versions = BTreeMap<String, BTreeSet<String>>;

/// A record of the section `monomp_exports`.
pub struct Row {
    pub name: String,
    pub versions: Vec<String>,
    pub missing_feature: String,
}

#[derive(Default)]
pub struct Library {
    /// An unversioned symbol has the empty version.
    pub exports: Versions,
    pub default_versions: Versions,
    pub nodes: BTreeSet<String>,
    pub needed: Vec<String>,
    /// The imports that must be found, and whether each has a version.
    pub imports: Vec<(String, bool)>,
    pub table: Vec<Row>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

impl Library {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let file = ElfFile64::<Endianness>::parse(&*bytes).unwrap();
        let (endian, sections, symbols) = (file.endian(), file.elf_section_table(), file.elf_dynamic_symbol_table());
        let mut library = Self::default();

        let versions = sections.versions(endian, &*bytes).unwrap().expect("no symbol versions");
        for (index, symbol) in symbols.enumerate().skip(1) {
            let name = text(symbol.name(endian, symbols.strings()).unwrap());
            let index = versions.version_index(endian, index);
            let version = versions.version(index).unwrap().map(|version| text(version.name())).unwrap_or_default();
            if symbol.is_undefined(endian) {
                library.imports.extend((!symbol.is_weak()).then_some((name, !version.is_empty())));
                continue;
            }
            // The linker marks both ends of the export table with symbols that nothing else can bind to by accident.
            if name.ends_with("_monomp_exports") {
                continue;
            }
            library
                .default_versions
                .entry(name.clone())
                .or_default()
                .extend((!index.is_hidden()).then(|| version.clone()));
            library.exports.entry(name).or_default().insert(version);
        }

        let (mut definitions, _) = sections.gnu_verdef(endian, &*bytes).unwrap().unwrap();
        while let Some((definition, mut names)) = definitions.next().unwrap() {
            if definition.vd_flags.get(endian) & VER_FLG_BASE == 0 {
                library.nodes.insert(text(names.next().unwrap().unwrap().name(endian, symbols.strings()).unwrap()));
            }
        }

        let (entries, _) = sections.dynamic(endian, &*bytes).unwrap().unwrap();
        let needed = entries.iter().filter(|entry| entry.tag32(endian) == Some(DT_NEEDED));
        library.needed = needed.map(|entry| text(entry.string(endian, symbols.strings()).unwrap())).collect();

        let mut table = file.section_by_name("monomp_exports").map_or(&[][..], |section| section.data().unwrap());
        // A record starts with two 32-bit offsets.
        while let Some(mut strings) = table.get(8..) {
            let [name, versions, missing_feature] = [(); 3].map(|()| {
                let string = text(CStr::from_bytes_until_nul(strings).unwrap().to_bytes());
                strings = &strings[string.len() + 1..];
                string
            });
            table = strings;
            library.table.push(Row {
                name,
                versions: versions.split_whitespace().map(String::from).collect(),
                missing_feature,
            });
        }
        library
    }

    /// The exports according to the table.
    pub fn declared(&self) -> Versions {
        let mut declared = Versions::new();
        for row in &self.table {
            declared.entry(row.name.clone()).or_default().extend(row.versions.iter().cloned());
        }
        declared
    }
}
