//! The `omp_target_*` routines. Those that involve only the host are done here, and the rest by the vendor.

use super::depobjs::Objects;
use super::devices::{number, require};
use crate::device::{Device, Vendor};
use crate::sys::{errno::Errno, heap};
use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::ptr::{null, null_mut};
use core::slice::from_raw_parts;

const EINVAL: c_int = Errno::INVALID.0;

/// Who does a copy between two devices. `None` if one is missing.
fn between(to: c_int, from: c_int) -> Option<Device> {
    Some(match (require(to)?, require(from)?) {
        (Device::Host, other) | (other, _) => other,
    })
}

/// Does a routine that names one device. The vendor's takes `words` and then the device.
unsafe fn on(device: c_int, routine: &str, words: &[usize], on_host: impl FnOnce() -> usize) -> Option<usize> {
    match require(device)? {
        Device::Host => Some(on_host()),
        // SAFETY: the program vouches for the arguments.
        Device::Other(vendor) => unsafe { vendor.call(routine, &[words, &[number(device) as usize]].concat()) },
    }
}

/// Has a vendor do a copy. Only one that is done at once can return its status, so another's failure gets a warning.
unsafe fn copy_by(vendor: Vendor, routine: &'static str, objects: Objects, words: impl Fn() -> Vec<usize>) -> c_int {
    // SAFETY: the program vouches for the arguments, and `words` owns all that must last.
    unsafe {
        let copy = move || vendor.call(routine, &words()).map_or(EINVAL, |status| status as c_int);
        if objects.count <= 0 {
            return copy();
        }
        objects.before(move || {
            if copy() != 0 {
                warn!("{routine}_async has failed");
            }
        });
    }
    0
}

/// One side of a rectangular copy: an array in row-major order, and the corner of the part that is copied.
#[derive(Clone, Copy)]
struct Window<'a> {
    array: *mut u8,
    corner: &'a [usize],
    extents: &'a [usize],
}

impl Window<'_> {
    fn holds(&self, volume: &[usize], element_size: usize) -> bool {
        // The outermost extent gives no stride, and programs that pass a loose one work on the peers.
        let ends = self.corner.iter().zip(volume).map(|(start, length)| start.checked_add(*length));
        ends.zip(self.extents)
            .enumerate()
            .try_fold(element_size, |bytes, (axis, (end, &extent))| match end? {
                end if axis == 0 => bytes.checked_mul(end),
                end => bytes.checked_mul(extent).filter(|_| end <= extent),
            })
            .is_some()
    }

    /// The part's slice at `index` on the outermost axis.
    fn row(self, index: usize, element_size: usize) -> Self {
        let stride = self.extents[1..].iter().product::<usize>() * element_size;
        let array = self.array.wrapping_add((self.corner[0] + index) * stride);
        Self { array, corner: &self.corner[1..], extents: &self.extents[1..] }
    }
}

/// # Safety
/// Both arrays have the shapes that their windows say.
unsafe fn copy_window(to: Window, from: Window, volume: &[usize], element_size: usize) {
    let rows = |index| (to.row(index, element_size), from.row(index, element_size));
    // SAFETY: the caller's promise.
    unsafe {
        if let [length] = volume {
            let (to, from) = rows(0);
            return to.array.copy_from(from.array, length * element_size);
        }
        (0..volume[0]).map(rows).for_each(|(to, from)| copy_window(to, from, &volume[1..], element_size));
    }
}

struct Rectangle {
    to: *mut u8,
    from: *mut u8,
    element_size: usize,
    /// In the order of the routine's arguments: the volume, both corners, and both arrays' extents.
    shapes: [Vec<usize>; 5],
}

impl Rectangle {
    /// The windows and the volume, unless that is empty.
    fn parts(&self) -> Option<(Window<'_>, Window<'_>, &[usize])> {
        let [volume, to_corner, from_corner, to_extents, from_extents] = &self.shapes;
        let to = Window { array: self.to, corner: to_corner, extents: to_extents };
        let from = Window { array: self.from, corner: from_corner, extents: from_extents };
        (!volume.contains(&0)).then_some((to, from, volume))
    }

    fn fits(&self) -> bool {
        let size = self.element_size;
        self.parts().is_none_or(|(to, from, volume)| to.holds(volume, size) && from.holds(volume, size))
    }

    /// # Safety
    /// It fits, and both arrays have the extents that it says.
    unsafe fn copy(&self) {
        if let Some((to, from, volume)) = self.parts() {
            // SAFETY: the caller's promise.
            unsafe { copy_window(to, from, volume, self.element_size) }
        }
    }
}

/// Exports a routine, and its `_async` twin, which checks the arguments at once but does the work in a task.
macro_rules! with_async {
    ($(fn $name:ident @$version:literal, $($twin:ident $(@$twin_version:literal)?)|+
        ($($parameter:ident: $type:ty),+) -> $result:ty, |$objects:ident| $body:block)+) => {$(
        export! {
            fn $name @$version($($parameter: $type),+) -> $result {
                let $objects = Objects::NONE;
                $body
            }

            fn $($twin $(@$twin_version)?)|+($($parameter: $type,)+ count: c_int, list: *const usize) -> $result {
                let $objects = Objects { count, list };
                $body
            }
        }
    )+};
}

with_async! {
    fn omp_target_memset @"GOMP_6.0.1", omp_target_memset_async @"GOMP_6.0.1"(
        to: *mut c_void, byte: c_int, size: usize, device: c_int
    ) -> *mut c_void, |objects| {
        let words = [to as usize, byte as usize, size, number(device) as usize];
        match require(device).filter(|_| !to.is_null()) {
            Some(Device::Host) => objects.before(move || to.write_bytes(byte as u8, size)),
            Some(Device::Other(vendor)) => objects.before(move || _ = vendor.must_call("omp_target_memset", &words)),
            None => return null_mut(),
        }
        to
    }

    fn omp_target_memcpy @"OMP_4.5", omp_target_memcpy_async @"OMP_5.1.1" | omp_target_memcpy_async_(
        to: *mut u8, from: *const u8, size: usize, to_offset: usize, from_offset: usize,
        to_device: c_int, from_device: c_int
    ) -> c_int, |objects| {
        let is_complete = size == 0 || !to.is_null() && !from.is_null();
        let Some(doer) = between(to_device, from_device).filter(|_| is_complete) else { return EINVAL };
        if let Device::Other(vendor) = doer {
            let [to_device, from_device] = [to_device, from_device].map(|device| number(device) as usize);
            let words = [to as usize, from as usize, size, to_offset, from_offset, to_device, from_device];
            return copy_by(vendor, "omp_target_memcpy", objects, move || words.into());
        }
        objects.before(move || to.wrapping_add(to_offset).copy_from(from.wrapping_add(from_offset), size));
        0
    }

    fn omp_target_memcpy_rect @"OMP_4.5", omp_target_memcpy_rect_async @"OMP_5.1.1" | omp_target_memcpy_rect_async_(
        to: *mut u8, from: *mut u8, element_size: usize, rank: c_int, volume: *const usize,
        to_corner: *const usize, from_corner: *const usize, to_extents: *const usize, from_extents: *const usize,
        to_device: c_int, from_device: c_int
    ) -> c_int, |objects| {
        if to.is_null() && from.is_null() {
            // This asks for the highest rank that can be copied.
            return c_int::MAX;
        }
        let shapes = [volume, to_corner, from_corner, to_extents, from_extents];
        let is_complete = rank > 0 && !to.is_null() && !from.is_null() && !shapes.contains(&null());
        let Some(doer) = between(to_device, from_device).filter(|_| is_complete) else { return EINVAL };
        // A task outlives the caller's arrays.
        let shapes = shapes.map(|at| from_raw_parts(at, rank as usize).to_vec());
        if let Device::Other(vendor) = doer {
            let devices = [to_device, from_device].map(|device| number(device) as usize);
            let first = [to as usize, from as usize, element_size, rank as usize];
            let words = move || [&first[..], &shapes.each_ref().map(|it| it.as_ptr() as usize), &devices].concat();
            return copy_by(vendor, "omp_target_memcpy_rect", objects, words);
        }
        let rectangle = Rectangle { to, from, element_size, shapes };
        if !rectangle.fits() {
            return EINVAL;
        }
        objects.before(move || rectangle.copy());
        0
    }
}

export! {
    fn omp_target_alloc @"OMP_4.5"(size: usize, device: c_int) -> usize {
        on(device, "omp_target_alloc", &[size], || if size > 0 { heap::malloc(size) as usize } else { 0 }).unwrap_or(0)
    }
    fn omp_target_free @"OMP_4.5"(block: *mut c_void, device: c_int) {
        on(device, "omp_target_free", &[block as usize], || { heap::free(block); 0 });
    }
    fn omp_target_is_present @"OMP_4.5"(pointer: usize, device: c_int) -> c_int {
        on(device, "omp_target_is_present", &[pointer], || 1).unwrap_or((pointer == 0).into()) as c_int
    }
    fn omp_target_is_accessible @"OMP_5.1.1"(pointer: usize, size: usize, device: c_int) -> c_int {
        on(device, "omp_target_is_accessible", &[pointer, size], || (pointer != 0).into()).unwrap_or(0) as c_int
    }
    fn omp_get_mapped_ptr @"OMP_5.1.1"(pointer: usize, device: c_int) -> usize {
        on(device, "omp_get_mapped_ptr", &[pointer], || pointer).unwrap_or(0)
    }

    /// On the host an address always stands for itself, so it can be tied to no other.
    fn omp_target_associate_ptr @"OMP_4.5"(
        host: usize, other: usize, size: usize, offset: usize, device: c_int
    ) -> c_int {
        let words = [host, other, size, offset];
        on(device, "omp_target_associate_ptr", &words, || EINVAL as usize).map_or(EINVAL, |status| status as c_int)
    }
    fn omp_target_disassociate_ptr @"OMP_4.5"(host: usize, device: c_int) -> c_int {
        on(device, "omp_target_disassociate_ptr", &[host], || EINVAL as usize).map_or(EINVAL, |status| status as c_int)
    }
}
