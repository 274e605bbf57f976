//! Windows has no glibc, so an ELF file is judged as a recent one would load it.

pub fn version() -> (u32, u32) {
    (2, u32::MAX)
}
