//! Devices. A vendor's library drives them and numbers them from 0, and the host has the next number. With no such
//! library the host is the only device, and device code runs on it or ends the program.

pub mod allocators;
pub mod helpers;
pub mod libgomp;
pub mod libomptarget;
mod vendor;

pub use vendor::{Devices, Vendor};

use crate::icv::{INVALID_DEVICE, Icvs};
use crate::settings::TargetOffload;
use crate::team::{Teams, Thread};
use crate::{config, region};

pub const INITIAL_DEVICE: i32 = -1;

#[derive(Clone, Copy)]
pub enum Device {
    Host,
    Other(Vendor),
}

/// The devices that the standard routines know.
pub fn devices() -> Option<Devices> {
    let (llvm, gnu) = (libomptarget::devices(), libgomp::devices());
    if llvm.is_some() && gnu.is_some() {
        warn_once!("libomptarget and libgomp each number their own devices; the omp_* routines take libomptarget's");
    }
    llvm.or(gnu)
}

/// The count of other devices, and so the host's own number.
pub fn count() -> i32 {
    devices().map_or(0, |devices| devices.count)
}

fn find_among(devices: Option<Devices>, number: i32) -> Option<Device> {
    match devices {
        Some(Devices { vendor, count }) if (0..count).contains(&number) => Some(Device::Other(vendor)),
        _ if number == INITIAL_DEVICE || number == devices.map_or(0, |devices| devices.count) => Some(Device::Host),
        _ => None,
    }
}

pub fn find(number: i32) -> Option<Device> {
    if number == INITIAL_DEVICE { Some(Device::Host) } else { find_among(devices(), number) }
}

pub fn is_host(number: i32) -> bool {
    matches!(find(number), Some(Device::Host))
}

fn policy() -> TargetOffload {
    config::get().settings.target_offload
}

/// `find`, for a routine that must end the program when offloading is mandatory and the device is missing.
pub fn require(number: i32) -> Option<Device> {
    let found = find(number);
    if found.is_none() && policy() == TargetOffload::Mandatory {
        refuse(number, devices());
    }
    found
}

#[cold]
fn refuse(number: i32, devices: Option<Devices>) -> ! {
    const MANDATORY: &str = "OMP_TARGET_OFFLOAD is mandatory, but there is no device";
    match devices {
        Some(Devices { count, .. }) => fatal!("{MANDATORY} {number}: the last is {}", count - 1),
        None if number == INVALID_DEVICE => fatal!("{MANDATORY}: {}", libgomp::absence()),
        None => fatal!("{MANDATORY} {number}: {}", libgomp::absence()),
    }
}

/// The running task's default device. Mandatory offloading starts without one, unless there turn out to be devices.
pub fn default(thread: &Thread) -> i32 {
    match thread.icvs().default_device {
        INVALID_DEVICE if policy() == TargetOffload::Mandatory && count() > 0 => 0,
        number => number,
    }
}

/// Where one of GCC's constructs runs. It ends the program if the construct may not fall back to the host.
pub fn for_construct(number: i32) -> Device {
    let devices = libgomp::devices();
    find_among(devices, number).unwrap_or_else(|| {
        if policy() == TargetOffload::Mandatory {
            refuse(number, devices);
        } else if number == INVALID_DEVICE {
            fatal!("a target construct names omp_invalid_device");
        } else if let Some(Devices { count, .. }) = devices {
            warn_once!(
                "a target construct will run on the host: there is no device {number}, the last is {}",
                count - 1
            );
        }
        Device::Host
    })
}

/// Runs the body of a `target` construct, with the ICVs that a device would start from.
pub fn run_target(thread: &'static Thread, thread_limit: u32, body: impl FnOnce()) {
    let mut icvs = Icvs::initial(&config::get().settings);
    Teams { count: 0, thread_limit }.limit(&mut icvs);
    region::run_as_initial_thread(thread, icvs, None, body);
}
