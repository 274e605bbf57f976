//! What `std` would otherwise supply: the heap and the panic handler.

use crate::sys::heap::Malloc;

#[global_allocator]
static HEAP: Malloc = Malloc;

#[cfg(not(any(test, panic = "unwind", feature = "cli")))]
#[panic_handler]
fn panic(cause: &core::panic::PanicInfo) -> ! {
    let place = cause.location().unwrap_or(core::panic::Location::caller());
    crate::report::say(format_args!("cannot continue: {} ({place})", cause.message()));
    crate::sys::process::abort()
}
