//! The exported symbols. Each decodes its arguments, calls the core, and encodes the result.

#[macro_use]
mod export;

mod extensions;
#[cfg(not(test))]
mod forward;
mod gomp;
mod intel;
mod kmpc;
mod omp;
mod openacc;
mod placement;
mod profile;
mod services;
