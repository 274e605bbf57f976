//! A call in each child that Python forks, once the interpreter is whole again and a thread can safely be started.

use super::api::{Api, Method, Object};
use super::script::Script;
use crate::sync::AtomicRef;

static ACTION: AtomicRef<fn()> = AtomicRef::new();
static IN_CHILD: Method = Method::without_arguments(c"in_child", in_child);
static SCRIPT: Script = Script::new(
    "import os\ndef register(_):\n    os.register_at_fork(after_in_child=in_child)\n    return 0\n\0",
    Some(&IN_CHILD),
);

unsafe extern "C" fn in_child(_: Object, _: Object) -> Object {
    ACTION.get().inspect(|action| action());
    // SAFETY: the interpreter calls this with its lock held.
    unsafe { Api::integer(0) }
}

/// Only the first call that holds the interpreter's lock counts.
pub fn after_each_fork(action: &'static fn()) {
    if let Some(api) = super::interpreter().filter(|api| api.holds_lock() && ACTION.get().is_none()) {
        ACTION.set(action);
        // SAFETY: the calling thread holds the lock.
        unsafe { SCRIPT.call(api, c"register", 0) };
    }
}
