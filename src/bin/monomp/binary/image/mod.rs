//! What an executable or shared library needs and offers. Files are only read, never loaded.

mod elf;
mod identify;
mod imports;
mod pools;

pub use elf::Foreign;
pub use identify::{Linkage, Runtime, Vendor};
pub use imports::{Import, Offload};
pub use pools::OtherPool;

use crate::names::FILE_NAME;
use crate::system::FileId;
use anyhow::{Result, ensure};
use elf::Image;
use memmap2::Mmap;
use object::elf as abi;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// An executable or a shared library.
#[derive(Debug)]
pub struct Object {
    pub id: FileId,
    pub is_executable: bool,
    /// The loader that the file asks for. A static executable has none.
    pub interpreter: Option<PathBuf>,
    pub soname: Option<OsString>,
    pub needed: Vec<OsString>,
    /// DT_RPATH, unless DT_RUNPATH overrides it.
    pub rpath: Option<OsString>,
    pub runpath: Option<OsString>,
    /// `-z nodefaultlib`: the system's directories are not searched for the file's dependencies.
    pub skips_system_directories: bool,
    /// The OpenMP runtime that the file is, or holds.
    pub runtime: Option<Runtime>,
    pub imports: Vec<Import>,
    pub offload: Option<Offload>,
    pub other_pools: Vec<OtherPool>,
}

impl Object {
    /// Whether the file is a runtime and nothing else, so that another can take its place.
    pub fn is_shared_runtime(&self) -> bool {
        self.runtime.is_some_and(|runtime| runtime.linkage == Linkage::Shared)
    }

    /// Whether the file only leads the loader to monomp, as the files that linkers take for other runtimes do.
    pub fn is_link_library(&self) -> bool {
        self.runtime.is_some_and(|runtime| runtime.vendor == Vendor::Monomp) && self.needed == [FILE_NAME]
    }
}

/// `None` for anything but a regular file that holds an ELF executable or library. Errors do not name the path.
pub fn inspect(path: &Path) -> Result<Option<Object>> {
    let Some((id, bytes)) = map(path)? else { return Ok(None) };
    let Some(image) = Image::parse(&bytes)? else { return Ok(None) };
    let symbols = image.symbols()?;
    let text = |tag| image.strings(tag).map(|values| values.into_iter().next());
    let (soname, runpath) = (text(abi::DT_SONAME)?, text(abi::DT_RUNPATH)?);
    let imports = imports::list(&symbols);
    let is_executable = image.is_executable();
    Ok(Some(Object {
        id,
        is_executable,
        interpreter: image.interpreter(),
        needed: image.strings(abi::DT_NEEDED)?,
        rpath: text(abi::DT_RPATH)?.filter(|_| runpath.is_none()),
        runpath,
        skips_system_directories: image.has_flag(abi::DF_1_NODEFLIB),
        runtime: identify::runtime(&image, &symbols, soname.as_deref()),
        soname,
        offload: imports::offload(&symbols),
        imports,
        other_pools: pools::list(&symbols),
    }))
}

pub fn is_monomp(file: &Path) -> bool {
    let runtime = inspect(file).ok().flatten().and_then(|object| object.runtime);
    runtime.is_some_and(|runtime| runtime.vendor == Vendor::Monomp)
}

/// Whether two files have one name and the same bytes, as those that auditwheel puts into several wheels do.
pub fn are_duplicates(one: &Path, other: &Path) -> bool {
    one.file_name() == other.file_name()
        && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|others| others == bytes))
}

fn map(path: &Path) -> Result<Option<(FileId, Mmap)>> {
    // Opening a pipe or a device could block, or do worse.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() < abi::ELFMAG.len() as u64 {
        return Ok(None);
    }
    let file = File::open(path)?;
    let mut magic = [0; abi::ELFMAG.len()];
    if (&file).read(&mut magic)? < magic.len() || magic != abi::ELFMAG {
        return Ok(None);
    }
    ensure!(metadata.len() >= size_of::<abi::FileHeader32<object::Endianness>>() as u64, elf::TRUNCATED);
    // SAFETY: the mapping is only read, with every offset checked. A file that shrinks meanwhile ends this
    // process, as it would end any that had loaded it.
    Ok(Some((FileId::of(path)?, unsafe { Mmap::map(&file) }?)))
}
