// The library's core, from its own sources, for the models and for Miri.

#[macro_use]
#[allow(dead_code, unused_macros)]
#[path = "../src/report.rs"]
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
    affinity "../src/affinity/mod.rs"
    balance "../src/balance/mod.rs"
    config "../src/config/mod.rs"
    construct "../src/construct/mod.rs"
    dialect "../src/dialect.rs"
    events "../src/events/mod.rs"
    hash "../src/hash.rs"
    icv "../src/icv.rs"
    lock "../src/lock.rs"
    places "../src/places/mod.rs"
    process "../src/process.rs"
    python "../src/python/mod.rs"
    real_sys "../src/sys/mod.rs"
    region "../src/region/mod.rs"
    schedule "../src/schedule/mod.rs"
    settings "../src/settings/mod.rs"
    sync "../src/sync/mod.rs"
    task "../src/task/mod.rs"
    team "../src/team/mod.rs"
    threadprivate "../src/threadprivate.rs"
    workshare "../src/workshare/mod.rs"
}

/// Nothing listens to events here.
mod profile {
    pub fn start_from_settings(_: &crate::settings::Settings) {}
    pub fn reset_in_child() {}
}

mod ompt {
    pub fn begin_thread(_: &crate::team::Thread, _: &crate::settings::Settings) {}
    pub fn reset_in_child() {}
}

mod device {
    pub mod helpers {
        pub fn reset_in_child() {}
    }
}
