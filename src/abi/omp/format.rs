//! The affinity format and display routines. libomp's header renames the C calls to `ompc_*`, and its Fortran
//! callers ask for `VERSION`, so each name tells its dialect.

use crate::abi::export::strings::{from_c, from_fortran, to_c, to_fortran};
use crate::affinity::{Position, display};
use crate::dialect::Dialect;
use crate::process::current_thread;
use core::ffi::c_char;

fn position(dialect: Dialect) -> Position {
    Position { dialect, ..current_thread().position() }
}

macro_rules! c_routines {
    ($dialect:expr, $prefix:literal, $versions:tt) => {
        export_function!([(concat!($prefix, "set_affinity_format"), $versions)], fn(format: *const c_char) {
            display::set_format(from_c(format))
        });
        export_function!([(concat!($prefix, "get_affinity_format"), $versions)],
            fn(buffer: *mut c_char, size: usize) -> usize { to_c(display::format_in_force($dialect), buffer, size) }
        );
        export_function!([(concat!($prefix, "display_affinity"), $versions)], fn(format: *const c_char) {
            display::print(from_c(format), position($dialect))
        });
        export_function!([(concat!($prefix, "capture_affinity"), $versions)],
            fn(buffer: *mut c_char, size: usize, format: *const c_char) -> usize {
                to_c(&display::capture(from_c(format), position($dialect)), buffer, size)
            }
        );
    };
}

/// The strings' lengths follow the other arguments. The results are `size_t` to libomp, and default integers,
/// which are their low half, to libgomp.
macro_rules! fortran_routines {
    ($dialect:expr, $versions:tt, $default:literal) => {
        export_function!([("omp_set_affinity_format_", $versions)], default $default, missing "",
            fn(format: *const c_char, length: usize) { display::set_format(from_fortran(format, length)) }
        );
        export_function!([("omp_get_affinity_format_", $versions)], default $default, missing "",
            fn(buffer: *mut c_char, size: usize) -> usize { to_fortran(display::format_in_force($dialect), buffer, size) }
        );
        export_function!([("omp_display_affinity_", $versions)], default $default, missing "",
            fn(format: *const c_char, length: usize) { display::print(from_fortran(format, length), position($dialect)) }
        );
        export_function!([("omp_capture_affinity_", $versions)], default $default, missing "",
            fn(buffer: *mut c_char, format: *const c_char, size: usize, length: usize) -> usize {
                to_fortran(&display::capture(from_fortran(format, length), position($dialect)), buffer, size)
            }
        );
    };
}

c_routines!(Dialect::Gnu, "omp_", ["OMP_5.0" "VERSION"]);
c_routines!(Dialect::Llvm, "ompc_", ["VERSION"]);
fortran_routines!(Dialect::Gnu, ["OMP_5.0"], "@@");
fortran_routines!(Dialect::Llvm, ["VERSION"], "@");
