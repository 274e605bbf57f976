//! What an executable or shared library needs and offers. Files are only read, never loaded.

mod contents;
mod elf;
mod identify;
mod imports;
mod macho;
mod pe;
mod platform;
mod pools;
mod vendor;

pub use elf::Foreign;
pub use identify::{Linkage, Runtime};
pub use imports::{Import, Offload};
pub use platform::{Format, Platform};
pub use pools::OtherPool;
pub use vendor::{Vendor, is_runtime_name, vendor_by_name, without_hash};

use crate::system::FileId;
use anyhow::Result;
use contents::Linking;
use memmap2::Mmap;
use std::fs::{self, File};
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

/// The file name of this system's monomp library.
pub const LIBRARY_NAME: &str = Format::NATIVE.library_name();

/// An executable or a shared library.
#[derive(Debug)]
pub struct Object {
    pub id: FileId,
    pub platform: Platform,
    linking: Linking,
    /// The OpenMP runtime that the file is, or holds.
    pub runtime: Option<Runtime>,
    pub imports: Vec<Import>,
    pub offload: Option<Offload>,
    pub other_pools: Vec<OtherPool>,
    /// There is no file: this stands for a runtime that another system is expected to have.
    pub is_assumed: bool,
}

impl Deref for Object {
    type Target = Linking;

    fn deref(&self) -> &Linking {
        &self.linking
    }
}

impl Object {
    /// `number` tells it from the other assumed runtimes.
    pub fn assumed(number: u64, format: Format, vendor: Vendor) -> Self {
        Self {
            id: FileId::imaginary(number),
            platform: Platform::any_machine(format),
            linking: Linking::default(),
            runtime: Some(Runtime { vendor, linkage: Linkage::Shared }),
            imports: Vec::new(),
            offload: None,
            other_pools: Vec::new(),
            is_assumed: true,
        }
    }

    /// Whether the file is a runtime and nothing else, so that another can take its place.
    pub fn is_shared_runtime(&self) -> bool {
        self.runtime.is_some_and(|runtime| runtime.linkage == Linkage::Shared)
    }

    /// Whether the file only leads the loader to a runtime, as link libraries and forwarding DLLs do.
    pub fn is_link_library(&self) -> bool {
        self.forwards_to.is_some()
    }
}

/// `None` for anything but a regular file that holds an executable or a library for this system. Errors do not name
/// the path.
pub fn inspect(path: &Path) -> Result<Option<Object>> {
    Ok(read(path, |format| format == Format::NATIVE)?.filter(|object| object.platform.is_native()))
}

/// The same, for any system.
pub fn inspect_any(path: &Path) -> Result<Option<Object>> {
    read(path, |_| true)
}

fn read(path: &Path, is_wanted: fn(Format) -> bool) -> Result<Option<Object>> {
    // Opening a pipe or a device could block, or do worse.
    let (metadata, mut start) = (fs::metadata(path)?, [0; 4]);
    if !metadata.is_file() || metadata.len() < start.len() as u64 {
        return Ok(None);
    }
    let mut file = File::open(path)?;
    let format = match file.read(&mut start)? {
        4 if start == object::elf::ELFMAG => Format::Elf,
        4 if start.starts_with(b"MZ") => Format::Pe,
        4 if macho::has_magic(start) => Format::MachO,
        _ => return Ok(None),
    };
    if !is_wanted(format) {
        return Ok(None);
    }
    // SAFETY: the mapping is only read, with every offset checked. A file that shrinks meanwhile ends this
    // process, as it would end any that had loaded it.
    let bytes = unsafe { Mmap::map(&file) }?;
    let contents = match format {
        Format::Elf => elf::read(&bytes),
        Format::Pe => pe::read(&bytes),
        Format::MachO => macho::read(&bytes),
    };
    let Some(contents) = contents? else { return Ok(None) };
    Ok(Some(Object {
        id: FileId::of(path)?,
        platform: contents.platform,
        runtime: identify::runtime(&contents, path.file_name().unwrap_or_default()),
        imports: imports::list(&contents.symbols),
        offload: imports::offload(&contents.symbols),
        other_pools: pools::list(&contents),
        linking: contents.linking,
        is_assumed: false,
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
