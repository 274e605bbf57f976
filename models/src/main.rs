//! Models of the library's protocols, compiled from its own sources. See docs/testing.md.

extern crate alloc;
extern crate checker as core;

include!("../library.rs");

mod construct_counts;
mod counts;
mod omp;
mod programs;
mod protocols;
mod runner;
mod sys;

fn main() -> std::process::ExitCode {
    let models = [protocols::models(), runner::sampled_models(), counts::models(), construct_counts::models()];
    runner::main(models.into_iter().flatten().collect())
}
