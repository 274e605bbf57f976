//! Drives watch.rs's `Auditor` on musl, whose loader has no audit interface. The library is preloaded instead, and
//! looks at what is loaded as the program starts and after each `dlopen`.

use crate::Auditor;
use crate::environment::{Environment, List};
use crate::weak::weak;
use core::ffi::{CStr, c_char, c_int, c_uint, c_void};
use core::mem::transmute;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

pub const LA_SER_ORIG: c_uint = 1;
const RTLD_NEXT: usize = usize::MAX;

/// Only the constructor changes it.
static mut AUDITOR: Auditor = Auditor::new();
/// How many objects have been logged. musl unloads none.
static LOGGED: AtomicUsize = AtomicUsize::new(0);

/// The start of `struct dl_phdr_info`.
#[repr(C)]
struct Listed {
    _base: usize,
    path: *const c_char,
}

struct Walk {
    auditor: Auditor,
    seen: usize,
}

extern "C" fn visit(object: &Listed, _: usize, walk: &mut Walk) -> c_int {
    walk.seen += 1;
    // SAFETY: the loader gives every object a C string.
    let path = unsafe { CStr::from_ptr(object.path) }.to_bytes();
    // The program comes first, and the kernel's own library has no file.
    if LOGGED.fetch_max(walk.seen, SeqCst) < walk.seen && (walk.seen == 1 || !path.is_empty()) {
        walk.auditor.record(if walk.seen == 1 { b"" } else { path });
    }
    0
}

fn log_new_objects() {
    type Iterate = extern "C" fn(extern "C" fn(&Listed, usize, &mut Walk) -> c_int, &mut Walk) -> c_int;
    // SAFETY: the address is 0, or that of libc's function. Nothing writes the auditor now.
    let (iterate, auditor) =
        unsafe { (transmute::<usize, Option<Iterate>>(weak!(dl_iterate_phdr)), (&raw const AUDITOR).read()) };
    if let Some(iterate) = iterate.filter(|_| auditor.process != 0) {
        iterate(visit, &mut Walk { auditor, seen: 0 });
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn() = start;

extern "C" fn start() {
    let auditor = &raw mut AUDITOR;
    // SAFETY: there is no other thread yet, and the address is 0 or that of libc's variable.
    unsafe {
        (*auditor)
            .start(Environment::new((weak!(environ) as *const List).as_ref().map_or(core::ptr::null(), |&list| list)));
        // Who asks for an object is not known, which the reader takes from a requester that it has not seen.
        (*auditor).requester.set(&[b"?"]);
    }
    log_new_objects();
}

/// musl's search does not depend on who calls.
#[unsafe(no_mangle)]
extern "C" fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void {
    type Open = extern "C" fn(*const c_char, c_int) -> *mut c_void;
    // SAFETY: the address is 0, or that of libc's function.
    let dlsym =
        unsafe { transmute::<usize, Option<extern "C" fn(usize, *const c_char) -> Option<Open>>>(weak!(dlsym)) };
    let open = dlsym.and_then(|dlsym| dlsym(RTLD_NEXT, c"dlopen".as_ptr()));
    let library = open.map_or(core::ptr::null_mut(), |open| open(path, flags));
    log_new_objects();
    library
}
