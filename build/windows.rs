//! Builds the DLLs that the program carries on Windows: the core, and the forwarders that take the peers' names.
//!
//! A forwarder has no code. Its exports lead to the core's, and it imports the core, so that the loader looks for that
//! wherever it found the forwarder.

use crate::embed::{attempt, c_compiler, compile_library};
use object::Object;
use object::read::pe::PeFile64;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// threadpoolctl looks only at files whose names start as a peer's does.
const CORE: &str = "libgomp-monomp-0";
/// What tells a core from a forwarder.
const MARK: &str = "monomp_first_copy";
/// What starts the core's name for an export of vcomp140.dll that differs from the other peers'.
const MICROSOFTS: &str = "_vcomp140_";

pub fn build(out: &Path) -> Vec<PathBuf> {
    // A program that is linked straight against the core imports it by this name.
    let name = out.join("core.def");
    fs::write(&name, format!("LIBRARY \"{CORE}.dll\"\n")).expect("cannot write the library's definition");
    let bytes = compile_library(out, "gomp_monomp.dll", &name.display().to_string());
    let core = out.join(format!("{CORE}.dll"));
    fs::write(&core, &bytes).expect("cannot write the library");

    let exports = PeFile64::parse(&*bytes).and_then(|file| file.exports()).expect("cannot read the library's exports");
    let names: BTreeSet<&str> = exports.iter().filter_map(|export| str::from_utf8(export.name()).ok()).collect();
    let public = names.iter().filter(|name| **name != MARK && !name.starts_with(MICROSOFTS));
    let mut routes: BTreeMap<String, &str> = public.map(|&name| (name.into(), name)).collect();
    routes.extend(names.iter().filter_map(|&name| Some((in_intel_fortran(name)?, name))));
    let general = build_forwarder(out, "forwarder.dll", "libomp.dll", &routes);
    routes.extend(names.iter().filter_map(|&name| Some((name.strip_prefix(MICROSOFTS)?.into(), name))));
    vec![core, general, build_forwarder(out, "vcomp140.dll", "vcomp140.dll", &routes)]
}

/// On Windows, Intel's Fortran compiler calls `omp_get_thread_num_` by the name `OMP_GET_THREAD_NUM`.
fn in_intel_fortran(name: &str) -> Option<String> {
    let stem = name.strip_suffix('_').filter(|stem| !stem.ends_with("_8") && !stem.ends_with('.'))?;
    (stem.starts_with("omp_") || stem.starts_with("kmp_")).then(|| stem.to_uppercase().replace("_MP_", "_mp_"))
}

/// `routes` leads from each name to the core's. The loader ignores `own_name`, but a program that is linked straight
/// against the file imports that.
fn build_forwarder(out: &Path, file: &str, own_name: &str, routes: &BTreeMap<String, &str>) -> PathBuf {
    let mut definition = format!("LIBRARY {own_name}\nIMPORTS\n{MARK} = \"{CORE}\".{MARK}\nEXPORTS\n");
    definition.extend(routes.iter().map(|(name, target)| format!("\"{name}\" = \"{CORE}.{target}\"\n")));
    fs::write(out.join("forwarder.def"), definition).expect("cannot write a forwarder's definition");
    let mut linker = c_compiler();
    linker.current_dir(out).args(["-shared", "-nostdlib", "-s", "forwarder.def", "-o", file]);
    linker.args(["-Wl,--entry=0,--no-insert-timestamp", &format!("-Wl,--undefined=__imp_{MARK}")]);
    attempt(&mut linker).unwrap_or_else(|message| panic!("{message}"));
    out.join(file)
}
