//! Starts a program on monomp, as far as Windows allows: it has no way to put one DLL in the place of another.
//!
//! The forwarders' folder goes into the search for DLLs, after the program's own folder and before System32. Python
//! searches in its own way, so it is given a module to import at start, which loads them.

use crate::binary::image::{Linkage, Vendor};
use crate::binary::loader::Loader;
use crate::binary::program::Program;
use crate::runtime::Unpacked;
use crate::runtime::soname::PEER_NAMES;
use crate::system::to_wide;
use crate::terminal::{quoted, shown, warn};
use anyhow::{Context, Result, ensure};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;

/// A command that runs `argv` on monomp. If monomp cannot take effect on that program, this says so.
pub fn command(argv: &[impl AsRef<OsStr>]) -> Result<Command> {
    let (name, arguments) = argv.split_first().context("no command was given")?;
    let program = Program::find(name.as_ref()).map(|program| program.binary);
    let mut command = Command::new(program.as_ref().map_or(name.as_ref(), |binary| binary.as_os_str()));
    command.args(arguments);
    for obstacle in program.iter().flat_map(|binary| obstacles(binary)) {
        warn(&format!("warning: {obstacle}"));
    }

    let unpacked = Unpacked::get()?;
    // SAFETY: the path is terminated. Children inherit the setting.
    let is_set = unsafe { SetDllDirectoryW(to_wide(unpacked.libdir()).as_ptr()) } != 0;
    ensure!(is_set, "cannot add to the search for DLLs: {}", io::Error::last_os_error());
    // PATH still reaches the children of a program that has reset that setting.
    for (variable, first) in [("PATH", unpacked.libdir()), ("PYTHONPATH", unpacked.python_directory()?)] {
        command.env(variable, prepended(variable, first)?);
    }
    Ok(command)
}

fn prepended(variable: &str, first: PathBuf) -> Result<OsString> {
    let list = env::var_os(variable).filter(|list| !list.is_empty());
    let rest: Vec<_> = list.iter().flat_map(env::split_paths).filter(|entry| *entry != first).collect();
    env::join_paths([first].into_iter().chain(rest)).with_context(|| format!("cannot add to {variable}"))
}

/// The runtimes that the program will load all the same, each with what to do about it.
fn obstacles(program: &Path) -> Vec<String> {
    let Ok(closure) = Loader::new().closure(program) else { return Vec::new() };
    let (folder, name) = (program.parent().unwrap_or(program), shown(program));
    if !closure.files[0].object.platform.is_native() {
        return vec![format!(
            "{name} is not built for {}, so monomp can take effect only in its children",
            env::consts::ARCH
        )];
    }
    let mut obstacles = Vec::new();
    for file in &closure.files {
        let Some(runtime) = file.object.runtime.filter(|runtime| runtime.vendor != Vendor::Monomp) else { continue };
        let has_forwarder = PEER_NAMES.iter().any(|peer| file.answers_to(peer.as_ref()));
        let (path, home) = (shown(&file.path), file.path.parent().unwrap_or(folder));
        if runtime.linkage != Linkage::Shared {
            obstacles.push(format!("{path} has {} statically linked in, which monomp cannot replace", runtime.vendor));
        } else if home == folder || !has_forwarder {
            let cause =
                if has_forwarder { "Windows searches a program's own folder first" } else { "it has an unusual name" };
            obstacles.push(format!("{name} will load {path}, because {cause}: use `monomp adopt {}`", quoted(folder)));
        }
    }
    obstacles
}
