//! What MSVC emits under `/openmp`, which is OpenMP 2.0, and under `/Qpar`.
//!
//! Intel's runtime has these entry points too. Where Microsoft's own DLL behaves differently, its forwarder sends NAME
//! to the export `_vcomp140_NAME`.

mod atomics;
mod loops;
mod parallel;
mod settings;
mod sync;
