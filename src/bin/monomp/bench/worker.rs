//! The child process that loads one runtime and takes one sample.
//!
//! The worker ends through `exit`, which lets libomp remove its file in /dev/shm.

use super::abi::{self, Abi, AbiName, Gnu, Library, Llvm, Vcomp};
use super::case::Case;
use super::protocol::{Job, NEVER, PREFIX};
use super::{kernels, timing};
use crate::system;
use anyhow::Result;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

pub fn serve(runtime: &Path, job: &str) -> Result<()> {
    let job: Job = serde_json::from_str(job)?;
    let library = Library::load(runtime)?;
    match job.abi {
        AbiName::Gnu => measure::<Gnu>(&library, job),
        AbiName::Llvm => measure::<Llvm>(&library, job),
        AbiName::Vcomp => measure::<Vcomp>(&library, job),
    }
}

fn measure<A: Abi>(library: &Library, Job { case, threads, allowed, .. }: Job) -> Result<()> {
    A::bind(library)?;
    abi::set_default_team(threads);
    // Even a team of one is timed with a pool in place, as in a real program: malloc is cheaper without threads.
    A::parallel(Some(threads.max(2)), |_| {});
    if case == Case::Nested {
        abi::allow_nesting::<A>(library);
    }
    println!("\n{PREFIX}ready");
    std::io::stdin().read_exact(&mut [0])?;

    let kernel = |count| kernels::run::<A>(case, threads, count);
    let figure = if case == Case::BreakEven {
        let alone = |steps| kernels::compute(steps * i64::from(threads));
        timing::break_even(allowed, alone, |steps| kernels::shared_work::<A>(threads, steps))
    } else {
        Some(timing::per_operation(allowed, kernel))
    };
    println!("\n{PREFIX}{}", figure.map_or(NEVER.to_owned(), |nanoseconds| nanoseconds.to_string()));
    while case.copies() > 1 && !system::is_readable(&std::io::stdin(), Duration::ZERO) {
        kernel(4);
    }
    Ok(())
}
