//! Models of the library's protocols, compiled from its own sources. See docs/models.md.

extern crate alloc;
extern crate checker as core;

#[macro_use]
#[allow(dead_code, unused_macros)]
#[path = "../../src/report.rs"]
mod report;

/// Declares modules of the library. The models use only a part of each.
macro_rules! library {
    ($($name:ident $path:literal)*) => {$(
        #[allow(dead_code, unused_imports, unused_macros)]
        #[path = $path]
        mod $name;
    )*};
}

library! {
    affinity "../../src/affinity/mod.rs"
    config "../../src/config/mod.rs"
    dialect "../../src/dialect.rs"
    events "../../src/events.rs"
    hash "../../src/hash.rs"
    icv "../../src/icv.rs"
    lock "../../src/lock.rs"
    places "../../src/places/mod.rs"
    real_sys "../../src/sys/mod.rs"
    region "../../src/region/mod.rs"
    schedule "../../src/schedule/mod.rs"
    settings "../../src/settings/mod.rs"
    sync "../../src/sync/mod.rs"
    task "../../src/task/mod.rs"
    team "../../src/team/mod.rs"
    threadprivate "../../src/threadprivate.rs"
    workshare "../../src/workshare/mod.rs"
}

mod counts;
mod omp;
mod process;
mod programs;
mod protocols;
mod runner;
mod sys;

fn main() -> std::process::ExitCode {
    runner::main([protocols::models(), programs::models(), counts::models()].into_iter().flatten().collect())
}
