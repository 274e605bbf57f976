//! The process: its names, its streams, and its end.

use super::{crt, errno::Errno, file, loader, text};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::Console::{GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE};
use windows_sys::Win32::System::Environment::GetCommandLineW;
use windows_sys::Win32::System::SystemInformation::{ComputerNameDnsHostname, GetComputerNameExW};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetCurrentProcessId, TerminateProcess};

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtQueryInformationProcess(process: HANDLE, class: u32, answer: *mut c_void, size: u32, used: *mut u32) -> i32;
}

pub fn id() -> u32 {
    // SAFETY: the call has no preconditions.
    unsafe { GetCurrentProcessId() }
}

pub fn parent_id() -> u32 {
    // `PROCESS_BASIC_INFORMATION`, which is class 0, ends with it.
    let mut words = [0usize; 6];
    let size = size_of_val(&words) as u32;
    // SAFETY: the pointer and size come from one array.
    unsafe { NtQueryInformationProcess(GetCurrentProcess(), 0, words.as_mut_ptr().cast(), size, null_mut()) };
    words[5] as u32
}

/// All processes know each other by the same ids.
pub fn id_namespace() -> u64 {
    0
}

/// The command's arguments, each ended by a zero byte. Windows has only the line, which C runtimes split so.
pub fn arguments() -> String {
    // SAFETY: the line is terminated, and lasts as long as the process.
    let line = text::narrow(unsafe { text::terminated(GetCommandLineW()) });
    let (mut words, mut is_quoted, mut is_in_word, mut backslashes) = (String::new(), false, false, 0);
    for character in line.chars() {
        let is_gap = matches!(character, ' ' | '\t') && !is_quoted;
        match character {
            _ if is_gap => words.extend(is_in_word.then_some('\0')),
            '"' => {
                // Before a quote each two backslashes stand for one, and an odd one makes the quote plain.
                words.truncate(words.len() - usize::div_ceil(backslashes, 2));
                if backslashes % 2 == 1 { words.push('"') } else { is_quoted = !is_quoted }
            }
            _ => words.push(character),
        }
        (is_in_word, backslashes) = (!is_gap, if character == '\\' { backslashes + 1 } else { 0 });
    }
    words.extend(is_in_word.then_some('\0'));
    words
}

pub fn host_name() -> Vec<u8> {
    let (mut name, mut room) = ([0u16; 256], 256);
    // SAFETY: the array has the length given.
    unsafe { GetComputerNameExW(ComputerNameDnsHostname, name.as_mut_ptr(), &mut room) };
    text::narrow(&name).into_bytes()
}

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    /// Writes without stdio, whose lock another thread may hold. If it says false, the last error says why.
    pub fn write(self, bytes: &[u8]) -> bool {
        let which = if matches!(self, Self::Error) { STD_ERROR_HANDLE } else { STD_OUTPUT_HANDLE };
        // SAFETY: the call has no preconditions.
        file::write_all(unsafe { GetStdHandle(which) }, bytes)
    }

    /// Writes after what stdio holds, so that the text keeps its turn in the program's output.
    pub fn print(self, bytes: &[u8]) {
        Errno::preserved(|| {
            flush_streams();
            self.write(bytes);
        });
    }
}

pub use crt::flush_streams;

/// # Safety
/// None: Windows has no fork.
pub unsafe fn at_fork(_: [unsafe extern "C" fn(); 3]) {}

struct Handler {
    function: extern "C" fn(),
    older: *mut Handler,
}

static HANDLERS: AtomicPtr<Handler> = AtomicPtr::new(null_mut());

/// The handler runs in the program's `exit`, while the other threads still do. It does not run if the program calls
/// `ExitProcess`, or has a C runtime linked in: by the time that a DLL hears of that, it could only hang.
pub fn at_exit(function: extern "C" fn()) {
    extern "C" fn run_newest() {
        // SAFETY: handlers are never freed.
        let older = |newest: *mut Handler| unsafe { newest.as_ref() }.map(|newest| newest.older);
        if let Ok(newest) = HANDLERS.fetch_update(SeqCst, SeqCst, older)
            && !loader::is_shutting_down()
        {
            // SAFETY: as above.
            unsafe { ((*newest).function)() };
        }
    }
    let handler = Box::leak(Box::new(Handler { function, older: null_mut() }));
    let _ = HANDLERS.fetch_update(SeqCst, SeqCst, |older| {
        handler.older = older;
        Some(&raw mut *handler)
    });
    Errno::preserved(|| crt::at_exit(run_newest));
}

pub fn exit(status: i32) -> ! {
    // SAFETY: `exit` has no preconditions.
    unsafe { libc::exit(status) }
}

pub fn exit_without_destructors(status: i32) -> ! {
    loop {
        // SAFETY: the call has no preconditions. Unlike `ExitProcess`, it runs no DLL's code.
        unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
    }
}

#[cfg(not(any(test, panic = "unwind", feature = "cli")))]
pub fn abort() -> ! {
    // The precompiled `core` and `alloc` name this symbol. It answers ExceptionContinueSearch.
    mod no_unwinding {
        core::arch::global_asm!(".globl rust_eh_personality", "rust_eh_personality: mov eax, 1; ret");
    }
    // SAFETY: `abort` has no preconditions.
    unsafe { libc::abort() }
}

/// Windows limits the memory that a process commits, but not its address space.
pub fn has_address_limit() -> bool {
    false
}
