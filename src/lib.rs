//! One OpenMP runtime behind the GNU, LLVM/Intel and standard ABIs. See docs/architecture.md.
//!
//! The library does without `std`: it needs no library but libc, and holds no lock or thread-local
//! destructor that a `fork` could catch half-way.
#![no_std]
#![cfg_attr(test, allow(dead_code, reason = "a test build exports nothing, so no entry point is live"))]

extern crate alloc;
// Built beside the program, whose crates turn on `std` in ours. The copy that users get is built without `cli`.
#[cfg(any(test, panic = "unwind", feature = "cli"))]
#[cfg_attr(test, macro_use)]
extern crate std;

#[macro_use]
mod report;
#[macro_use]
mod sys;

mod abi;
mod affinity;
mod balance;
mod config;
mod construct;
mod device;
mod dialect;
mod events;
mod hash;
mod icv;
mod lang;
mod lock;
mod memory;
mod ompt;
mod places;
mod process;
mod profile;
mod python;
mod region;
mod schedule;
mod settings;
mod sync;
mod task;
mod team;
mod threadprivate;
mod workshare;
