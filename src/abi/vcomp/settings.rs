//! In vcomp140.dll the team size, `dynamic` and `nested` belong to the process. Here they stay each thread's own, so
//! that every ABI sees them, and a thread takes up the others' changes when it next comes through that DLL.

use crate::process::current_thread;
use crate::sync::Mutex;
use crate::sys::tls;
use core::ffi::c_int;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};

// These are the library's own exports, which take any number.
unsafe extern "C" {
    safe fn omp_set_num_threads(count: c_int);
    safe fn omp_set_dynamic(on: c_int);
    safe fn omp_set_nested(on: c_int);
    safe fn omp_get_max_threads() -> c_int;
    safe fn omp_get_dynamic() -> c_int;
    safe fn omp_get_nested() -> c_int;
    safe fn omp_in_parallel() -> c_int;
}

struct Setting {
    apply: extern "C" fn(c_int),
    /// The number of its last change, above the value.
    latest: AtomicU64,
}

static CHANGES: AtomicU32 = AtomicU32::new(0);
static CHANGING: Mutex<()> = Mutex::new(());
static NUM_THREADS: Setting = Setting::new(omp_set_num_threads);
static DYNAMIC: Setting = Setting::new(omp_set_dynamic);
static NESTED: Setting = Setting::new(omp_set_nested);

impl Setting {
    const fn new(apply: extern "C" fn(c_int)) -> Self {
        Self { apply, latest: AtomicU64::new(0) }
    }

    fn change(&self, value: c_int) {
        catch_up();
        (self.apply)(value);
        // OpenMP 2.0 leaves a call inside a region undefined. Here it lasts as long as the region, as in later versions.
        if current_thread().is_outside_regions() {
            CHANGING.with(|()| {
                let before = CHANGES.load(SeqCst);
                self.latest.store(u64::from(before.wrapping_add(1)) << 32 | u64::from(value as u32), SeqCst);
                CHANGES.store(before.wrapping_add(1), SeqCst);
                tls::vcomp().changes_seen.update(|seen| if seen == before { before.wrapping_add(1) } else { seen });
            });
        }
    }
}

#[inline(always)]
pub fn catch_up() {
    if tls::vcomp().changes_seen.get() != CHANGES.load(SeqCst) {
        take_up_changes();
    }
}

/// A thread inside a region has its team's settings.
#[cold]
fn take_up_changes() {
    if current_thread().is_outside_regions() {
        let seen = tls::vcomp().changes_seen.replace(CHANGES.load(SeqCst));
        for setting in [&NUM_THREADS, &DYNAMIC, &NESTED] {
            let latest = setting.latest.load(SeqCst);
            if latest != 0 && ((latest >> 32) as u32).wrapping_sub(seen) as i32 > 0 {
                (setting.apply)(latest as c_int);
            }
        }
    }
}

fn ask(query: extern "C" fn() -> c_int) -> c_int {
    catch_up();
    query()
}

export! {
    fn _vcomp140_omp_set_num_threads(count: c_int) { NUM_THREADS.change(count) }
    fn _vcomp140_omp_set_dynamic(on: c_int) { DYNAMIC.change(on) }
    fn _vcomp140_omp_set_nested(on: c_int) { NESTED.change(on) }
    fn _vcomp140_omp_get_max_threads() -> c_int { ask(omp_get_max_threads) }
    fn _vcomp140_omp_get_dynamic() -> c_int { ask(omp_get_dynamic) }
    fn _vcomp140_omp_get_nested() -> c_int { ask(omp_get_nested) }
    /// A team of one counts, unless an `if` clause made it so.
    fn _vcomp140_omp_in_parallel() -> c_int { omp_in_parallel() | c_int::from(tls::vcomp().is_in_parallel.get()) }
}
