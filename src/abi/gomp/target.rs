//! `target` and `teams`. With no device, host memory is the only memory: maps do nothing, and what is left is
//! copying firstprivate data and keeping the order that dependences ask for.

use super::{CBool, Outlined};
use crate::abi::depend::gnu::start_after;
use crate::dialect::Dialect::Gnu;
use crate::process::{current_member, current_thread};
use crate::task::{Code, Flags};
use crate::team::{RegionStart, Teams};
use crate::{device, region};
use core::ffi::c_int;

const DEFAULT_DEVICE: c_int = -1;
/// What `if(false)` passes, and newer compilers for `omp_initial_device`.
const HOST_FALLBACK: c_int = -2;
const NOWAIT: u32 = 1;
const FIRSTPRIVATE: u16 = 0x0c;
const ATTACH: u16 = 0x50;

fn check_device(number: c_int) {
    match number {
        DEFAULT_DEVICE => device::check_fallback(current_thread().icvs().default_device),
        HOST_FALLBACK => {}
        named => device::check_fallback(named),
    }
}

/// The `thread_limit` among launch arguments. Each is a word with a device kind, a name and a value, or a flag
/// that says that the next word is the value.
unsafe fn thread_limit(mut arguments: *const isize) -> u32 {
    const DEVICE_AND_NAME: isize = 0xff7f;
    const VALUE_FOLLOWS: isize = 1 << 7;
    const THREAD_LIMIT: isize = 2 << 8;
    // SAFETY: the list is null, or ends with 0.
    unsafe {
        while let Some(&word) = arguments.as_ref().filter(|&&word| word != 0) {
            let follows = word & VALUE_FOLLOWS != 0;
            if word & DEVICE_AND_NAME == THREAD_LIMIT {
                return if follows { *arguments.add(1) } else { word >> 16 }.clamp(0, c_int::MAX as isize) as u32;
            }
            arguments = arguments.add(1 + usize::from(follows));
        }
    }
    0
}

/// The start of a target task's data. The mapped addresses follow, and then the firstprivate copies.
#[repr(C)]
struct Launch {
    body: Outlined,
    thread_limit: u32,
}

unsafe extern "C" fn launch(data: *mut u8) {
    // SAFETY: `GOMP_target_ext` laid the data out.
    unsafe {
        let Launch { body, thread_limit } = data.cast::<Launch>().read();
        device::run_target(current_thread(), thread_limit, || body(data.add(size_of::<Launch>())));
    }
}

struct Maps {
    count: usize,
    addresses: *const *mut u8,
    sizes: *const usize,
    /// The kind in the low byte, and the logarithm of the alignment in the high one.
    kinds: *const u16,
}

impl Maps {
    /// Tells `place` the index, offset and size of each copy. Returns the size and alignment of the whole.
    unsafe fn lay_out(&self, mut place: impl FnMut(usize, usize, usize)) -> (usize, usize) {
        let (mut end, mut strictest) = (size_of::<Launch>() + self.count * size_of::<usize>(), align_of::<Launch>());
        for index in 0..self.count {
            // SAFETY: each array has `count` entries.
            let (address, size, kind) =
                unsafe { (*self.addresses.add(index), *self.sizes.add(index), *self.kinds.add(index)) };
            if kind & 0xff == FIRSTPRIVATE && !address.is_null() {
                let alignment = 1 << (kind >> 8);
                end = end.next_multiple_of(alignment);
                place(index, end, size);
                (end, strictest) = (end + size, strictest.max(alignment));
            }
        }
        (end, strictest)
    }

    /// gfortran passes a firstprivate allocatable as its descriptor, its data, and an entry that names the
    /// descriptor's slot in the list. This points each descriptor's copy in `own` to its data's copy.
    unsafe fn attach_copies(&self, own: *const *mut u8) {
        // SAFETY: each array has `count` entries, and the attaching entry's size is an offset in the descriptor.
        unsafe {
            let is = |index: usize, kind| index < self.count && *self.kinds.add(index) & 0xff == kind;
            for index in (1..self.count).filter(|&index| is(index, ATTACH) && is(index - 1, FIRSTPRIVATE)) {
                let slot = (*self.addresses.add(index)).addr().wrapping_sub(self.addresses.addr()) / size_of::<usize>();
                if is(slot, FIRSTPRIVATE) && !(*own.add(slot)).is_null() {
                    (*own.add(slot)).add(*self.sizes.add(index)).cast::<*mut u8>().write_unaligned(*own.add(index - 1));
                }
            }
        }
    }
}

fn deferred_only_with(flags: u32) -> Flags {
    Flags::UNDEFERRED.when(flags & NOWAIT == 0)
}

export! {
    fn GOMP_target_ext @"GOMP_4.5" (
        device: c_int, body: Outlined, count: usize, addresses: *const *mut u8, sizes: *const usize, kinds: *const u16,
        flags: u32, dependences: *const usize, arguments: *const isize
    ) {
        check_device(device);
        let (scheduler, maps) = (current_member().scheduler(), Maps { count, addresses, sizes, kinds });
        let (size, alignment) = maps.lay_out(|_, _, _| {});
        let task = scheduler.new_task(Code { function: launch, site: body as usize }, size, alignment, deferred_only_with(flags));
        task.data().cast::<Launch>().write(Launch { body, thread_limit: thread_limit(arguments) });
        let own = task.data().add(size_of::<Launch>()).cast::<*mut u8>();
        (0..count).for_each(|index| *own.add(index) = *addresses.add(index));
        maps.lay_out(|index, offset, size| {
            task.data().add(offset).copy_from_nonoverlapping(*addresses.add(index), size);
            *own.add(index) = task.data().add(offset);
        });
        maps.attach_copies(own);
        start_after(scheduler, task, dependences)
    }
    fn GOMP_target @"GOMP_4.0" (device: c_int, body: Outlined, _table: usize, _count: usize, addresses: *mut u8) {
        check_device(device);
        device::run_target(current_thread(), 0, || body(addresses))
    }

    fn GOMP_target_data @"GOMP_4.0" | GOMP_target_data_ext @"GOMP_4.5" | GOMP_target_update @"GOMP_4.0" (device: c_int) {
        check_device(device)
    }
    fn GOMP_target_end_data @"GOMP_4.0" () {}
    fn GOMP_target_update_ext @"GOMP_4.5" | GOMP_target_enter_exit_data @"GOMP_4.5" (
        device: c_int, _count: usize, _addresses: usize, _sizes: usize, _kinds: usize, flags: u32, dependences: *const usize
    ) {
        check_device(device);
        if !dependences.is_null() {
            let scheduler = current_member().scheduler();
            start_after(scheduler, scheduler.empty_task(deferred_only_with(flags)), dependences)
        }
    }
    fn GOMP_target_map_indirect_ptr @"GOMP_5.1.2" (function: *mut u8) -> *mut u8 { function }

    fn GOMP_offload_register @"GOMP_4.0.1" | GOMP_offload_register_ver @"GOMP_4.5" () { device::note_device_code() }
    fn GOMP_offload_unregister @"GOMP_4.0.1" | GOMP_offload_unregister_ver @"GOMP_4.5" () {}

    fn GOMP_teams_reg @"GOMP_5.0" (body: Outlined, data: *mut u8, count: u32, thread_limit: u32) {
        region::run_teams(current_thread(), &RegionStart::with_data(body, data, Gnu), Teams { count, thread_limit })
    }
    /// The caller runs the body for as long as this says true.
    fn GOMP_teams4 @"GOMP_5.1" (fewest: u32, most: u32, thread_limit: u32, first: CBool) -> bool {
        Teams { count: if fewest != 0 { fewest } else { most }, thread_limit }.step(current_member(), first.get())
    }
    /// The caller runs the body once.
    fn GOMP_teams @"GOMP_4.0" (_count: u32, thread_limit: u32) { Teams { count: 1, thread_limit }.step(current_member(), true); }
}
