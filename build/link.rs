//! Linker arguments for the library.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// Every version node that a peer defines. A binary that asks for a missing one does not load.
const VERSION_NODES: &str = "VERSION \
    OMP_1.0 OMP_2.0 OMP_3.0 OMP_3.1 OMP_4.0 OMP_4.5 OMP_5.0 OMP_5.0.1 OMP_5.0.2 OMP_5.1 OMP_5.1.1 OMP_5.2 OMP_6.0 \
    GOMP_1.0 GOMP_2.0 GOMP_3.0 GOMP_4.0 GOMP_4.0.1 GOMP_4.5 GOMP_5.0 GOMP_5.0.1 GOMP_5.1 GOMP_5.1.1 GOMP_5.1.2 \
    GOMP_5.1.3 GOMP_6.0 GOMP_6.0.1 \
    OACC_2.0 OACC_2.0.1 OACC_2.5 OACC_2.5.1 OACC_2.6 OACC_2.6.1 GOACC_2.0 GOACC_2.0.1 GOACC_2.0.2 \
    GOMP_PLUGIN_1.0 GOMP_PLUGIN_1.1 GOMP_PLUGIN_1.2 GOMP_PLUGIN_1.3 GOMP_PLUGIN_1.4 VERS1.0";

pub fn configure() {
    if crate::is_for_windows() {
        // Nothing refers to the table of exports, or to the stubs. Windows has no symbol versions.
        return println!("cargo::rustc-cdylib-link-arg=-Wl,--no-gc-sections,--no-insert-timestamp");
    }
    // The nodes are empty: each export names its own versions, in src/abi/export/mod.rs.
    let script = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("versions.map");
    let nodes: String = VERSION_NODES.split_whitespace().map(|node| format!("{node} {{}};\n")).collect();
    fs::write(&script, nodes).expect("cannot write the version script");
    println!("cargo::rustc-env=MONOMP_VERSION_NODES={VERSION_NODES}");

    // No soname is set: the library stands in for runtimes of several. See src/bin/monomp/runtime/soname.rs.
    // nodelete: workers outlive a dlclose.
    let mut arguments = vec![format!("-Wl,--version-script={}", script.display())];
    arguments.extend(["-Wl,-z,nodelete", "-fuse-ld=lld"].map(String::from));
    arguments.extend(bundled_lld().map(|directory| format!("-B{}", directory.display())));
    for argument in arguments {
        println!("cargo::rustc-cdylib-link-arg={argument}");
    }
}

/// GNU ld refuses a second version script beside rustc's own, so the link uses the toolchain's lld.
fn bundled_lld() -> Option<PathBuf> {
    let sysroot = Command::new(env::var_os("RUSTC")?).args(["--print", "sysroot"]).output().ok()?.stdout;
    let sysroot = PathBuf::from(String::from_utf8(sysroot).ok()?.trim_end());
    Some(sysroot.join("lib/rustlib").join(env::var("HOST").ok()?).join("bin/gcc-ld")).filter(|path| path.exists())
}
