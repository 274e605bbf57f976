//! What the reader of each format gives, for the rest to judge.

use super::platform::Platform;
use std::ffi::OsString;
use std::path::PathBuf;

pub struct Symbol<'a> {
    /// As C spells it.
    pub name: &'a [u8],
    pub is_defined: bool,
    pub is_weak: bool,
    /// For an import: the library that should have it, and the version that it asks for.
    pub library: Option<&'a [u8]>,
    pub version: Option<&'a [u8]>,
}

/// What a file tells its loader.
#[derive(Debug, Default)]
pub struct Linking {
    pub is_executable: bool,
    /// The loader that an ELF file asks for. A static executable has none.
    pub interpreter: Option<PathBuf>,
    /// DT_SONAME, or a dylib's install name. A DLL goes by its file's name alone.
    pub soname: Option<OsString>,
    /// A DLL's name is in lower case.
    pub needed: Vec<OsString>,
    /// Those of `needed` that the file loads without: delay imports and weak dylibs.
    pub optional: Vec<OsString>,
    /// DT_RPATH unless DT_RUNPATH overrides it, or the LC_RPATH entries with colons between.
    pub rpath: Option<OsString>,
    pub runpath: Option<OsString>,
    /// `-z nodefaultlib`: the system's directories are not searched for the file's dependencies.
    pub skips_system_directories: bool,
    /// The runtime that gets the calls, if the file has a runtime's exports and no code for them.
    pub forwards_to: Option<OsString>,
}

pub struct Contents<'a> {
    pub platform: Platform,
    pub linking: Linking,
    pub symbols: Vec<Symbol<'a>>,
    /// Where the file keeps its string constants.
    pub constants: Vec<&'a [u8]>,
}

impl Contents<'_> {
    pub fn exports(&self, name: &str) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_defined && symbol.name == name.as_bytes())
    }

    pub fn imports(&self, name: &str) -> bool {
        self.symbols.iter().any(|symbol| !symbol.is_defined && symbol.name == name.as_bytes())
    }

    pub fn imports_threads(&self) -> bool {
        ["pthread_create", "CreateThread", "_beginthreadex"].into_iter().any(|name| self.imports(name))
    }
}

/// The entry points that start a region, in each ABI.
pub const FORKS: [&str; 4] = ["GOMP_parallel", "GOMP_parallel_start", "__kmpc_fork_call", "_vcomp_fork"];
