//! What `std` would otherwise supply: the heap and the panic handler.

use crate::sys::{heap::Malloc, process};

#[global_allocator]
static HEAP: Malloc = Malloc;

#[panic_handler]
fn panic(cause: &core::panic::PanicInfo) -> ! {
    match cause.location() {
        Some(place) => crate::report::say(format_args!("cannot continue: {} ({place})", cause.message())),
        None => crate::report::say(format_args!("cannot continue: {}", cause.message())),
    }
    process::abort()
}
