//! Every variable's parser, and the affinity format. An input is an environment: `NAME=value` on each line.
#![no_main]

use monomp_fuzz::settings::Entry;
use monomp_fuzz::{place_laws, setting_laws};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let environment: Vec<Entry> = input.split(|&byte| byte == b'\n').filter_map(Entry::split).collect();
    let description = setting_laws::check_environment(&environment);
    serde_json::from_str::<serde_json::Value>(&description).expect("a description is JSON");
    place_laws::check_format(input);
});
