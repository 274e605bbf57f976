//! The library and the program on musl.
