//! Team sizes, nesting, teams, tasks, time and pausing.

use crate::device::{self, Device, INITIAL_DEVICE};
use crate::process::{current_member, current_thread};
use crate::region::{share, size};
use crate::settings::MAX_ACTIVE_LEVELS;
use crate::sys::{clock, tls};
use crate::task::{EventHandle, Flags};
use crate::team::{Nesting, Teams, Thread};
use crate::{config, process};
use core::ffi::c_int;

/// A query that compilers put in every static loop, answered in its stub. A second copy of the library never
/// learns its TLS offset, so its stubs go on to their slots.
macro_rules! hot_query {
    ($name:literal, $field:ident + $plus:literal) => {
        export_code!(
            [($name, ["OMP_1.0" "VERSION"]), (concat!($name, "_"), ["OMP_1.0" "VERSION"])], default "@@", missing "",
            shortcut(
                $crate::sys::stub::return_local!(),
                offset = sym tls::STATIC_OFFSET,
                field = const core::mem::offset_of!(tls::Locals, $field),
                plus = const $plus,
            ),
            entry,
            extern "C" fn entry() -> u32 { tls::locals().$field.get() + $plus }
        );
    };
}

hot_query!("omp_get_thread_num", number + 0);
hot_query!("omp_get_num_threads", team_mates + 1);

/// Asking where a thread stands is not a first use: one that has never used the runtime is outside any region.
fn nesting() -> Nesting {
    Thread::if_known().map_or(Nesting::default(), |thread| thread.nesting())
}

fn ancestor(level: c_int) -> (c_int, c_int) {
    let found = u32::try_from(level).ok().and_then(|level| current_member().ancestor(level));
    found.map_or((-1, -1), |(number, size)| (number as c_int, size as c_int))
}

fn task_has(flags: Flags) -> c_int {
    Thread::if_known().is_some_and(|thread| thread.task().has(flags)).into()
}

fn set_num_threads(count: c_int) {
    if count < 1 {
        warn_once!("omp_set_num_threads was given {count}, but needs a positive number; using 1");
    }
    size::set_default(current_thread(), count.max(1) as u32);
}

fn set_max_active_levels(levels: c_int) {
    match u32::try_from(levels) {
        Ok(levels) => current_thread().change_icvs(|icvs| icvs.max_active_levels = levels.min(MAX_ACTIVE_LEVELS) as u8),
        Err(_) => warn_once!("omp_set_max_active_levels was given {levels}, but needs 0 or more; ignoring it"),
    }
}

fn set_nested(nested: bool) {
    let levels = current_thread().icvs().max_active_levels.into();
    set_max_active_levels(if nested { MAX_ACTIVE_LEVELS as c_int } else { 1.min(levels) });
}

/// 0 for success.
fn pause(kind: c_int, device: c_int) -> c_int {
    const SOFT: c_int = 1;
    const HARD: c_int = 2;
    // As in libgomp, another device has nothing to give up.
    let pause = |device| matches!(device, Device::Other(_)) || process::pause(kind == HARD);
    if matches!(kind, SOFT | HARD) && device::find(device).is_some_and(pause) { 0 } else { -1 }
}

export! {
    fn omp_set_num_threads @"OMP_1.0" | ompc_set_num_threads (count: c_int) as fortran, fortran8 { set_num_threads(count) }
    fn omp_get_max_threads @"OMP_1.0" () -> c_int as fortran { size::promise(current_thread()) as c_int }
    fn omp_get_thread_limit @"OMP_3.0" () -> c_int as fortran { current_thread().icvs().thread_limit as c_int }
    fn omp_set_dynamic @"OMP_1.0" | ompc_set_dynamic (on: c_int) as fortran, fortran8 {
        current_thread().change_icvs(|icvs| icvs.dynamic = on != 0);
        if on == 0 {
            share::keep_teams_steady(current_thread());
        }
    }
    fn omp_get_dynamic @"OMP_1.0" () -> c_int as fortran { current_thread().icvs().dynamic.into() }

    fn omp_in_parallel @"OMP_1.0" () -> c_int as fortran { (nesting().active_level > 0).into() }
    fn omp_get_level @"OMP_3.0" () -> c_int as fortran { nesting().level as c_int }
    fn omp_get_active_level @"OMP_3.0" () -> c_int as fortran { nesting().active_level as c_int }
    fn omp_get_ancestor_thread_num @"OMP_3.0" | ompc_get_ancestor_thread_num (level: c_int) -> c_int as fortran, fortran8 {
        ancestor(level).0
    }
    fn omp_get_team_size @"OMP_3.0" | ompc_get_team_size (level: c_int) -> c_int as fortran, fortran8 {
        ancestor(level).1
    }
    fn omp_set_nested @"OMP_1.0" | ompc_set_nested (on: c_int) as fortran, fortran8 { set_nested(on != 0) }
    fn omp_get_nested @"OMP_1.0" () -> c_int as fortran {
        (u32::from(current_thread().icvs().max_active_levels) > nesting().active_level.max(1)).into()
    }
    fn omp_set_max_active_levels @"OMP_3.0" | ompc_set_max_active_levels (levels: c_int) as fortran, fortran8 {
        set_max_active_levels(levels)
    }
    fn omp_get_max_active_levels @"OMP_3.0" () -> c_int as fortran { current_thread().icvs().max_active_levels.into() }
    fn omp_get_supported_active_levels @"OMP_5.0.1" () -> c_int as fortran { MAX_ACTIVE_LEVELS as c_int }
    fn omp_get_cancellation @"OMP_4.0" () -> c_int as fortran { config::get().settings.cancellation.into() }

    fn omp_get_num_teams @"OMP_4.0" () -> c_int as fortran { current_member().league().count as c_int }
    fn omp_get_team_num @"OMP_4.0" () -> c_int as fortran { current_member().league().number as c_int }
    fn omp_set_num_teams @"OMP_5.1" (count: c_int) as fortran, fortran8 {
        Teams { count: count.max(0) as u32, thread_limit: 0 }.set_defaults()
    }
    fn omp_get_max_teams @"OMP_5.1" () -> c_int as fortran { Teams::default().or_defaults().count as c_int }
    fn omp_set_teams_thread_limit @"OMP_5.1" (limit: c_int) as fortran, fortran8 {
        Teams { count: 0, thread_limit: limit.max(0) as u32 }.set_defaults()
    }
    fn omp_get_teams_thread_limit @"OMP_5.1" () -> c_int as fortran { Teams::default().or_defaults().thread_limit as c_int }

    fn omp_in_final @"OMP_3.1" () -> c_int as fortran { task_has(Flags::FINAL) }
    fn omp_in_explicit_task @"OMP_5.2" () -> c_int as fortran { task_has(Flags::EXPLICIT) }
    fn omp_get_max_task_priority @"OMP_4.5" () -> c_int as fortran { config::get().settings.max_task_priority as c_int }
    /// Fortran passes the event by value too.
    fn omp_fulfill_event @"OMP_5.0.1" | omp_fulfill_event_ @"OMP_5.0.1" (event: EventHandle) {
        // The event of a task that was cancelled is no longer awaited, through no fault of the caller's.
        if !event.fulfill() && !config::get().settings.cancellation {
            warn!("omp_fulfill_event was given a null event, or one that was already fulfilled; ignoring it");
        }
    }

    fn omp_display_env @"OMP_5.1" (verbose: c_int) as fortran, fortran8 { config::display_env(config::get(), verbose != 0) }

    fn omp_get_wtime @"OMP_2.0" () -> f64 as fortran { clock::now() as f64 / 1e9 }
    fn omp_get_wtick @"OMP_2.0" () -> f64 as fortran { clock::resolution() as f64 / 1e9 }

    fn omp_pause_resource @"OMP_5.0" (kind: c_int, device: c_int) -> c_int as fortran { pause(kind, device) }
    fn omp_pause_resource_all @"OMP_5.0" | __kmpc_pause_resource (kind: c_int) -> c_int as fortran { pause(kind, INITIAL_DEVICE) }
}
