//! The readers of /proc and /sys. An input is the files' contents in the order they are read, with `|` between them.
#![no_main]

use monomp_fuzz::settings::{Entry, Reading, Settings};
use monomp_fuzz::{place_laws, sys::cgroup};
use std::cell::RefCell;

const REQUESTS: [&str; 5] = [
    "OMP_PLACES=ll_caches",
    "OMP_PLACES=numa_domains",
    "KMP_AFFINITY=verbose,norespect,scatter,granularity=die",
    "KMP_AFFINITY=balanced",
    "KMP_HW_SUBSET=1s,2tiles,1c:intel_core&1c:intel_atom,1t",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let files = RefCell::new(text.split('|'));
    // An empty piece is a missing file.
    let read = |_: &str| files.borrow_mut().next().filter(|file| !file.is_empty()).map(String::from);
    assert!(cgroup::quota(&read).is_none_or(|quota| quota.thousandths > 0));

    files.replace(text.split('|'));
    let environment = Vec::from_iter(Entry::split(REQUESTS[input.len() % REQUESTS.len()].as_bytes()));
    let affinity = Reading::new(Settings::default(), &environment).settings.affinity;
    place_laws::check_machine(&read, &[0, 1, 2, 3, 5, 8], &affinity, 7);
});
