//! What a running process has loaded, from a snapshot of its modules. The process is not stopped.

use super::survey::{Source, Survey};
use crate::binary::loader::Closure;
use crate::binary::scan::Skipped;
use crate::system::{self, from_wide, open_process};
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;
use windows_sys::Win32::System::ProcessStatus::{K32EnumProcessModulesEx, K32GetModuleFileNameExW, LIST_MODULES_ALL};
use windows_sys::Win32::System::Threading::{PROCESS_QUERY_INFORMATION, PROCESS_VM_READ};

const MOST_MODULES: usize = 1 << 16;

pub struct Process {
    id: u32,
    handle: OwnedHandle,
}

impl Process {
    pub fn open(id: u32) -> Result<Self> {
        match open_process(id, PROCESS_QUERY_INFORMATION | PROCESS_VM_READ) {
            Err(error) if error.kind() == ErrorKind::InvalidInput => bail!("there is no process {id}"),
            handle => Ok(Self { id, handle: handle.with_context(|| format!("cannot open process {id}"))? }),
        }
    }

    pub fn arguments(&self) -> Vec<OsString> {
        system::arguments_of(self.id)
    }

    /// Windows documents no way to read another process's environment.
    pub fn take_on(&self) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    pub fn caveat(&self) -> Option<String> {
        Some(format!("these CPUs and settings are doctor's own: Windows does not show those of process {}", self.id))
    }

    pub fn add_to(&self, survey: &mut Survey) -> Result<()> {
        let (process, mut modules, mut size) =
            (self.handle.as_raw_handle(), vec![std::ptr::null_mut(); MOST_MODULES], 0);
        let room = size_of_val(modules.as_slice()) as u32;
        // SAFETY: the handle is open, and the buffer comes with its size.
        let is_listed =
            unsafe { K32EnumProcessModulesEx(process, modules.as_mut_ptr(), room, &mut size, LIST_MODULES_ALL) };
        ensure!(is_listed != 0, "cannot list the DLLs of process {}: {}", self.id, io::Error::last_os_error());
        modules.truncate(size as usize / size_of::<usize>());

        let mut closure = Closure::default();
        for module in modules {
            // SAFETY: as above. The module's handle is only a number to this process.
            let path = from_wide(|buffer, room| unsafe { K32GetModuleFileNameExW(process, module, buffer, room) });
            path.into_iter().for_each(|path| add_module(&mut closure, path.into(), survey));
        }
        closure.connect();
        survey.add_closure(&closure, Source::Process);
        Ok(())
    }
}

pub fn add_module(closure: &mut Closure, path: PathBuf, survey: &mut Survey) {
    let path = system::plain(&path);
    match survey.loader.inspect(&path) {
        Ok(Some(object)) => _ = closure.add(path.clone(), object, None, path.as_os_str()),
        Ok(None) => {}
        Err(reason) => survey.skipped.push(Skipped { path, reason }),
    }
}
