//! `target` and `teams`. On the host, its memory is the only memory: maps do nothing, and what is left is copying
//! firstprivate data and keeping the order that dependences ask for.

mod maps;
mod offload;

use super::{CBool, Outlined};
use crate::abi::depend::gnu::start_after;
use crate::device::libgomp::{self, Image};
use crate::device::{self, Device};
use crate::dialect::Dialect::Gnu;
use crate::process::{current_member, current_thread};
use crate::region;
use crate::task::{Code, Flags};
use crate::team::{RegionStart, Teams};
use core::ffi::c_int;
use maps::Maps;
use offload::{Request, Target};

const DEFAULT_DEVICE: c_int = -1;
/// What `if(false)` passes, and newer compilers for `omp_initial_device`.
const HOST_FALLBACK: c_int = -2;
const NOWAIT: u32 = 1;
/// In a launch argument: the next word is its value.
const VALUE_FOLLOWS: isize = 1 << 7;

/// The device that a construct names, unless it runs on the host.
fn target(number: c_int) -> Option<Target> {
    let number = match number {
        DEFAULT_DEVICE => device::default(current_thread()),
        HOST_FALLBACK => return None,
        named => named,
    };
    match device::for_construct(number) {
        Device::Other(libgomp) => Some(Target { libgomp, number }),
        Device::Host => None,
    }
}

/// libgomp pairs the ends of data regions with their starts, so once it has devices it must hear of the host's too.
unsafe fn begin_data(routine: &str, number: c_int, rest: [usize; 5]) {
    let on_host = || libgomp::devices().map(|devices| Target { libgomp: devices.vendor, number: HOST_FALLBACK });
    // SAFETY: the caller passes that routine's other arguments.
    target(number).or_else(on_host).inspect(|target| unsafe { target.call(routine, &rest) });
}

/// `target update`, `target enter data` and `target exit data`.
unsafe fn move_data(routine: &'static str, number: c_int, maps: Maps, flags: u32, dependences: *const usize) {
    // SAFETY: the caller passes what GCC gave that routine.
    unsafe {
        if let Some(target) = target(number) {
            Request::data(target, routine, flags).start(maps, dependences);
        } else if !dependences.is_null() {
            let scheduler = current_member().scheduler();
            start_after(scheduler, scheduler.empty_task(deferred_only_with(flags)), dependences);
        }
    }
}

/// The `thread_limit` among launch arguments. Each is a word with a device kind, a name and a value, or a flag
/// that says that the next word is the value.
unsafe fn thread_limit(mut arguments: *const isize) -> u32 {
    const DEVICE_AND_NAME: isize = 0xff7f;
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

fn deferred_only_with(flags: u32) -> Flags {
    Flags::UNDEFERRED.when(flags & NOWAIT == 0)
}

export! {
    fn GOMP_target_ext @"GOMP_4.5" (
        device: c_int, body: Outlined, count: usize, addresses: *const *mut u8, sizes: *const usize, kinds: *const u16,
        flags: u32, dependences: *const usize, arguments: *const isize
    ) {
        let maps = Maps { count, addresses, sizes, kinds };
        if let Some(target) = target(device) {
            return Request::region(target, body, flags, arguments).start(maps, dependences);
        }
        let (scheduler, (size, alignment)) = (current_member().scheduler(), maps.footprint(size_of::<Launch>()));
        let code = Code { function: launch, site: body as usize };
        let task = scheduler.new_task(code, size, alignment, deferred_only_with(flags));
        task.data().cast::<Launch>().write(Launch { body, thread_limit: thread_limit(arguments) });
        maps.copy_to(task.data(), size_of::<Launch>());
        start_after(scheduler, task, dependences)
    }
    fn GOMP_target @"GOMP_4.0" (
        device: c_int, body: Outlined, table: usize, count: usize, addresses: *mut u8, sizes: usize, kinds: usize
    ) {
        let target = target(device).inspect(|_| libgomp::check_code(body as usize));
        let rest = [body as usize, table, count, addresses as usize, sizes, kinds];
        device::run_target(current_thread(), 0, || match target {
            Some(target) => target.call("GOMP_target", &rest),
            None => body(addresses),
        })
    }

    fn GOMP_target_data @"GOMP_4.0" (
        device: c_int, table: usize, count: usize, addresses: usize, sizes: usize, kinds: usize
    ) {
        begin_data("GOMP_target_data", device, [table, count, addresses, sizes, kinds])
    }
    fn GOMP_target_data_ext @"GOMP_4.5" (device: c_int, count: usize, addresses: usize, sizes: usize, kinds: usize) {
        begin_data("GOMP_target_data_ext", device, [count, addresses, sizes, kinds, 0])
    }
    fn GOMP_target_end_data @"GOMP_4.0" () {
        libgomp::devices().map(|devices| devices.vendor.must_call("GOMP_target_end_data", &[]));
    }
    fn GOMP_target_update @"GOMP_4.0" (
        device: c_int, table: usize, count: usize, addresses: usize, sizes: usize, kinds: usize
    ) {
        target(device).inspect(|target| target.call("GOMP_target_update", &[table, count, addresses, sizes, kinds]));
    }
    fn GOMP_target_update_ext @"GOMP_4.5" (
        device: c_int, count: usize, addresses: *const *mut u8, sizes: *const usize, kinds: *const u16, flags: u32,
        dependences: *const usize
    ) {
        move_data("GOMP_target_update_ext", device, Maps { count, addresses, sizes, kinds }, flags, dependences)
    }
    fn GOMP_target_enter_exit_data @"GOMP_4.5" (
        device: c_int, count: usize, addresses: *const *mut u8, sizes: *const usize, kinds: *const u16, flags: u32,
        dependences: *const usize
    ) {
        move_data("GOMP_target_enter_exit_data", device, Maps { count, addresses, sizes, kinds }, flags, dependences)
    }
    fn GOMP_target_map_indirect_ptr @"GOMP_5.1.2" (function: *mut u8) -> *mut u8 { function }

    fn GOMP_offload_register @"GOMP_4.0.1" (host_table: usize, kind: c_int, code: usize) {
        libgomp::register(Image { version: 0, host_table, kind, code })
    }
    fn GOMP_offload_register_ver @"GOMP_4.5" (version: u32, host_table: usize, kind: c_int, code: usize) {
        libgomp::register(Image { version, host_table, kind, code })
    }
    fn GOMP_offload_unregister @"GOMP_4.0.1" (host_table: usize, kind: c_int, code: usize) {
        libgomp::unregister(Image { version: 0, host_table, kind, code })
    }
    fn GOMP_offload_unregister_ver @"GOMP_4.5" (version: u32, host_table: usize, kind: c_int, code: usize) {
        libgomp::unregister(Image { version, host_table, kind, code })
    }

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
