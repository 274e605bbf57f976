//! Tests of the program, and of the library from outside. `cargo test --test integration adopt::` runs one module.

#[path = "../common/mod.rs"]
mod common;
mod probe;
mod trees;

mod adopt;
mod balance;
mod bench;
mod doctor;
mod exports;
mod headers;
mod install;
mod launcher;
mod layers;
mod loading;
mod musl;
mod offload;
mod profile;
mod python;
mod real_programs;
mod settings;
mod terminal;
mod tools;
mod windows;
