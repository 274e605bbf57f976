//! The vendors' libraries that drive devices. GCC and LLVM build none for Windows, so none is ever found.

use alloc::{ffi::CString, string::String};
use core::ffi::CStr;

#[derive(Clone, Copy)]
pub struct Loaded(core::convert::Infallible);

impl Loaded {
    pub fn routine(self, _name: &str) -> Option<usize> {
        match self.0 {}
    }

    pub fn path(self) -> String {
        match self.0 {}
    }
}

pub struct Search(core::convert::Infallible);

impl Search {
    pub fn for_user_of(_address: Option<usize>) -> Option<Self> {
        None
    }

    pub fn plugin(&self, _name: &str) -> Option<CString> {
        match self.0 {}
    }

    pub fn load_libgomp(&self) -> Result<Loaded, String> {
        match self.0 {}
    }
}

pub fn open(_path: &CStr) -> Result<Loaded, String> {
    Err("monomp does not support device offload on Windows".into())
}

pub fn libomptarget(_user: usize) -> Option<Loaded> {
    None
}

pub fn lacks_plugins(libomptarget: Loaded) -> bool {
    match libomptarget.0 {}
}

pub fn has_gnu_device_regions() -> bool {
    false
}
