//! Linux, with glibc or musl.

mod c_library;
pub mod cgroup;
pub mod clock;
pub mod cpus;
mod elf;
pub mod environment;
pub mod errno;
#[macro_use]
pub mod exports;
pub mod file;
pub mod fingerprint;
pub mod futex;
pub mod heap;
mod kernel;
pub mod library;
pub mod mapped_file;
pub mod modules;
pub mod origin;
pub mod pages;
pub mod private_directory;
pub mod process;
pub mod sandbox;
pub mod sanitizer;
pub mod signals;
pub mod stack;
pub mod sysfs;
pub mod thread;
pub mod tls;
pub mod usage;
pub mod vendor;
mod weak;
