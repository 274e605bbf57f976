//! The CPUs and settings in force, as the library itself reads them.

use super::process::Process;
use crate::runtime::Unpacked;
use crate::terminal::shown;
use anyhow::{Context, Result, anyhow};
use libloading::os::unix::{Library, RTLD_NOW};
use serde::{Deserialize, Serialize};
use std::ffi::c_char;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

type Describe = unsafe extern "C" fn(*const *const c_char, *mut u8, usize) -> usize;

/// Room for 65,536 CPUs.
const MASK_WORDS: usize = 1024;

#[derive(Deserialize, Serialize)]
pub struct Machine {
    pub cpus: usize,
    pub quota: Option<f64>,
    pub default_threads: usize,
    pub settings: Vec<Setting>,
    pub problems: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub effect: String,
}

/// The CPUs and settings of `process`, or else those of this process.
pub fn describe(process: Option<&Process>) -> Result<Machine> {
    let environment = process.map(|process| process.read("environ")).transpose()?.map(|mut block| {
        block.push(0);
        block
    });
    let entries = environment.iter().flat_map(|block| block.split_inclusive(|&byte| byte == 0));
    let entries: Vec<_> = entries.map(|entry| entry.as_ptr().cast()).chain([null()]).collect();
    let list = if environment.is_some() { entries.as_ptr() } else { null() };
    if let Some(process) = process {
        take_cpus_of(process);
    }

    let describe = load()?;
    // SAFETY: the list is null or holds C strings and ends with a null pointer, and each buffer comes with its size.
    let json = unsafe {
        let mut buffer = vec![0; describe(list, null_mut(), 0) + 1];
        let length = describe(list, buffer.as_mut_ptr(), buffer.len());
        buffer.truncate(length);
        buffer
    };
    let mut machine: Machine = serde_json::from_slice(&json).context("the library's description is not valid")?;
    if let Some(process) = process
        && process.read("cgroup").ok() != std::fs::read("/proc/self/cgroup").ok()
    {
        machine.problems.push(format!("process {} is in another cgroup, so its quota may not be this one", process.id));
    }
    Ok(machine)
}

/// Gives this thread the CPU mask of `process`, because the library counts the CPUs of its caller.
fn take_cpus_of(process: &Process) {
    let mut mask = [0_u64; MASK_WORDS];
    // SAFETY: the mask comes with its size.
    unsafe {
        if libc::sched_getaffinity(process.id.cast_signed(), size_of_val(&mask), mask.as_mut_ptr().cast()) == 0 {
            libc::sched_setaffinity(0, size_of_val(&mask), mask.as_ptr().cast());
        }
    }
}

fn load() -> Result<Describe> {
    let path = Unpacked::get()?.library();
    let find = || {
        // SAFETY: the file is the embedded library, whose constructor has no preconditions.
        let library = ManuallyDrop::new(unsafe { Library::open(Some(&path), RTLD_NOW) }?);
        // SAFETY: `monomp_describe` has this type. The library is never closed, so the pointer stays valid.
        unsafe { library.get::<Describe>(b"monomp_describe") }.map(|function| *function)
    };
    find().map_err(|cause| anyhow!("cannot load the library: {}", shown(cause.to_string())))
}
