//! Who is setting a size: of OpenMP's teams, or of OpenBLAS's pool.
//!
//! Libraries read the size and write it back, and a share must not become a setting that way. The value cannot tell
//! that from a user who happens to choose the share, but for PyTorch and threadpoolctl the caller can.

use super::api::{Api, Method, Object};
use super::script::Script;
use crate::sys::modules::{self, Module};
use crate::sys::stack;
use core::ffi::c_int;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// `at::set_num_threads`, which is behind `torch.set_num_threads`.
pub const TORCH_SETTER: &str = if cfg!(windows) { "?set_num_threads@at@@YAXH@Z" } else { "_ZN2at15set_num_threadsEi" };
/// The runtime's own frames, and then the caller's.
const FRAMES: usize = 12;

static THREADPOOLCTL: Script = Script::new(concat!(include_str!("threadpoolctl.py"), "\0"), Some(&LIMIT_OPENBLAS));
static LIMIT_OPENBLAS: Method = Method::with_one_argument(c"limit_openblas", limit_openblas);
static OPENBLAS_LIMIT: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" fn limit_openblas(_: Object, size: Object) -> Object {
    // SAFETY: the interpreter calls this with its lock held, and the script passes a small integer.
    unsafe {
        OPENBLAS_LIMIT.store(Api::get().map_or(0, |api| (api.PyLong_AsLongLong)(size)) as u32, SeqCst);
        Api::integer(0)
    }
}

/// The lowest limit that threadpoolctl has on OpenBLAS, of those set since `watch_openblas_limits` first found it.
pub fn openblas_limit() -> Option<u32> {
    Some(OPENBLAS_LIMIT.load(SeqCst)).filter(|&size| size != 0)
}

/// Does nothing unless the calling thread holds the interpreter's lock.
pub fn watch_openblas_limits() {
    if let Some(api) = super::interpreter().filter(|api| api.holds_lock()) {
        // SAFETY: the calling thread holds the lock.
        unsafe { THREADPOOLCTL.call(api, c"watch_openblas_limits", 0) };
    }
}

pub enum Setter {
    Unknown,
    /// `torch.set_num_threads`.
    User,
    /// threadpoolctl, as a block begins.
    Limit,
    /// threadpoolctl, as a block ends. It has the ICV from before the block, if the block changed it.
    Restore(Option<u32>),
}

/// `icv` is the size that is set now, which a block's end will give back.
pub fn identify_setter(icv: u32) -> Setter {
    let own = modules::containing((identify_setter as *const ()).addr(), Module::code).unwrap_or_default();
    let mut sites = stack::return_addresses(FRAMES).into_iter().skip_while(|site| !own.contains(site));
    let Some(site) = sites.find(|site| !own.contains(site)) else { return Setter::Unknown };
    let describe = |module: &Module| {
        // ctypes calls through libffi, and an OpenBLAS that is built on OpenMP passes its size on.
        let may_be_threadpoolctl = [&b"ffi_call"[..], b"PyInit__ctypes", b"blas_cpu_number"];
        let may_be_threadpoolctl = may_be_threadpoolctl.iter().any(|name| module.address_of(name).is_some());
        (module.is_inside(TORCH_SETTER.as_bytes(), site), may_be_threadpoolctl)
    };
    match (modules::containing(site, describe), super::interpreter()) {
        (Some((true, _)), _) => Setter::User,
        (Some((_, true)), Some(api)) if super::runs_this_thread() && (api.Py_IsInitialized)() != 0 => {
            // SAFETY: ctypes has only just let go of the lock, so the thread holds nothing that its holder could need.
            let answer = unsafe {
                let before = (api.PyGILState_Ensure)();
                let answer = THREADPOOLCTL.call(api, c"identify", icv as c_int);
                (api.PyGILState_Release)(before);
                answer
            };
            match answer {
                Some(icv @ 0..) => Setter::Restore(Some(icv as u32)),
                Some(-1) => Setter::Restore(None),
                Some(-2) => Setter::Limit,
                _ => Setter::Unknown,
            }
        }
        _ => Setter::Unknown,
    }
}
