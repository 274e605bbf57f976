//! The CPUs and settings in force, as the library itself reads them.

use super::process::Process;
use crate::runtime::Unpacked;
use crate::system;
use crate::terminal::shown;
use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use std::ffi::c_char;
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};

type Describe = unsafe extern "C" fn(*const *const c_char, *mut u8, usize) -> usize;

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
    let environment = process.map(Process::take_on).transpose()?.flatten().map(|mut block| {
        block.push(0);
        block
    });
    let entries = environment.iter().flat_map(|block| block.split_inclusive(|&byte| byte == 0));
    let entries: Vec<_> = entries.map(|entry| entry.as_ptr().cast()).chain([null()]).collect();
    let list = if environment.is_some() { entries.as_ptr() } else { null() };

    let describe = load()?;
    // SAFETY: the list is null or holds C strings and ends with a null pointer, and each buffer comes with its size.
    let json = unsafe {
        let mut buffer = vec![0; describe(list, null_mut(), 0) + 1];
        let length = describe(list, buffer.as_mut_ptr(), buffer.len());
        buffer.truncate(length);
        buffer
    };
    let mut machine: Machine = serde_json::from_slice(&json).context("the library's description is not valid")?;
    machine.problems.extend(process.and_then(Process::caveat));
    Ok(machine)
}

fn load() -> Result<Describe> {
    let path = Unpacked::get()?.library();
    let find = || {
        // SAFETY: the file is the embedded library, whose constructor has no preconditions.
        let library = ManuallyDrop::new(unsafe { system::load_library(&path, false) }?);
        // SAFETY: `monomp_describe` has this type. The library is never closed, so the pointer stays valid.
        unsafe { library.get::<Describe>(b"monomp_describe") }.map(|function| *function)
    };
    find().map_err(|cause| anyhow!("cannot load the library: {}", shown(cause.to_string())))
}
