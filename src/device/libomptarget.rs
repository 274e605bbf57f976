//! LLVM's and Intel's offload library. Programs call it themselves, so the runtime only has to agree with it.

use super::{Devices, Vendor};
use crate::settings::TargetOffload;
use crate::sync::AtomicRef;
use crate::sys::vendor;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Only Intel's library has this.
const INTELS_COUNT: &str = "__tgt_get_num_devices";

static FOUND: AtomicRef<Vendor> = AtomicRef::new();
/// Whether the process is known to have none.
static IS_ABSENT: AtomicBool = AtomicBool::new(false);

fn library() -> Option<Vendor> {
    if FOUND.get().is_none() && !IS_ABSENT.load(SeqCst) {
        match vendor::libomptarget(0) {
            Some(loaded) => _ = FOUND.get_or_make(|| Vendor(loaded)),
            None => IS_ABSENT.store(true, SeqCst),
        }
    }
    FOUND.get().copied()
}

/// It grows as libraries register their code.
fn count(vendor: Vendor) -> i32 {
    // SAFETY: neither takes an argument.
    let count = unsafe { vendor.try_call(INTELS_COUNT, &[]).or_else(|| vendor.try_call("omp_get_num_devices", &[])) };
    count.unwrap_or(0) as i32
}

pub fn devices() -> Option<Devices> {
    library().map(|vendor| Devices { vendor, count: count(vendor) }).filter(|devices| devices.count > 0)
}

/// Whether a target task's routine waits for the device. Intel's library has threads of its own for that.
pub fn blocks_in_target_tasks() -> bool {
    devices().is_some_and(|devices| devices.vendor.0.routine(INTELS_COUNT).is_none())
}

/// The library asks for this as it starts, when it cannot yet be asked for anything.
pub fn policy() -> TargetOffload {
    IS_ABSENT.store(false, SeqCst);
    super::policy()
}

/// Passes on a file's device code, and says so if no device will take it. The library itself would say nothing.
///
/// # Safety
/// `images` is what `__tgt_register_lib` takes.
pub unsafe fn register(images: usize) {
    let Some(vendor) = vendor::libomptarget(images).map(Vendor) else {
        fatal!("this program carries device code, but has not loaded libomptarget");
    };
    // SAFETY: the caller's promise.
    unsafe { vendor.must_call("__tgt_register_lib", &[images]) };
    if FOUND.get().is_none() {
        FOUND.get_or_make(|| vendor);
    }
    let outcome = match super::policy() {
        TargetOffload::Disabled => return,
        _ if count(vendor) > 0 => return,
        TargetOffload::Default => "this program's device code will run on the host",
        TargetOffload::Mandatory => "OMP_TARGET_OFFLOAD is mandatory, but there is no device",
    };
    let cause = match vendor::lacks_plugins(vendor.0) {
        true => "has loaded no plug-in; the directory of libomptarget.rtl.* must be in LD_LIBRARY_PATH",
        false => "finds no device that can run it",
    };
    warn_once!("{outcome}: {} {cause}", vendor.0.path());
}
