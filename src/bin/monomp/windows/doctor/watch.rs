//! Runs a command and learns what it and its children load, as their debugger.

use super::process::add_module;
use super::survey::{Source, Survey};
use crate::binary::loader::Closure;
use crate::binary::program::Program;
use crate::system::{self, from_wide};
use crate::terminal::shown;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use windows_sys::Win32::Foundation::{
    DBG_CONTINUE, DBG_EXCEPTION_NOT_HANDLED, HANDLE, STATUS_BREAKPOINT, STATUS_WX86_BREAKPOINT,
};
use windows_sys::Win32::Storage::FileSystem::GetFinalPathNameByHandleW;
use windows_sys::Win32::System::Diagnostics::Debug::{
    CREATE_PROCESS_DEBUG_EVENT, ContinueDebugEvent, DEBUG_EVENT, DebugActiveProcessStop, EXCEPTION_DEBUG_EVENT,
    EXIT_PROCESS_DEBUG_EVENT, LOAD_DLL_DEBUG_EVENT, WaitForDebugEvent,
};
use windows_sys::Win32::System::Threading::{DEBUG_PROCESS, INFINITE};

pub fn run(argv: &[OsString], keep_stdout_clear: bool, survey: &mut Survey) -> Result<ExitStatus> {
    let mut command = Command::new(Program::find(&argv[0]).map_or(argv[0].clone(), |program| program.binary.into()));
    // A debugger's child would otherwise get a heap that checks everything, and is many times slower.
    command.args(&argv[1..]).env("_NO_DEBUG_HEAP", "1").creation_flags(DEBUG_PROCESS);
    if keep_stdout_clear {
        command.stdout(io::stderr());
    }
    // Ctrl-C ends the command, and the report follows.
    system::outlive_interrupts();
    let mut child = command.spawn().with_context(|| format!("cannot run {}", shown(&argv[0])))?;

    let (mut closures, mut running) = (Vec::<Closure>::new(), HashMap::new());
    loop {
        let mut event = DEBUG_EVENT::default();
        // SAFETY: the call only writes the event.
        let has_event = unsafe { WaitForDebugEvent(&mut event, INFINITE) } != 0;
        ensure!(has_event, "cannot watch the command: {}", io::Error::last_os_error());
        let (process, kind) = (event.dwProcessId, event.dwDebugEventCode);
        if kind == CREATE_PROCESS_DEBUG_EVENT {
            running.insert(process, closures.len());
            closures.push(Closure::default());
        }
        // Each file is read now, because some programs unpack their libraries and then delete them.
        if let (Some(path), Some(&number)) = (loaded_file(&event), running.get(&process)) {
            add_module(&mut closures[number], path, survey);
        }
        resume(&event);
        if kind == EXIT_PROCESS_DEBUG_EVENT && running.remove(&process).is_some() && process == child.id() {
            break;
        }
    }
    for process in running.into_keys() {
        // SAFETY: the call takes only a number. A process that is still being debugged would end with this one.
        unsafe { DebugActiveProcessStop(process) };
    }
    for mut closure in closures {
        closure.connect();
        survey.add_closure(&closure, Source::Process);
    }
    Ok(child.wait()?)
}

/// The program or the DLL that the event reports.
fn loaded_file(event: &DEBUG_EVENT) -> Option<PathBuf> {
    // SAFETY: the code says which member the event holds. Its handle is null, or the debugger's to close.
    let file = unsafe {
        let handle: HANDLE = match event.dwDebugEventCode {
            CREATE_PROCESS_DEBUG_EVENT => event.u.CreateProcessInfo.hFile,
            LOAD_DLL_DEBUG_EVENT => event.u.LoadDll.hFile,
            _ => return None,
        };
        OwnedHandle::try_from(HandleOrNull::from_raw_handle(handle)).ok()?
    };
    // SAFETY: the handle is open, and the buffer comes with its size.
    from_wide(|buffer, room| unsafe { GetFinalPathNameByHandleW(file.as_raw_handle(), buffer, room, 0) })
        .map(From::from)
}

/// Exceptions are left to the program, but for the breakpoints with which the loader greets a debugger.
fn resume(event: &DEBUG_EVENT) {
    // SAFETY: the code says which member the event holds, and the thread is the one that the event stopped.
    unsafe {
        let is_programs = event.dwDebugEventCode == EXCEPTION_DEBUG_EVENT
            && !matches!(event.u.Exception.ExceptionRecord.ExceptionCode, STATUS_BREAKPOINT | STATUS_WX86_BREAKPOINT);
        let answer = if is_programs { DBG_EXCEPTION_NOT_HANDLED } else { DBG_CONTINUE };
        ContinueDebugEvent(event.dwProcessId, event.dwThreadId, answer);
    }
}
