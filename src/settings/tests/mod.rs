//! The parsers: examples with their right values, seeded properties, and the page that the table generates.

mod examples;
mod laws;
mod manual;
mod properties;

use super::{Entry, Reading, Settings};
use alloc::{string::String, vec::Vec};
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no file of failures.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x6f6d70), failure_persistence: None, ..Config::default() }
}

fn with_reading<R>(environment: &[&str], look: impl FnOnce(Reading) -> R) -> R {
    let entries: Vec<Entry> = environment.iter().map(|text| Entry::split(text.as_bytes()).unwrap()).collect();
    look(Reading::new(Settings::default(), &entries))
}

/// The settings of an environment that has nothing wrong with it.
#[track_caller]
pub fn read(environment: &[&str]) -> Settings {
    assert_eq!(complaints(environment), [""; 0]);
    with_reading(environment, |reading| reading.settings)
}

fn complaints(environment: &[&str]) -> Vec<String> {
    with_reading(environment, |reading| reading.complaints(6))
}
