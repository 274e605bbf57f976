//! The `omp_target_*` routines, on the host's own memory.

use super::depobjs;
use super::devices::is_available;
use core::ffi::{c_int, c_void};
use core::ptr::{null, null_mut};
use core::slice::from_raw_parts;
use libc::EINVAL;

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

/// Exports a routine, and its `_async` twin, which waits for its dependences and then does the same at once.
macro_rules! with_async {
    ($(fn $name:ident @$version:literal, $($twin:ident $(@$twin_version:literal)?)|+
        ($($parameter:ident: $type:ty),+) -> $result:ty $body:block)+) => {$(
        export! {
            fn $name @$version($($parameter: $type),+) -> $result $body

            fn $($twin $(@$twin_version)?)|+($($parameter: $type,)+ count: c_int, dependences: *mut usize) -> $result {
                depobjs::wait_for(count, dependences);
                $body
            }
        }
    )+};
}

with_async! {
    fn omp_target_memset @"GOMP_6.0.1", omp_target_memset_async @"GOMP_6.0.1"(
        to: *mut c_void, byte: c_int, size: usize, device: c_int
    ) -> *mut c_void {
        if !is_available(device) {
            return null_mut();
        }
        if size == 0 || to.is_null() { to } else { libc::memset(to, byte, size) }
    }

    fn omp_target_memcpy @"OMP_4.5", omp_target_memcpy_async @"OMP_5.1.1" | omp_target_memcpy_async_(
        to: *mut u8, from: *const u8, size: usize, to_offset: usize, from_offset: usize,
        to_device: c_int, from_device: c_int
    ) -> c_int {
        if !is_available(to_device) || !is_available(from_device) || size > 0 && (to.is_null() || from.is_null()) {
            return EINVAL;
        }
        to.wrapping_add(to_offset).copy_from(from.wrapping_add(from_offset), size);
        0
    }

    fn omp_target_memcpy_rect @"OMP_4.5", omp_target_memcpy_rect_async @"OMP_5.1.1" | omp_target_memcpy_rect_async_(
        to: *mut u8, from: *mut u8, element_size: usize, rank: c_int, volume: *const usize,
        to_corner: *const usize, from_corner: *const usize, to_extents: *const usize, from_extents: *const usize,
        to_device: c_int, from_device: c_int
    ) -> c_int {
        if to.is_null() && from.is_null() {
            // This asks for the highest rank that can be copied.
            return c_int::MAX;
        }
        let shapes = [volume, to_corner, from_corner, to_extents, from_extents];
        let is_complete = rank > 0 && !to.is_null() && !from.is_null() && !shapes.contains(&null());
        if !is_available(to_device) || !is_available(from_device) || !is_complete {
            return EINVAL;
        }
        let [volume, to_corner, from_corner, to_extents, from_extents] =
            shapes.map(|at| from_raw_parts(at, rank as usize));
        let to = Window { array: to, corner: to_corner, extents: to_extents };
        let from = Window { array: from, corner: from_corner, extents: from_extents };
        if volume.contains(&0) {
            return 0;
        }
        if !to.holds(volume, element_size) || !from.holds(volume, element_size) {
            return EINVAL;
        }
        copy_window(to, from, volume, element_size);
        0
    }
}

export! {
    fn omp_target_alloc @"OMP_4.5"(size: usize, device: c_int) -> *mut c_void {
        if is_available(device) && size > 0 { libc::malloc(size) } else { null_mut() }
    }

    fn omp_target_free @"OMP_4.5"(block: *mut c_void, device: c_int) {
        if is_available(device) {
            libc::free(block);
        }
    }

    fn omp_target_is_present @"OMP_4.5"(pointer: *const c_void, device: c_int) -> c_int {
        (is_available(device) || pointer.is_null()).into()
    }

    fn omp_target_is_accessible @"OMP_5.1.1"(pointer: *const c_void, _size: usize, device: c_int) -> c_int {
        (is_available(device) && !pointer.is_null()).into()
    }

    fn omp_get_mapped_ptr @"OMP_5.1.1"(pointer: *mut c_void, device: c_int) -> *mut c_void {
        if is_available(device) { pointer } else { null_mut() }
    }

    /// A host address always stands for itself, so it can be tied to no other.
    fn omp_target_associate_ptr @"OMP_4.5"(
        _host: usize, _other: usize, _size: usize, _offset: usize, device: c_int
    ) -> c_int {
        is_available(device);
        EINVAL
    }

    fn omp_target_disassociate_ptr @"OMP_4.5"(_host: usize, device: c_int) -> c_int {
        is_available(device);
        EINVAL
    }
}
