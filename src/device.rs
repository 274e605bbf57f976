//! Devices. The host is the only one, so it is number 0, and device code runs on it or ends the program.

use crate::icv::{INVALID_DEVICE, Icvs};
use crate::settings::TargetOffload;
use crate::team::{LeaguePosition, Teams, Thread};
use crate::{config, region, sys::modules};

/// The count of other devices, and so the host's own number.
pub const HOST: i32 = 0;
pub const INITIAL_DEVICE: i32 = -1;

pub fn is_host(device: i32) -> bool {
    matches!(device, HOST | INITIAL_DEVICE)
}

fn is_mandatory() -> bool {
    config::get().settings.target_offload == TargetOffload::Mandatory
}

/// `is_host`, for a routine that must end the program when offloading is mandatory and the device is missing.
pub fn is_available(device: i32) -> bool {
    if !is_host(device) && is_mandatory() {
        fatal!("OMP_TARGET_OFFLOAD is mandatory, but there is no device {device}: monomp runs only on the host");
    }
    is_host(device)
}

/// Ends the program if a construct for this device may not fall back to the host.
pub fn check_fallback(device: i32) {
    if !is_host(device) && is_mandatory() {
        refuse_offload();
    } else if device == INVALID_DEVICE {
        fatal!("a target construct names omp_invalid_device");
    }
}

fn refuse_offload() -> ! {
    fatal!("OMP_TARGET_OFFLOAD is mandatory, but monomp does not support device offload")
}

pub fn note_device_code() {
    warn_once!("this program carries code for an offload device, but its target regions will run on the host");
}

/// The setting, except that libomptarget is told "disabled". Given any other answer it would run regions on devices
/// that `omp_get_num_devices` denies, with memory that `omp_target_alloc` took from the host.
pub fn offload_policy() -> TargetOffload {
    let is_offloader =
        |path: &[u8]| path.rsplit(|&byte| byte == b'/').next()?.starts_with(b"libomptarget").then_some(());
    match config::get().settings.target_offload {
        policy if modules::find(|module| is_offloader(module.path().to_bytes())).is_none() => return policy,
        TargetOffload::Disabled => {}
        TargetOffload::Default => note_device_code(),
        TargetOffload::Mandatory => refuse_offload(),
    }
    TargetOffload::Disabled
}

/// Runs the body of a `target` construct, with the ICVs that a device would start from.
pub fn run_target(thread: &'static Thread, thread_limit: u32, body: impl FnOnce()) {
    let mut icvs = Icvs::initial(&config::get().settings);
    Teams { count: 0, thread_limit }.limit(&mut icvs);
    region::run_as_initial_thread(thread, icvs, LeaguePosition::ALONE, body);
}
