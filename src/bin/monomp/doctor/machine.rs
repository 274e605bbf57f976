//! The CPUs and settings in force, as the library itself reads them.

use super::process::Process;
use crate::runtime::Unpacked;
use crate::terminal::shown;
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::ffi::{CStr, CString, c_char, c_void};
use std::os::unix::ffi::OsStringExt;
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

/// For `process`, or else for this one.
pub fn describe(process: Option<&Process>) -> Result<Machine> {
    let environment = process.map(|process| process.read("environ")).transpose()?.map(|mut block| {
        block.push(0);
        block
    });
    let entries = environment.iter().flat_map(|block| block.split_inclusive(|&byte| byte == 0));
    let entries: Vec<_> = entries.map(|entry| entry.as_ptr().cast()).chain([null()]).collect();
    let list = if environment.is_some() { entries.as_ptr() } else { null() };
    process.inspect(|process| take_cpus_of(process));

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

/// The library counts the CPUs of its caller.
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
    let path = CString::new(Unpacked::get()?.library().into_os_string().into_vec())?;
    // SAFETY: the file is the embedded library, whose `monomp_describe` has this type and is never unloaded.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        let function = if library.is_null() { library } else { libc::dlsym(library, c"monomp_describe".as_ptr()) };
        if function.is_null() {
            let cause = libc::dlerror().as_ref().map(|message| CStr::from_ptr(message).to_string_lossy());
            bail!("cannot load the library: {}", shown(&*cause.unwrap_or_default()));
        }
        Ok(std::mem::transmute::<*mut c_void, Describe>(function))
    }
}
