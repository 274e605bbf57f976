//! Safe points from Python 3.12 on, where a trace function would slow every thread. `monitoring.py` does the work.

use super::api::{Api, Method, Object};
use super::script::Script;

static SAFE_POINT: Method = Method::without_arguments(c"safe_point", safe_point);
static SCRIPT: Script = Script::new(concat!(include_str!("monitoring.py"), "\0"), Some(&SAFE_POINT));

unsafe extern "C" fn safe_point(_: Object, _: Object) -> Object {
    // SAFETY: the interpreter calls this with its lock held.
    unsafe { Api::integer(super::pass_safe_point().into()) }
}

/// # Safety
/// The caller holds the lock of Python 3.12 or later.
pub unsafe fn request(api: &Api) {
    // SAFETY: by the contract above.
    unsafe { SCRIPT.call(api, c"request", 0) };
}
