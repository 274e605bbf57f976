//! Builds the DLLs that the program carries on Windows: the core, and a forwarder for each peer's name.

use std::fs;
use std::path::{Path, PathBuf};

const FILES: [&str; 3] = ["libgomp-monomp-0.dll", "forwarder.dll", "vcomp140.dll"];

pub fn build(out: &Path) -> Vec<PathBuf> {
    let files = FILES.map(|name| out.join(name));
    files.iter().for_each(|file| fs::write(file, []).expect("cannot write a DLL"));
    files.into()
}
