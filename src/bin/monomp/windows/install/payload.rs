//! The files of an installation. A program is built as usual, and gets monomp from the DLLs that are put beside it.

use super::texts;
use crate::binary::image::LIBRARY_NAME;
use crate::files::Content;
use crate::runtime::{LinkOptions, link_library};
use crate::system;
use crate::terminal::shown;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// CMake and PATH split a list at semicolons, and pkg-config expands dollars.
const UNSAFE_IN_FLAGS: &str = ";$";

const TEMPLATES: [(&str, &str); 3] = [
    ("pkgconfig/monomp.pc", include_str!("monomp.pc")),
    ("cmake/monomp/monompConfig.cmake", include_str!("monompConfig.cmake")),
    ("cmake/monomp/monompConfigVersion.cmake", include_str!("../../install/templates/monompConfigVersion.cmake")),
];

pub fn list(prefix: &Path, libdir: &Path, _link: &LinkOptions) -> Result<Vec<(PathBuf, Content)>> {
    // The peers' names and omp.h stay off every default search path.
    let dll = |(name, bytes): (&str, &[u8])| {
        (libdir.join("monomp").join(name), Content::File { bytes: bytes.to_vec(), mode: 0o755 })
    };
    let filled = texts::from_templates(&TEMPLATES, prefix, libdir, &[("LIBRARY_NAME", LIBRARY_NAME.into())]);
    Ok(link_library::all().map(dll).chain(texts::headers()).chain(filled).collect())
}

pub fn default_prefix() -> PathBuf {
    system::data_directory().with_file_name("Programs").join("monomp")
}

pub fn advice(libdir: &Path) -> String {
    format!(
        "To put a program on it, copy the DLLs in {} beside the program.\n\
         In CMake: find_package(monomp), then monomp_copy_dlls(TARGET).",
        shown(libdir.join("monomp"))
    )
}

pub fn check_directory(path: &Path) -> Result<()> {
    let text = path.to_str().with_context(|| format!("{path:?} is not Unicode, which pkg-config needs"))?;
    if let Some(character) = text.chars().find(|&it| it.is_control() || UNSAFE_IN_FLAGS.contains(it)) {
        bail!("{path:?} holds {character:?}, which cannot pass through a build's link flags: choose another directory");
    }
    Ok(())
}
