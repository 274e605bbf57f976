//! Which of the launcher's variables a program can bear.

use crate::elf::Object;
use crate::environment::{Change, Environment, List};
use crate::file::ElfFile;
use crate::text::{self, Text};
use crate::{names, sys};
use core::ffi::CStr;

const IS_FOR_MUSL: bool = cfg!(target_env = "musl");

/// Where a program's file is.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// A path, from a directory's descriptor.
    In(usize, &'a CStr),
    /// A name to look for in the directories of this PATH.
    Searched(&'a CStr, &'a [u8]),
    Descriptor(usize),
    /// The shell. It is glibc's if the caller is, but musl is also used on systems that are built on glibc.
    Shell,
}

/// What must change in `environment` before the program is started with it.
///
/// # Safety
/// `arguments` is null, or a list of C strings that ends with a null pointer.
pub unsafe fn change_for(target: Target, arguments: List, environment: Environment) -> Option<Change> {
    let mut path = Text::new();
    let preload = path.set(&[environment.root()?, names::PRELOAD_FILE.as_bytes()])?;
    // SAFETY: by the contract above.
    let mut words = unsafe { text::entries(arguments) }.map(CStr::to_bytes);
    let is_listing = words.next().zip(words.next()).is_some_and(|(name, first)| names::lists_libraries(name, first));
    // The loader complains of each file that it cannot open: after a change of user or of root, or once the cache is
    // gone.
    if is_listing || environment.asks_for_listing() || !sys::permits(preload, sys::MAY_READ) {
        return Some(Change::Leave);
    }
    let program = open_binary(target, &mut path)?;
    match program.interpreter() {
        _ if !program.is_native() => Some(Change::Leave),
        Some(loader) if names::split_path(loader).1.starts_with(b"ld-musl") != IS_FOR_MUSL => {
            Some(if IS_FOR_MUSL { Change::Leave } else { Change::PreloadNothing })
        }
        // Valgrind's tools are static. Under any audit library they report invalid frees in glibc's own clean-up.
        None if environment.values_of(b"VALGRIND_LAUNCHER=").next().is_some() => {
            environment.is_audited().then_some(Change::DoWithoutAudit)
        }
        // The audit library would see to this itself.
        _ if environment.is_audited() || environment.reassures_asan() => None,
        _ => program.needed().any(is_asan).then_some(Change::ReassureAsan),
    }
}

fn is_asan(name: impl Iterator<Item = u8> + Clone) -> bool {
    names::ASAN_LIBRARIES.iter().any(|start| name.clone().take(start.len()).eq(start.bytes()))
}

/// What the kernel will load: the program, or a script's interpreter.
fn open_binary(target: Target, path: &mut Text) -> Option<ElfFile> {
    let file = match target {
        Target::In(directory, name) => sys::File::open_in(directory, name, sys::READ)?,
        Target::Searched(name, _) if name.to_bytes().contains(&b'/') => sys::File::open(name, sys::READ)?,
        Target::Searched(name, directories) => directories.split(|&byte| byte == b':').find_map(|directory| {
            let candidate = path.set(&[if directory.is_empty() { b"." } else { directory }, b"/", name.to_bytes()])?;
            sys::permits(candidate, sys::MAY_EXECUTE).then(|| sys::File::open(candidate, sys::READ))
        })??,
        Target::Descriptor(descriptor) => sys::File::reopen(descriptor, path)?,
        Target::Shell => sys::File::open(IS_FOR_MUSL.then_some(c"/bin/sh")?, sys::READ)?,
    };
    ElfFile::of(&file).or_else(|| {
        let mut start = [0; 256];
        let length = file.read(&mut start)?;
        let line = start.get(..length)?.strip_prefix(b"#!")?.trim_ascii_start();
        ElfFile::open(path.set(&[line.split(u8::is_ascii_whitespace).next()?])?)
    })
}
