//! OpenMP allocators and their traits.
