//! What the embedded library supports, from its table of exports. See src/abi/export.rs for the format.

use crate::binary::image;
use anyhow::{Context, Result};
use object::{Object, ObjectSection};
use serde::Serialize;
use std::collections::HashMap;
use std::ffi::CStr;

/// The two 32-bit offsets that start a record.
const OFFSETS_SIZE: usize = 8;

/// Whether monomp can serve an import.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Support {
    Works,
    /// The symbol loads, but calling it ends the program, because it needs this feature.
    Lacks(&'static str),
    /// The symbol does not exist, or not under this version.
    Absent,
}

/// An import that monomp cannot serve.
#[derive(Debug, Serialize)]
pub struct Unsupported {
    /// The name, and `@` and the version if it asks for one.
    pub symbol: String,
    /// With a feature, the file loads and only a call fails. Without one, monomp has no such symbol.
    pub feature: Option<&'static str>,
}

impl std::fmt::Display for Unsupported {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.symbol.escape_debug())?;
        self.feature.map_or(Ok(()), |feature| write!(out, " ({feature})"))
    }
}

struct Export {
    versions: &'static str,
    missing_feature: &'static str,
}

/// The library's exports by name. A name may have a body for each version.
pub struct Exports(HashMap<&'static str, Vec<Export>>);

impl Exports {
    pub fn read() -> Result<Self> {
        let library = object::File::parse(super::LIBRARY)?;
        let section = library.section_by_name(super::EXPORTS_SECTION).context("the library has no export table")?;
        Self::parse(section.data()?).context("the library's export table is damaged")
    }

    fn parse(mut table: &'static [u8]) -> Option<Self> {
        let mut exports = HashMap::<_, Vec<_>>::new();
        // A PE section may end in padding.
        while table.get(OFFSETS_SIZE).is_some_and(|&first| first != 0) {
            table = table.get(OFFSETS_SIZE..)?;
            let mut next_string = || {
                let text = CStr::from_bytes_until_nul(table).ok()?.to_str().ok()?;
                table = &table[text.len() + 1..];
                Some(text)
            };
            let (name, versions, missing_feature) = (next_string()?, next_string()?, next_string()?);
            exports.entry(name).or_default().push(Export { versions, missing_feature });
        }
        Some(Self(exports))
    }

    /// The imports of `file` that the library cannot serve. Another system's library has other exports.
    pub fn unsupported(&self, file: &image::Object) -> Vec<Unsupported> {
        let check = |import: &image::Import| {
            let feature = match self.support(&import.name, import.version.as_deref()) {
                Support::Lacks(feature) => Some(feature),
                Support::Absent if import.is_required => None,
                Support::Absent | Support::Works => return None,
            };
            let version = import.version.as_ref().map(|version| format!("@{version}")).unwrap_or_default();
            Some(Unsupported { symbol: format!("{}{version}", import.name), feature })
        };
        file.imports.iter().filter(|_| file.platform.is_native()).filter_map(check).collect()
    }

    fn support(&self, name: &str, version: Option<&str>) -> Support {
        let answers =
            |export: &&Export| version.is_none_or(|wanted| export.versions.split(' ').any(|known| known == wanted));
        // On Windows, Intel's Fortran compiler writes in capitals what the others end with an underscore.
        let fortran = || self.0.get(&*format!("{}_", name.to_ascii_lowercase())).filter(|_| cfg!(windows));
        match self.0.get(name).or_else(fortran).into_iter().flatten().find(answers) {
            None => Support::Absent,
            Some(Export { missing_feature: "", .. }) => Support::Works,
            Some(export) => Support::Lacks(export.missing_feature),
        }
    }
}
