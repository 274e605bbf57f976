//! Models of the library's protocols, compiled from its own sources. See docs/testing.md.

extern crate alloc;
extern crate checker as core;

include!("../library.rs");

mod counts;
mod omp;
mod programs;
mod protocols;
mod runner;
mod sys;

fn main() -> std::process::ExitCode {
    runner::main([protocols::models(), runner::sampled_models(), counts::models()].into_iter().flatten().collect())
}
