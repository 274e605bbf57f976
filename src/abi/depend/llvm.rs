//! LLVM's lists of dependences, and its `omp_depend_t`.

use crate::task::{Access, Dependence, Dependences};
use core::ffi::{c_int, c_void};

/// `kmp_depend_info`.
#[repr(C)]
pub struct Info {
    address: usize,
    _length: usize,
    flags: u8,
}

const OUT: u8 = 2;
const MUTEX: u8 = 4;
const SET: u8 = 8;
const ALL_MEMORY: u8 = 0x80;

/// # Safety
/// The list has `count` entries.
#[inline(always)]
pub unsafe fn decode(count: c_int, list: *const Info, into: &mut Dependences) {
    for index in 0..count.max(0) as usize {
        // SAFETY: by the contract above.
        let Info { address, flags, .. } = unsafe { list.add(index).read() };
        let access = match flags {
            _ if flags & ALL_MEMORY != 0 || address == usize::MAX => Access::AllMemory,
            _ if flags & OUT != 0 => Access::Out,
            _ if flags & MUTEX != 0 => Access::MutexInOutSet,
            _ if flags & SET != 0 => Access::InOutSet,
            _ => Access::In,
        };
        into.push(Dependence { address, access });
    }
}

/// # Safety
/// The list holds `count` of LLVM's `omp_depend_t`: each points to entries, and the one before them has their count.
pub unsafe fn decode_depobjs(count: c_int, list: *const c_void) -> Dependences {
    let mut dependences = Dependences::new();
    for index in 0..count.max(0) as usize {
        // SAFETY: by the contract above.
        unsafe {
            let entries = *list.cast::<*const Info>().add(index);
            decode((*entries.sub(1)).address as c_int, entries, &mut dependences);
        }
    }
    dependences
}
