//! Windows 10 and later, on x86-64. Names and paths are UTF-8 here, and UTF-16 only in calls to the system.

pub mod call;
pub mod clock;
pub mod cpus;
mod crt;
pub mod environment;
pub mod errno;
#[macro_use]
pub mod exports;
pub mod file;
pub mod fingerprint;
pub mod futex;
mod groups;
mod handle;
pub mod heap;
pub mod job;
pub mod library;
pub(super) mod loader;
pub mod mapped_file;
pub mod modules;
pub mod origin;
pub mod pages;
mod pe;
pub mod private_directory;
pub mod process;
pub mod stack;
pub mod stub;
mod text;
pub mod thread;
pub mod tls;
pub mod topology;
pub mod usage;
pub mod vendor;

pub use {job as cgroup, topology as sysfs};

/// Windows has no filter that ends a process for a system call.
pub mod sandbox {
    pub use has_appeared as is_present;

    pub fn note_load() {}

    pub fn has_appeared() -> bool {
        false
    }
}

/// ThreadSanitizer does not exist for Windows, and a tool is found only by its export.
pub mod sanitizer {
    use alloc::{ffi::CString, vec::Vec};

    pub use acquire as release;

    /// What stands between the names in a list of tools.
    pub const LIST_SEPARATOR: u8 = b';';

    pub fn has_linked_tool() -> bool {
        super::modules::symbol("ompt_start_tool").is_some()
    }

    pub fn detects_races() -> bool {
        false
    }

    pub fn acquire(_address: usize) {}

    pub fn archer_paths() -> Vec<CString> {
        Vec::new()
    }
}

/// Windows has no signal masks: every thread has the same one.
pub mod signals {
    pub use current as block_shared;

    pub type Mask = core::num::NonZeroU64;

    pub fn current() -> Mask {
        Mask::MAX
    }

    pub fn set(_: Mask) {}
}
