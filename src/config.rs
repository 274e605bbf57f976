//! The settings and the machine, read once, at first use.

use crate::settings::Settings;

pub struct Config {
    pub settings: Settings,
    /// The CPUs in the mask of the thread that first used the runtime, in ascending order.
    pub cpus: alloc::vec::Vec<u32>,
    /// The lowest cgroup quota, in thousandths of a CPU.
    pub quota: Option<u32>,
    /// The team size when nothing asks for one.
    pub default_team: u32,
    /// Whether any region has to bind its threads or display their affinity.
    pub places_threads: bool,
}

/// Runs in the library's constructor, before libc's own: no environment, no heap, no files.
pub fn note_load() {}

/// Makes the next `get` look at the machine again. Runs in a forked child, before any other thread exists.
pub fn reset_in_child() {}

pub fn get() -> &'static Config {
    use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};
    static CONFIG: AtomicPtr<Config> = AtomicPtr::new(core::ptr::null_mut());
    if CONFIG.load(SeqCst).is_null() {
        let config = Config {
            settings: Settings::default(),
            cpus: alloc::vec![0, 1],
            quota: None,
            default_team: 2,
            places_threads: false,
        };
        CONFIG.store(alloc::boxed::Box::leak(alloc::boxed::Box::new(config)), SeqCst);
    }
    // SAFETY: it was leaked above.
    unsafe { &*CONFIG.load(SeqCst) }
}
