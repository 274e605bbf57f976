//! The limits of the job object that the process is in, which is how containers and schedulers confine it.

use super::{groups, topology, topology::Reader};
pub use crate::sys::common::machine::Quota;
use alloc::{string::String, vec::Vec};
use core::ptr::null_mut;
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::SystemInformation::GROUP_AFFINITY;

/// A rate is a part of this, which stands for all of the machine's CPUs.
const WHOLE_RATE: u64 = 10_000;

/// `None` outside any job. `T` is the plain data that the class fills in.
fn ask<T: Default>(class: JOBOBJECTINFOCLASS) -> Option<T> {
    let (mut answer, size) = (T::default(), size_of::<T>() as u32);
    // SAFETY: the pointer and size are of one value. A null handle means the process's own job.
    (unsafe { QueryInformationJobObject(null_mut(), class, (&raw mut answer).cast(), size, null_mut()) } != 0)
        .then_some(answer)
}

/// The job's cap on its rate. A weight, or a rate that may be exceeded, is no quota.
pub fn quota(_: Reader) -> Option<Quota> {
    let control: JOBOBJECT_CPU_RATE_CONTROL_INFORMATION = ask(JobObjectCpuRateControlInformation)?;
    let has = |flag| control.ControlFlags & flag != 0 && control.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_ENABLE != 0;
    // SAFETY: the members are plain integers, and the flags say which holds.
    let rate = unsafe {
        match () {
            _ if has(JOB_OBJECT_CPU_RATE_CONTROL_MIN_MAX_RATE) => control.Anonymous.Anonymous.MaxRate.into(),
            _ if has(JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP) => u64::from(control.Anonymous.CpuRate),
            _ => return None,
        }
    };
    // A rate is rounded to its unit, so one that is within a unit of whole CPUs must not count as a little more.
    let (cpus, per_cpu) = (topology::online().len() as u64, 1000);
    let whole = (rate * cpus + WHOLE_RATE / 2) / WHOLE_RATE;
    let is_whole = whole != 0 && (rate * cpus).abs_diff(whole * WHOLE_RATE) < cpus;
    let thousandths = if is_whole { whole * per_cpu } else { (rate * cpus * per_cpu).div_ceil(WHOLE_RATE) };
    (1..WHOLE_RATE).contains(&rate).then(|| Quota { thousandths: thousandths as u32, directory: String::new() })
}

/// The CPUs that the job may use, on a machine with several groups.
pub(super) fn cpus() -> Option<Vec<u32>> {
    Some(groups::numbers(&ask::<[GROUP_AFFINITY; 32]>(JobObjectGroupInformationEx)?)).filter(|cpus| !cpus.is_empty())
}

/// Windows does not count the periods in which a job was held back.
pub fn periods(_: Reader, _directory: &str) -> Option<[u64; 2]> {
    None
}

/// The CPU time that the job has used, in nanoseconds.
pub fn usage(_: Reader, _directory: &str) -> Option<u64> {
    let account: JOBOBJECT_BASIC_ACCOUNTING_INFORMATION = ask(JobObjectBasicAccountingInformation)?;
    Some(100 * (account.TotalUserTime + account.TotalKernelTime) as u64)
}
