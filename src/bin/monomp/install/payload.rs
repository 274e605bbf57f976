//! The files of an installation.

use crate::files::Content;
use crate::names::{FILE_NAME, loader_names};
use crate::runtime::soname::Libomp;
use crate::runtime::{self, link_library};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// What `-lgomp-monomp` finds. The library has no soname, so programs record this name.
const LINK_NAME: &str = "libgomp-monomp.so";

/// Characters that a library's path must not hold. `-Wl,` splits a path at commas, and the loader at colons. The rest
/// are syntax to CMake, make or a shell, and come through pkg-config or CMake unescaped.
const UNSAFE_IN_FLAGS: &str = ",:;$\"`\\()[]>|";

const HEADERS: [(&str, &str); 3] = [
    ("omp.h", include_str!("../../../../include/omp.h")),
    ("monomp.h", include_str!("../../../../include/monomp.h")),
    ("omp_lib.f90", include_str!("../../../../include/omp_lib.f90")),
];

/// Each template, by the path of its output below the library directory.
const TEMPLATES: [(&str, &str); 4] = [
    ("pkgconfig/monomp.pc", include_str!("templates/monomp.pc")),
    ("cmake/monomp/monompConfig.cmake", include_str!("templates/monompConfig.cmake")),
    ("cmake/monomp/monompConfigVersion.cmake", include_str!("templates/monompConfigVersion.cmake")),
    ("cmake/monomp/UseMonomp.cmake", include_str!("templates/UseMonomp.cmake")),
];

/// Each file, by its path below `prefix`. The library comes before the links to it.
pub fn list(prefix: &Path, libdir: &Path, libomp: Libomp) -> Result<Vec<(PathBuf, Content)>> {
    let mut files = vec![(libdir.join(FILE_NAME), Content::File { bytes: runtime::LIBRARY.to_vec(), mode: 0o755 })];
    files.push((libdir.join(LINK_NAME), Content::Link(FILE_NAME.into())));
    // The peers' names and omp.h stay off every default search path.
    let peers = libdir.join("monomp");
    for name in loader_names() {
        files.push((peers.join(name), Content::Link(Path::new("..").join(FILE_NAME))));
    }
    // The full path serves a link or a copy that is made elsewhere.
    let runpath = [b"$ORIGIN/..:", prefix.join(libdir).as_os_str().as_encoded_bytes()].concat();
    for (name, peer) in libomp.link_names() {
        let file = link_library::file_name(&peer);
        files.push((peers.join(&file), Content::File { bytes: link_library::build(&peer, &runpath)?, mode: 0o755 }));
        files.push((peers.join(name), Content::Link(file.into())));
    }
    files.extend(HEADERS.map(|(name, text)| (Path::new("include/monomp").join(name), Content::text(text))));

    let values = [
        ("VERSION", env!("CARGO_PKG_VERSION").to_owned()),
        ("LINK_NAME", LINK_NAME.to_owned()),
        ("PEER_OPTIONS", peer_options(libomp)),
        ("LIBDIR_TO_PREFIX", vec![".."; libdir.components().count()].join("/")),
        ("LIBDIR", for_pkg_config(libdir)),
        ("PREFIX", for_pkg_config(prefix)),
    ];
    for (path, template) in TEMPLATES {
        files.push((libdir.join(path), Content::text(fill(template, &values))));
    }
    Ok(files)
}

/// Refuses a directory that no program could be built against.
pub fn check_directory(path: &Path) -> Result<()> {
    let text = path.to_str().with_context(|| format!("{path:?} is not UTF-8, which pkg-config needs"))?;
    if let Some(character) = text.chars().find(|&it| it.is_control() || UNSAFE_IN_FLAGS.contains(it)) {
        bail!("{path:?} holds {character:?}, which cannot pass through a build's link flags: choose another directory");
    }
    Ok(())
}

/// Linker options that make a program ask for gcc's and clang's runtimes, though it calls neither. Only the program's
/// own RUNPATH leads to monomp, so it must ask before a dependency does.
fn peer_options(libomp: Libomp) -> String {
    let [gnu, llvm, _] = libomp.link_names().map(|(_, peer)| link_library::file_name(&peer));
    format!("--push-state,--no-as-needed,-l:{gnu},-l:{llvm},--pop-state")
}

fn for_pkg_config(path: &Path) -> String {
    let mut escaped = String::new();
    for character in path.to_string_lossy().chars() {
        if " '#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Replaces each `@NAME@`, in one pass, since a value may itself look like a placeholder.
fn fill(template: &str, values: &[(&str, String)]) -> String {
    let value_of = |piece| values.iter().find(|(name, _)| *name == piece).map_or(piece, |(_, value)| value.as_str());
    template.split('@').map(value_of).collect()
}
