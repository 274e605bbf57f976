//! The exported symbols. Each decodes its arguments, calls the core, and encodes the result.

#[macro_use]
mod export;

mod depend;
mod gomp;
mod kmpc;
mod monomp;
mod omp;
