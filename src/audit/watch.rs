//! The LD_AUDIT library behind `monomp doctor -- COMMAND`: it logs each object that is loaded, and changes nothing.
//!
//! A record is five strings, each ending in a zero byte: the id of the process that started the program, the
//! working directory, the object's path, the name that was asked for, and the path of the object that asked. The
//! name is empty for the program itself, and so is the last string when the program asks.
#![no_std]
#![warn(clippy::undocumented_unsafe_blocks)]
#![cfg_attr(target_env = "musl", allow(dead_code, reason = "the loader calls nothing here"))]

#[cfg_attr(target_env = "musl", path = "preloaded.rs")]
mod auditor;
#[path = "../sys/linux/elf.rs"]
mod elf;
mod environment;
mod file;
#[path = "../sys/linux/kernel.rs"]
mod kernel;
mod lang;
#[allow(dead_code, reason = "the program uses the rest")]
mod names;
mod restart;
mod sys;
mod text;
#[cfg(target_env = "musl")]
#[path = "../sys/linux/weak.rs"]
mod weak;

use auditor::LA_SER_ORIG;
use core::ffi::{CStr, c_uint};
use elf::Module;
use environment::Environment;
use text::Text;

struct Auditor {
    log: Text,
    process: usize,
    directory: Text,
    program: Text,
    name: Text,
    requester: Text,
}

impl Auditor {
    const fn new() -> Self {
        let [log, directory, program, name, requester] = [const { Text::new() }; 5];
        Self { log, process: 0, directory, program, name, requester }
    }

    fn start(&mut self, environment: Environment) {
        let mut paths =
            environment.values_of(names::WATCH_LOG_VARIABLE.as_bytes()).filter_map(|rest| rest.strip_prefix(b"="));
        self.log.set(&[paths.next().unwrap_or_default()]);
        self.process = sys::process_id();
        self.program.fill(sys::program_path);
    }

    fn offered(&mut self, _version: c_uint) {}

    fn search(&mut self, name: &CStr, requester: &Module, stage: c_uint) -> Option<&CStr> {
        if stage == LA_SER_ORIG {
            self.name.set(&[name.to_bytes()]);
            self.requester.set(&[requester.path().to_bytes()]);
        }
        None
    }

    fn opened(&mut self, object: &Module, _is_running: bool) {
        self.record(object.path().to_bytes());
    }

    fn record(&mut self, path: &[u8]) {
        let (path, name) = match (path, self.name.bytes()) {
            (b"", _) => (self.program.bytes(), &b""[..]),
            (path, b"") => (path, path),
            named => named,
        };
        self.directory.fill(sys::working_directory);
        // Opened anew each time: the program may close any descriptor, and reuse its number.
        if let Some(log) = sys::File::open(self.log.as_c_str(), sys::APPEND) {
            log.write_record([
                &text::hexadecimal(self.process),
                self.directory.bytes(),
                path,
                name,
                self.requester.bytes(),
            ]);
        }
    }
}
