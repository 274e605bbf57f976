//! What a new worker would inherit from the thread that needs it. One from the pool serves only if it is the same in
//! all of that, since an ordinary user cannot lower a nice value, and a seccomp filter may forbid setting a mask.

use super::Thread;
use crate::config;
use crate::sys::thread::{self, Scheduling};

#[derive(Clone, Copy, PartialEq)]
pub struct Heritage {
    scheduling: Scheduling,
    confinement: i32,
    pub stack_sizes: [usize; 2],
}

/// Where regions set masks, each worker sets its own, so any will do.
fn scheduling_of(os_id: i32) -> Scheduling {
    let mut scheduling = Scheduling::of(os_id);
    if config::get().sets_masks() {
        scheduling.cpus = 0;
    }
    scheduling
}

impl Heritage {
    pub fn of_caller() -> Self {
        let stack_sizes = config::get().stack_sizes();
        Self { scheduling: scheduling_of(0), confinement: thread::confinement(), stack_sizes }
    }

    /// Of an idle worker as it is now: the program may have changed it inside a region.
    pub fn of_worker(worker: &Thread) -> Option<Self> {
        Some(Self { scheduling: scheduling_of(worker.os_id.get()), ..worker.heritage.get()? })
    }
}
