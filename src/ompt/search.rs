//! Finding a tool: in the process, then in OMP_TOOL_LIBRARIES, and under ThreadSanitizer then Archer.

use super::Tool;
use crate::settings::Tools;
use crate::sys::{environment, errno::Errno, file, library::Library, modules, process::Stream, sanitizer};
use alloc::{ffi::CString, format, string::String, vec::Vec};
use core::ffi::{CStr, c_char};
use core::fmt;
use core::ptr::NonNull;

/// OpenMP 5.2.
const OPENMP_VERSION: u32 = 202_111;
const START: &CStr = c"ompt_start_tool";

/// A cheap guess, for before the settings are read.
pub fn is_likely() -> bool {
    sanitizer::has_linked_tool() || sanitizer::detects_races() || environment::get(c"OMP_TOOL_LIBRARIES").is_some()
}

pub(super) fn find(settings: &Tools) -> Option<NonNull<Tool>> {
    let mut search = Search { log: settings.log.as_deref() };
    if settings.disabled {
        search.log(format_args!("OMP_TOOL is disabled, so no tool was loaded"));
        return None;
    }
    let listed = settings.libraries.as_deref().map_or(&[][..], CStr::to_bytes);
    let tool = search.in_process().or_else(|| search.in_libraries(listed)).or_else(|| search.for_archer());
    if tool.is_none() {
        search.log(format_args!("no tool was loaded"));
    }
    tool
}

struct Search<'a> {
    /// OMP_TOOL_VERBOSE_INIT.
    log: Option<&'a CStr>,
}

impl Search<'_> {
    fn log(&mut self, text: fmt::Arguments) {
        let Some(destination) = self.log else { return };
        let line = format!("monomp: {text}\n");
        match destination.to_bytes() {
            b"stdout" => Stream::Output.print(line.as_bytes()),
            b"stderr" => Stream::Error.print(line.as_bytes()),
            _ if file::append(destination, line.as_bytes()) => {}
            _ => {
                warn!("OMP_TOOL_VERBOSE_INIT={destination:?} cannot be written: {}; using no log", Errno::last());
                self.log = None;
            }
        }
    }

    fn start(&mut self, function: usize, place: &CStr) -> Option<NonNull<Tool>> {
        type Start = unsafe extern "C" fn(u32, *const c_char) -> Option<NonNull<Tool>>;
        let version = concat!("monomp ", env!("CARGO_PKG_VERSION"), "\0");
        // SAFETY: the specification gives `ompt_start_tool` this type.
        let tool = unsafe { core::mem::transmute::<usize, Start>(function)(OPENMP_VERSION, version.as_ptr().cast()) };
        let place = if place.is_empty() { "the program".into() } else { format!("{place:?}") };
        self.log(format_args!("the tool in {place} {}", if tool.is_some() { "has started" } else { "declined" }));
        tool
    }

    /// A peer that is loaded too has a function of that name, which would only call the next tool's a second time.
    fn in_process(&mut self) -> Option<NonNull<Tool>> {
        let mut found: Vec<(usize, CString)> = Vec::new();
        modules::find(|module| {
            let function = module.address_of(START.to_bytes());
            let function = function.filter(|_| module.address_of(b"__kmpc_fork_call").is_none());
            found.extend(function.map(|function| (function, module.path().into())));
            None::<()>
        });
        if found.is_empty() {
            self.log(format_args!("nothing in the process defines ompt_start_tool"));
        }
        found.into_iter().find_map(|(function, path)| self.start(function, &path))
    }

    /// An error is the reason why the library is no tool. `None` means that it declined.
    fn in_library(&mut self, path: &CStr) -> Result<Option<NonNull<Tool>>, String> {
        let function = Library::open(path).and_then(|library| {
            library.symbol(START).ok_or_else(|| format!("{}: it has no ompt_start_tool", path.to_string_lossy()))
        });
        let function = function.inspect_err(|cause| self.log(format_args!("passed over {}", cause.escape_debug())))?;
        Ok(self.start(function, path))
    }

    /// A list may name alternatives, so a name that fails is worth a warning only if no tool starts.
    fn in_libraries(&mut self, list: &[u8]) -> Option<NonNull<Tool>> {
        let mut causes = Vec::new();
        let names = list.split(|&byte| byte == sanitizer::LIST_SEPARATOR).map(<[u8]>::trim_ascii);
        let tool = names.filter(|name| !name.is_empty()).find_map(|name| {
            self.in_library(&CString::new(name).ok()?).map_err(|cause| causes.push(cause)).ok().flatten()
        });
        for cause in causes.iter().filter(|_| tool.is_none()) {
            warn!("OMP_TOOL_LIBRARIES names {}; going on without it", cause.escape_debug());
        }
        tool
    }

    fn for_archer(&mut self) -> Option<NonNull<Tool>> {
        if !sanitizer::detects_races() {
            return None;
        }
        let answer = sanitizer::archer_paths().into_iter().find_map(|path| self.in_library(&path).ok());
        if answer.is_none() {
            warn!(
                "ThreadSanitizer will report false races, because LLVM's libarcher.so was not found; install it, or name \
                 it in OMP_TOOL_LIBRARIES"
            );
        }
        answer?
    }
}
