//! The files of an installation.

use super::texts;
use crate::files::Content;
use crate::names::{FILE_NAME, loader_names};
use crate::runtime::soname::Libomp;
use crate::runtime::{self, LinkOptions, link_library};
use crate::terminal::quoted;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// What `-lgomp-monomp` finds. The library has no soname, so programs record this name.
const LINK_NAME: &str = "libgomp-monomp.so";

/// Characters that a library's path must not hold. `-Wl,` splits a path at commas, and the loader at colons. The rest
/// are syntax to CMake, make or a shell, and come through pkg-config or CMake unescaped.
const UNSAFE_IN_FLAGS: &str = ",:;$\"`\\()[]>|";

/// Each template, by the path of its output below the library directory.
const TEMPLATES: [(&str, &str); 4] = [
    ("pkgconfig/monomp.pc", include_str!("templates/monomp.pc")),
    ("cmake/monomp/monompConfig.cmake", include_str!("templates/monompConfig.cmake")),
    ("cmake/monomp/monompConfigVersion.cmake", include_str!("templates/monompConfigVersion.cmake")),
    ("cmake/monomp/UseMonomp.cmake", include_str!("templates/UseMonomp.cmake")),
];

/// Each file, by its path below `prefix`. The library comes before the links to it.
pub fn list(prefix: &Path, libdir: &Path, link: &LinkOptions) -> Result<Vec<(PathBuf, Content)>> {
    let libomp = link.libomp();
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
    files.extend(texts::headers());
    let values = [("LINK_NAME", LINK_NAME.to_owned()), ("PEER_OPTIONS", peer_options(libomp))];
    files.extend(texts::from_templates(&TEMPLATES, prefix, libdir, &values));
    Ok(files)
}

pub fn default_prefix() -> PathBuf {
    "/usr/local".into()
}

/// What to do with an installation whose libraries are in `libdir`.
pub fn advice(libdir: &Path) -> String {
    format!(
        "To build against it:\n  \
         cmake -DCMAKE_PROJECT_INCLUDE={} ...\n  \
         PKG_CONFIG_PATH={} pkg-config --cflags --libs monomp",
        quoted(libdir.join("cmake/monomp/UseMonomp.cmake")),
        quoted(libdir.join("pkgconfig")),
    )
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
