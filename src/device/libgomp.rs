//! GCC's devices, which the real libgomp drives. It is loaded at the first call about a device, and only if it has a
//! plug-in to use. It is given no region and no task of the host's, so it starts no thread.

use super::{Devices, Vendor};
use crate::config;
use crate::settings::TargetOffload;
use crate::sync::{AtomicRef, Mutex};
use crate::sys::vendor::{self, Search};
use crate::sys::{cpus, environment, errno::Errno};
use alloc::{format, string::String, vec::Vec};

/// Each plug-in's name, by the number that its images carry.
const PLUGINS: [(i32, &str); 2] = [(5, "libgomp-plugin-nvptx.so.1"), (8, "libgomp-plugin-gcn.so.1")];
/// The capability of a plug-in whose devices run the host's own code, and so need no image.
const NATIVE_EXECUTION: usize = 1 << 1;
const ACC_DEVICE_NOT_HOST: usize = 4;

/// One file's code for one kind of device.
#[derive(Clone, Copy, PartialEq)]
pub struct Image {
    pub version: u32,
    /// Starts with the bounds of an array, which holds the host's version of each region.
    pub host_table: usize,
    pub kind: i32,
    pub code: usize,
}

struct Registry {
    images: Vec<Image>,
    /// Once it is here, it knows of every image.
    libgomp: Option<Vendor>,
}

struct Connection {
    vendor: Vendor,
    /// Of the devices for OpenMP.
    count: i32,
    /// The kinds that have a device.
    kinds: Vec<i32>,
    runs_host_code: bool,
}

/// Why there is no device.
struct Absence {
    cause: String,
    /// Whether the program has code that was meant for one.
    matters: bool,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { images: Vec::new(), libgomp: None });
static OUTCOME: AtomicRef<Result<Connection, Absence>> = AtomicRef::new();

impl Image {
    /// # Safety
    /// The image is what the program gave to that routine.
    unsafe fn pass_to(self, libgomp: Vendor, routine: &str) {
        // SAFETY: the caller's promise.
        unsafe { libgomp.must_call(routine, &[self.version as usize, self.host_table, self.kind as usize, self.code]) };
    }

    fn holds(self, region: usize) -> bool {
        // SAFETY: a registered image's file is loaded, and its table is as described.
        unsafe {
            let [first, end] = *(self.host_table as *const [*const usize; 2]);
            first != end && core::slice::from_raw_parts(first, end.offset_from_unsigned(first)).contains(&region)
        }
    }
}

/// Starts no device: libgomp must first hear of what every image requires, and a driver does not survive a fork.
///
/// # Safety
/// The image is as GCC makes it, and stays loaded until it is unregistered.
pub unsafe fn register(image: Image) {
    REGISTRY.with(|registry| {
        registry.images.push(image);
        // SAFETY: the caller's promise.
        registry.libgomp.inspect(|&libgomp| unsafe { image.pass_to(libgomp, "GOMP_offload_register_ver") });
        if OUTCOME.get().is_some_and(Result::is_err) {
            OUTCOME.take();
        }
    });
}

/// # Safety
/// The image was registered.
pub unsafe fn unregister(image: Image) {
    REGISTRY.with(|registry| {
        registry.images.retain(|known| *known != image);
        // SAFETY: the caller's promise.
        registry.libgomp.inspect(|&libgomp| unsafe { image.pass_to(libgomp, "GOMP_offload_unregister_ver") });
    });
}

fn outcome() -> &'static Result<Connection, Absence> {
    OUTCOME.get().unwrap_or_else(decide)
}

/// No lock is held while libraries load, since their constructors come back here. Threads that race each do the work.
#[cold]
fn decide() -> &'static Result<Connection, Absence> {
    loop {
        let images = REGISTRY.with(|registry| registry.images.clone());
        let matters = !images.is_empty() && super::policy() != TargetOffload::Disabled;
        let found = Errno::preserved(|| connect(&images)).map_err(|cause| Absence { cause, matters });
        let publish = |registry: &mut Registry| (registry.images == images).then(|| OUTCOME.get_or_make(|| found));
        if let Some(outcome) = REGISTRY.with(publish) {
            return outcome;
        }
    }
}

fn connect(images: &[Image]) -> Result<Connection, String> {
    const NO_CODE: &str = "the program carries no code for one";
    let search = Search::for_user_of(images.first().map(|image| image.host_table)).ok_or(NO_CODE)?;
    let wanted = || PLUGINS.into_iter().filter(|(kind, _)| images.iter().any(|image| image.kind == *kind));
    let files: Vec<_> = PLUGINS.into_iter().filter_map(|(kind, name)| Some((kind, search.plugin(name)?))).collect();
    let not_found = |name| format!("{name} was not found");
    if files.is_empty() {
        let causes: Vec<_> = wanted().map(|(_, name)| not_found(name)).collect();
        return Err(if causes.is_empty() { NO_CODE.into() } else { causes.join("; ") });
    }
    // Asking for a setting fixes them all, so it waits until there is a plug-in.
    if super::policy() == TargetOffload::Disabled {
        return Err("OMP_TARGET_OFFLOAD is disabled".into());
    }
    // libgomp would move the data of such a program to the device, and then run its regions on the host.
    if images.is_empty()
        && vendor::has_gnu_device_regions()
        && !files.iter().any(|(_, file)| vendor::open(file).is_ok_and(|plugin| runs_host_code(Vendor(plugin))))
    {
        return Err(NO_CODE.into());
    }

    let libgomp = load(&search)?;
    // Once a plug-in is loaded libgomp finds it by name, even from where `adopt` has moved it.
    let plugins: Vec<_> = files.iter().map(|(kind, file)| (*kind, vendor::open(file).map(Vendor))).collect();
    // SAFETY: the first takes nothing, and the second a kind of device.
    let [count, accelerators] = unsafe {
        [libgomp.try_call("omp_get_num_devices", &[]), libgomp.try_call("acc_get_num_devices", &[ACC_DEVICE_NOT_HOST])]
            .map(|count| count.unwrap_or(0) as i32)
    };
    if count == 0 && accelerators == 0 {
        let cause = |(kind, name)| match plugins.iter().find(|(known, _)| *known == kind) {
            None => not_found(name),
            Some((_, Err(error))) => format!("{name} cannot be loaded: {error}"),
            Some((_, Ok(plugin))) => format!("{} finds no device that can run it", plugin.0.path()),
        };
        let causes: Vec<_> = wanted().map(cause).collect();
        return Err(if causes.is_empty() { "libgomp's plug-ins find none".into() } else { causes.join("; ") });
    }
    // SAFETY: it takes what the program requires, or nothing before GCC 13.
    let has_devices =
        |plugin: Vendor| unsafe { plugin.try_call("GOMP_OFFLOAD_get_num_devices", &[0]) }.unwrap_or(0) as i32 > 0;
    let serving = || plugins.iter().filter_map(|(kind, plugin)| Some((*kind, *plugin.as_ref().ok()?)));
    let (kinds, serving): (_, Vec<_>) = serving().filter(|&(_, plugin)| has_devices(plugin)).unzip();
    Ok(Connection { vendor: libgomp, count, kinds, runs_host_code: serving.into_iter().any(runs_host_code) })
}

fn runs_host_code(plugin: Vendor) -> bool {
    // SAFETY: it takes no argument.
    unsafe { plugin.try_call("GOMP_OFFLOAD_get_caps", &[]) }.is_some_and(|all| all & NATIVE_EXECUTION != 0)
}

fn load(search: &Search) -> Result<Vendor, String> {
    // Its constructor holds the places against the caller's mask, and binds the caller to the first.
    let (before, config) = (cpus::allowed(), config::get());
    if config.sets_masks() {
        let _ = cpus::confine_self(&config.mask);
    }
    let loaded = search.load_libgomp();
    if cpus::allowed() != before {
        cpus::restore_self(&before);
    }
    let libgomp = Vendor(loaded?);
    Ok(REGISTRY.with(|registry| {
        *registry.libgomp.get_or_insert_with(|| {
            // SAFETY: they came from `register`.
            registry.images.iter().for_each(|image| unsafe { image.pass_to(libgomp, "GOMP_offload_register_ver") });
            libgomp
        })
    }))
}

fn note_absence(absence: &Absence) {
    warn_once!("this program's device code will run on the host: {}", absence.cause);
}

/// Under mandatory offloading nothing is said here, since what needs a device will end the program with the cause.
pub fn devices() -> Option<Devices> {
    match outcome() {
        Ok(Connection { vendor, count, .. }) => (*count > 0).then_some(Devices { vendor: *vendor, count: *count }),
        Err(absence) if absence.matters && super::policy() == TargetOffload::Default => {
            note_absence(absence);
            None
        }
        Err(_) => None,
    }
}

/// libgomp, if it has a device. OpenACC is then its business alone.
pub fn for_openacc() -> Option<Vendor> {
    let asks_for_host =
        || environment::get(c"ACC_DEVICE_TYPE").is_some_and(|it| it.to_bytes().eq_ignore_ascii_case(b"host"));
    match outcome() {
        Ok(connection) => Some(connection.vendor),
        Err(absence) if absence.matters && !asks_for_host() => {
            note_absence(absence);
            None
        }
        Err(_) => None,
    }
}

/// Why there is no device.
pub fn absence() -> &'static str {
    outcome().as_ref().err().map_or("libgomp's devices run only OpenACC", |absence| &absence.cause)
}

/// Says so if no device has code for a region, which libgomp will then run on the host without a word.
pub fn check_code(region: usize) {
    let Ok(connection) = outcome() else { return };
    let serves = |image: &Image| connection.kinds.contains(&image.kind) && image.holds(region);
    if !connection.runs_host_code
        && super::policy() == TargetOffload::Default
        && !REGISTRY.with(|registry| registry.images.iter().any(serves))
    {
        let file = crate::sys::origin::locate(region).path;
        warn_once!(
            "a target region of {} will run on the host: it was not compiled for the device",
            String::from_utf8_lossy(&file)
        );
    }
}
