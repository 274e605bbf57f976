//! The run-time schedule.

use crate::abi::export::narrow;
use crate::dialect::Dialect;
use crate::process::current_thread;
use crate::schedule::Plan;
use crate::settings::{RunSchedule, ScheduleKind::*};
use core::ffi::c_int;

const MONOTONIC: u32 = 1 << 31;

fn set(code: u32, chunk: c_int) {
    let kinds = [Static, Dynamic, Guided, Auto, Trapezoidal, StaticSteal];
    let Some(kind) = kinds.into_iter().find(|&kind| kind as u32 == code & !MONOTONIC) else {
        return warn_once!("omp_set_schedule was given kind {code:#x}, which is not an omp_sched_t; ignoring it");
    };
    let schedule = RunSchedule {
        kind,
        monotonic: code & MONOTONIC != 0,
        chunk: if kind == Auto { 0 } else { chunk.max(0) as u32 },
    };
    current_thread().change_icvs(|icvs| icvs.schedule = Some(schedule));
}

/// The kind and the chunk size.
fn get(dialect: Dialect) -> (u32, c_int) {
    let RunSchedule { kind, monotonic, chunk } = current_thread().icvs().schedule.unwrap_or(Plan::unset(dialect));
    (kind as u32 | if monotonic { MONOTONIC } else { 0 }, chunk.max((kind != Static).into()) as c_int)
}

/// gfortran's kinds have no monotonic bit.
fn get_for_gfortran() -> (u32, c_int) {
    let (kind, chunk) = get(Dialect::Gnu);
    (kind & !MONOTONIC, chunk)
}

export! {
    fn omp_set_schedule @"OMP_3.0" | ompc_set_schedule (kind: u32, chunk: c_int) as fortran { set(kind, chunk) }
    fn omp_set_schedule_8_ @"OMP_3.0" (kind: *const u32, chunk: *const i64) { set(*kind, narrow(*chunk)) }
    fn omp_get_schedule_8_ @"OMP_3.0" (kind: *mut u32, chunk: *mut i64) {
        let (code, size) = get_for_gfortran();
        (*kind, *chunk) = (code, size.into())
    }
}

// Only the symbol version says whose default an unset schedule has.
export_function!([("omp_get_schedule", ["OMP_3.0"])], fn(kind: *mut u32, chunk: *mut c_int) {
    (*kind, *chunk) = get(Dialect::Gnu)
});
export_function!([("omp_get_schedule_", ["OMP_3.0"])], fn(kind: *mut u32, chunk: *mut c_int) {
    (*kind, *chunk) = get_for_gfortran()
});
export_function!([("omp_get_schedule", ["VERSION"]), ("omp_get_schedule_", ["VERSION"])], default "@", missing "",
    fn(kind: *mut u32, chunk: *mut c_int) { (*kind, *chunk) = get(Dialect::Llvm) }
);
