//! The settings and the machine, read once, at first use.
//!
//! A `Config` never changes and is never freed.

mod announce;
mod environment;
pub mod quota;
mod shadowed;

pub use announce::display_env;

use crate::places::{self, Machine, Places};
use crate::settings::{self, Entry, Reading, Settings, Summary};
use crate::sync::AtomicRef;
use crate::sys::{self, cgroup::Quota, cpus, errno::Errno, file};
use alloc::{string::String, vec::Vec};
use core::ffi::c_char;
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

#[derive(Clone)]
pub struct Config {
    pub settings: Settings,
    /// The CPUs that threads may use, in ascending order: `mask`, unless a setting says otherwise.
    pub cpus: Vec<u32>,
    /// The lowest cgroup quota at first use, in thousandths of a CPU.
    pub quota: Option<u32>,
    /// The directory of the cgroup that sets `quota`.
    pub quota_directory: Option<String>,
    /// The default team of a thread that has all those CPUs, at first use.
    pub default_team: u32,
    /// Whether any region has to bind its threads or display their affinity.
    pub places_threads: bool,
    /// The CPUs in the masks of the main thread and the one that first used the runtime, in ascending order.
    pub mask: Vec<u32>,
    /// Empty when threads are not bound.
    pub places: Places,
    /// Whether `cpus` differs from `mask`.
    confines: bool,
}

static CURRENT: AtomicRef<Config> = AtomicRef::new();
/// In a forked child, the parent's: its settings still hold.
static INHERITED: AtomicRef<Config> = AtomicRef::new();

#[inline(always)]
pub fn get() -> &'static Config {
    CURRENT.get().unwrap_or_else(first_use)
}

/// The settings in force, or else as they would be. This is not a first use, and prints nothing.
pub fn preview() -> Settings {
    let read = || {
        Errno::preserved(|| {
            Reading::new(Settings::default(), &environment::with_removed(environment::present())).settings
        })
    };
    CURRENT.get().or(INHERITED.get()).map_or_else(read, |config| config.settings.clone())
}

/// Runs in the library's constructor, or at first use if another's constructor gets there before. It opens no file.
pub fn note_load() {
    static NOTED: AtomicBool = AtomicBool::new(false);
    if !NOTED.swap(true, SeqCst) {
        sys::sandbox::note_load();
        environment::note_load();
    }
}

/// Makes the next `get` look at the machine again. Runs in a forked child, before any other thread exists.
pub fn reset_in_child() {
    if let Some(parents) = CURRENT.take() {
        INHERITED.set(parents);
    }
}

#[cold]
#[inline(never)]
fn first_use() -> &'static Config {
    Errno::preserved(|| {
        note_load();
        let quota = quota::read();
        if let Some(parents) = INHERITED.get() {
            let (config, _) = Config::new(parents.settings.clone(), cpus::allowed_to_process(), quota);
            return CURRENT.get_or_make(|| config);
        }
        let environment = environment::read();
        let reading = Reading::new(Settings::default(), &environment);
        if let Some(original) = shadowed::mask_before_pinning(&reading, &cpus::allowed()) {
            cpus::restore_self(&original);
        }
        let mask = cpus::allowed_to_process();
        let (config, machine) = Config::new(reading.settings.clone(), mask, quota);
        if let Ok(config) = CURRENT.replace(None, config) {
            announce::all(config, &reading, &machine);
        }
        get()
    })
}

impl Config {
    fn new(mut settings: Settings, mask: Vec<u32>, quota: Option<Quota>) -> (Self, Machine) {
        let (quota, quota_directory) = quota.map(|quota| (quota.thousandths, quota.directory)).unzip();
        let machine = Machine::survey(&file::read, &mask, &settings.affinity);
        if settings.one_thread_per_cpu {
            settings.all_threads = machine.cpus.len() as u32;
        }
        let (cpus, places, default_team) =
            (machine.cpus.clone(), machine.places.clone(), places::default_team(machine.cpus.len(), quota::latest()));
        let confines = cpus != mask;
        let places_threads = places.count() > 0 || confines || settings.display_affinity;
        (Self { settings, cpus, quota, quota_directory, default_team, places_threads, mask, places, confines }, machine)
    }

    /// Whether regions change their threads' masks: to a place, or else to `cpus`.
    pub fn sets_masks(&self) -> bool {
        self.places.count() > 0 || self.confines
    }

    /// The default team of the calling thread: one thread for each of its CPUs, within the quota as it is now.
    pub fn callers_default_team(&self) -> u32 {
        // Where regions set masks, the caller's may be what it inherited from a thread that was bound.
        places::default_team(if self.sets_masks() { self.cpus.len() } else { cpus::allowed().len() }, quota::recent())
    }

    /// The size of the next worker's stack, and one to make do with if that cannot be mapped.
    pub fn stack_sizes(&self) -> [usize; 2] {
        self.settings.stack_size.map_or_else(sys::thread::default_stack_sizes, |size| [size; 2])
    }

    pub fn stack_size(&self) -> usize {
        self.stack_sizes()[0]
    }
}

/// Changes the settings from now on, for the routines that do so.
pub fn change(edit: impl Fn(&mut Settings)) {
    loop {
        let old = get();
        let mut new = old.clone();
        edit(&mut new.settings);
        if new.settings == old.settings || CURRENT.replace(Some(old), new).is_ok() {
            return;
        }
    }
}

/// Applies more variables on top of the settings in force, as if the environment had held them.
pub fn amend<'a>(entries: &'a [Entry<'a>]) -> Reading<'a> {
    Errno::preserved(|| {
        loop {
            let old = get();
            let reading = Reading::new(old.settings.clone(), entries);
            let (mut new, machine) = Config::new(reading.settings.clone(), old.mask.clone(), quota::read());
            // Threads that are bound now have to be let go in their next region.
            new.places_threads |= old.places_threads;
            if let Ok(config) = if new.settings == old.settings { Ok(old) } else { CURRENT.replace(Some(old), new) } {
                announce::all(config, &reading, &machine);
                return reading;
            }
        }
    })
}

/// What an environment comes to on this machine, as JSON. It is not a first use, and prints nothing.
///
/// For this process it gives what is in force. `cap` is the one that the program has set, if any: 0 for none.
///
/// # Safety
/// `environment` is null, for this process's, or a null-terminated list of C strings.
pub unsafe fn describe(environment: *const *const c_char, cap: Option<u32>) -> String {
    Errno::preserved(|| {
        let in_force = CURRENT.get().or(INHERITED.get()).filter(|_| environment.is_null());
        let (then, now) = in_force.map(|_| (environment::at_first_use(), environment::present())).unwrap_or_default();
        let entries = match in_force {
            Some(_) => environment::read(),
            None if environment.is_null() => environment::with_removed(environment::present()),
            // SAFETY: the caller vouches for the list.
            None => unsafe { environment::listed(environment) },
        };
        let mut reading = Reading::new(Settings::default(), &entries);
        if let Some(config) = in_force {
            reading.settings = config.settings.clone();
        }
        if let Some(cap) = cap.filter(|_| environment.is_null()) {
            reading.settings.max_threads = cap;
        }
        // The caller may be bound to one place by now.
        let mask = CURRENT.get().map(|config| config.mask.clone()).unwrap_or_else(|| {
            shadowed::mask_before_pinning(&reading, &cpus::allowed()).unwrap_or_else(cpus::allowed_to_process)
        });
        let (config, machine) = Config::new(reading.settings.clone(), mask, quota::read());
        let problems = announce::shortfalls(&reading, &machine);
        let Config { cpus, quota, default_team, settings, .. } = config;
        reading.settings = settings;
        let summary = Summary { cpus: cpus.len(), quota, default_team, problems: &problems, then: &then, now: &now };
        settings::describe(&reading, &summary)
    })
}
