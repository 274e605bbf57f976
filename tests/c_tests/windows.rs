//! Building a program with MinGW's libraries, and running it under Wine.
//!
//! `MONOMP_TEST_LIBDIR` holds every DLL that a program may need, and is the only place where Wine looks.

use crate::common::{self, Outcome, Run};
use crate::directives::{Part, Plan, Variant};
use std::fs;
use std::path::{Path, PathBuf};

pub fn core() -> PathBuf {
    common::libdir().join("libgomp-monomp-0.dll")
}

/// An import names the file that it was linked against, so the parts of a program share a `directory`.
pub fn build(source: &Path, plan: &Plan, part: &Part, mut flags: Vec<String>, directory: &Path) -> PathBuf {
    let kind = if flags.iter().any(|flag| flag == "-shared") { "dll" } else { "exe" };
    let number = fs::read_dir(directory).expect("cannot list the program's parts").count();
    let output = directory.join(format!("part{number}.{kind}"));
    if plan.link_monomp {
        flags.push(core().display().to_string());
    }
    // The import libraries are with the DLLs. Programs get as much stack as on Linux.
    flags.extend([format!("-L{}", common::libdir().display()), "-Wl,--stack,0x800000".into()]);
    part.compiler.build_to(source, &flags, &output);
    // Only the program's own directory comes before System32, which has a DLL of this name.
    let vcomp = common::libdir().join("vcomp140.dll");
    if vcomp.exists() {
        fs::copy(vcomp, directory.join("vcomp140.dll")).expect("cannot copy vcomp140.dll");
    }
    output
}

/// Runs the program, which is the first of `files`.
pub fn run(files: &[PathBuf], variant: &Variant) -> Outcome {
    let directory = common::scratch();
    let mut wine = common::command("wine");
    wine.args(files).args(&variant.args).current_dir(&directory);
    wine.env("WINEPATH", format!("Z:{}", common::libdir().display())).envs(variant.env.iter().cloned());
    let mut outcome = wine.run_within(variant.limit);
    for text in [&mut outcome.stdout, &mut outcome.stderr] {
        *text = text.replace("\r\n", "\n");
    }
    outcome
}
