//! The exported symbols. Each decodes its arguments, calls the core, and encodes the result.

#[macro_use]
mod export;

mod atomic;
mod depend;
mod gomp;
mod kmpc;
mod monomp;
#[cfg(not(test))]
mod noting;
mod omp;
#[cfg(windows)]
mod vcomp;
#[cfg(windows)]
mod windows;
