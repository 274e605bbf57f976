//! The library's parsers, built by themselves, with the checks that its property tests make.

extern crate alloc;

#[path = "../src/dialect.rs"]
pub mod dialect;
#[path = "../src/places/mod.rs"]
pub mod places;
#[path = "../src/settings/mod.rs"]
pub mod settings;
#[path = "../src/sys"]
pub mod sys {
    pub use linux::{cgroup, sysfs};

    pub mod common {
        pub mod machine;
    }
    mod linux {
        pub mod cgroup;
        pub mod sysfs;
    }
}

#[path = "../src/places/tests/laws.rs"]
pub mod place_laws;
#[path = "../src/settings/tests/laws.rs"]
pub mod setting_laws;
#[path = "../src/places/tests/sysfs.rs"]
pub mod sysfs;
