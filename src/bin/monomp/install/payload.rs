//! The files of an installation.

use super::files::Content;
use crate::runtime;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// What `-lgomp-monomp` finds. The library has no soname, so programs record this name.
const LINK_NAME: &str = "libgomp-monomp.so";

const HEADERS: [(&str, &str); 3] = [
    ("omp.h", include_str!("../../../../include/omp.h")),
    ("monomp.h", include_str!("../../../../include/monomp.h")),
    ("omp_lib.f90", include_str!("../../../../include/omp_lib.f90")),
];

/// Below the library directory.
const TEMPLATES: [(&str, &str); 4] = [
    ("pkgconfig/monomp.pc", include_str!("templates/monomp.pc")),
    ("cmake/monomp/monompConfig.cmake", include_str!("templates/monompConfig.cmake")),
    ("cmake/monomp/monompConfigVersion.cmake", include_str!("templates/monompConfigVersion.cmake")),
    ("cmake/monomp/UseMonomp.cmake", include_str!("templates/UseMonomp.cmake")),
];

/// Each file, by its path below `prefix`. The library comes before the links to it.
pub fn list(prefix: &Path, libdir: &Path) -> Result<Vec<(PathBuf, Content)>> {
    let mut files =
        vec![(libdir.join(runtime::FILE_NAME), Content::File { bytes: runtime::LIBRARY.to_vec(), mode: 0o755 })];
    files.push((libdir.join(LINK_NAME), Content::Link(runtime::FILE_NAME.into())));
    // The peers' names and omp.h stay off every default search path.
    for name in runtime::PEER_NAMES {
        files.push((libdir.join("monomp").join(name), Content::Link(Path::new("..").join(runtime::FILE_NAME))));
    }
    files.extend(HEADERS.map(|(name, text)| (Path::new("include/monomp").join(name), Content::text(text))));

    let values = [
        ("@VERSION@", env!("CARGO_PKG_VERSION").to_owned()),
        ("@LINK_NAME@", LINK_NAME.to_owned()),
        ("@LIBDIR_TO_PREFIX@", vec![".."; libdir.components().count()].join("/")),
        ("@LIBDIR@", for_pkg_config(libdir)?),
        ("@PREFIX@", for_pkg_config(prefix)?),
    ];
    for (path, template) in TEMPLATES {
        let text = values.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value));
        files.push((libdir.join(path), Content::text(text)));
    }
    Ok(files)
}

fn for_pkg_config(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| format!("{path:?} is not UTF-8, which pkg-config needs"))?;
    ensure!(!text.contains(char::is_control), "{path:?} holds a control character, which pkg-config cannot carry");
    let mut escaped = String::new();
    for character in text.chars() {
        if " \\\"'#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    Ok(escaped)
}
