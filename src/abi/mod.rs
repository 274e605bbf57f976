//! The exported symbols. Each decodes its arguments, calls the core, and encodes the result.

#[macro_use]
mod export;

mod extensions;
mod intel;
mod openacc;
mod placement;
mod services;
