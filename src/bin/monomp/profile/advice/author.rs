//! Who wrote a region, and in what. That decides what the user can change, and how it is spelt.

use crate::profile::symbols::{Place, file_name};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// C and C++.
    C,
    Fortran,
    Cython,
    /// The region is numba's, and runs the user's `prange`.
    Numba,
    PyTorch,
    /// Any other library that the user installed and did not build.
    Installed,
}

fn is_installed(library: &Path) -> bool {
    let is_packaged = library.iter().any(|part| part == "site-packages" || part == "dist-packages");
    let is_environment = |prefix: &Path| ["conda-meta", "pyvenv.cfg"].iter().any(|mark| prefix.join(mark).exists());
    let in_environment = library.parent().filter(|it| it.ends_with("lib")).and_then(Path::parent);
    let is_system = ["/usr/lib", "/usr/lib64", "/usr/bin", "/lib", "/lib64"].iter().any(|it| library.starts_with(it));
    is_packaged || is_system || in_environment.is_some_and(is_environment)
}

impl Author {
    pub fn of(place: &Place) -> Self {
        let (library, symbol) = (file_name(&place.library), place.symbol.as_deref().unwrap_or_default());
        let has_source = place.file.as_ref().is_some_and(|file| Path::new(file).is_file());
        let is_fortran = match place.file.as_ref().and_then(|file| file.rsplit_once('.')) {
            Some((_, extension)) => extension.starts_with(['f', 'F']),
            None => symbol.contains("_MOD_") || symbol.contains("_._omp_fn") || symbol.starts_with("_Q"),
        };
        match () {
            () if library.starts_with("omppool") => Self::Numba,
            () if library.contains("torch_cpu") => Self::PyTorch,
            () if !has_source && is_installed(Path::new(&place.library)) => Self::Installed,
            () if symbol.contains("__pyx_") => Self::Cython,
            () if is_fortran => Self::Fortran,
            () => Self::C,
        }
    }
}
