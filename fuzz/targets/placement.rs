//! The placement variables, from their text to each thread's place. An input is an environment.
#![no_main]

use monomp_fuzz::settings::{Entry, Reading, Settings};
use monomp_fuzz::{place_laws, sysfs::Tree};
use std::sync::LazyLock;

static MACHINES: LazyLock<[Tree; 3]> = LazyLock::new(|| [Tree::uniform(2, 2, 2), Tree::hybrid(), Tree::without_sys(5)]);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let environment: Vec<Entry> = input.split(|&byte| byte == b'\n').filter_map(Entry::split).collect();
    let affinity = Reading::new(Settings::default(), &environment).settings.affinity;
    let tree = &MACHINES[input.len() % MACHINES.len()];
    place_laws::check_machine(&|path| tree.read(path), &tree.cpus, &affinity, input.len() as u32 % 19 + 1);
});
