//! Builds the files that the program carries inside itself: the library, the stub and the launcher's libraries.
//!
//! `cargo install` installs only programs, so the program must hold everything that it loads into others.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const LIBRARY_NAME: &str = "libgomp-monomp.so.0";
/// Room for any file name.
const PLACEHOLDER_LENGTH: usize = 255;

pub fn build() {
    watch_sources();
    let out = PathBuf::from(variable("OUT_DIR"));
    let files = if crate::is_for_windows() { crate::windows::build(&out) } else { build_for_linux(&out) };

    let mut hasher = DefaultHasher::new();
    for file in files {
        fs::read(&file).unwrap_or_else(|error| panic!("cannot read {}: {error}", file.display())).hash(&mut hasher);
    }
    println!("cargo::rustc-env=MONOMP_CONTENT_KEY={:016x}", hasher.finish());
    // The tests use `cc` too, which cargo tells of the target only in a build script.
    println!("cargo::rustc-env=MONOMP_TARGET={}", target());
}

/// Everything but the program's own source goes into the embedded files.
fn watch_sources() {
    let sources = fs::read_dir("src").expect("cannot list src").map(|entry| entry.expect("cannot list src").path());
    for path in sources.filter(|path| !path.ends_with("bin")).chain(["Cargo.toml", "Cargo.lock"].map(PathBuf::from)) {
        if path.exists() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
    }
}

fn build_for_linux(out: &Path) -> Vec<PathBuf> {
    let mut files = vec![build_library(out), build_stub(out)];
    files.extend(["redirect", "watch", "preload"].map(|name| build_without_libc(out, name)));
    files
}

/// The bytes of the library as users get it. `file` is cargo's name for it.
pub fn compile_library(out: &Path, file: &str, link_argument: &str) -> Vec<u8> {
    let target = target();
    let directory = out.join("nested");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["rustc", "--lib", "--no-default-features", "--profile", "runtime", "--target", &target]);
    // The outer build holds the lock on its own directories.
    cargo.arg("--target-dir").arg(&directory).env("CARGO_BUILD_BUILD_DIR", &directory);
    cargo.arg("--").arg(format!("-Clink-arg={link_argument}"));
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CLIPPY_ARGS");
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CARGO_FEATURE_")) {
        cargo.env_remove(name);
    }
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        cargo.env(format!("CARGO_TARGET_{}_LINKER", target.to_uppercase().replace(['-', '.'], "_")), linker);
    }
    if variable("PROFILE") == "debug" {
        let settings = [
            ("DEBUG_ASSERTIONS", "true"),
            ("OVERFLOW_CHECKS", "true"),
            ("LTO", "off"),
            ("CODEGEN_UNITS", "16"),
            ("INCREMENTAL", "true"),
        ];
        cargo.envs(settings.map(|(name, value)| (format!("CARGO_PROFILE_RUNTIME_{name}"), value)));
    }

    // A build script is not told of --offline. The outer build has fetched what this one needs, unless it
    // ignored Cargo.lock, as `cargo install` does.
    let mut outcome = attempt(cargo.env("CARGO_NET_OFFLINE", "true"));
    if outcome.as_ref().is_err_and(|message| message.contains("offline")) {
        outcome = attempt(cargo.env("CARGO_NET_OFFLINE", env::var_os("CARGO_NET_OFFLINE").unwrap_or("false".into())));
    }
    outcome.unwrap_or_else(|message| panic!("{message}"));
    fs::read(directory.join(target).join("runtime").join(file)).expect("cannot read the library")
}

fn build_library(out: &Path) -> PathBuf {
    let mut bytes = compile_library(out, "libgomp_monomp.so", &format!("-Wl,-soname,{}", placeholder("MONOMP_SONAME")));
    crate::soname::vacate(&mut bytes, LIBRARY_NAME).expect("the library has no placeholder for a soname");
    let library = out.join(LIBRARY_NAME);
    fs::write(&library, bytes).expect("cannot write the library");
    library
}

/// Plain rustc builds the launcher's libraries, because `cargo package` leaves out a directory that has a manifest.
fn build_without_libc(out: &Path, name: &str) -> PathBuf {
    let library = out.join(format!("{name}.so"));
    // Under `cargo clippy` the wrapper lints this crate too.
    let wrapper = env::var_os("RUSTC_WORKSPACE_WRAPPER").filter(|wrapper| !wrapper.is_empty());
    let mut rustc = Command::new(wrapper.clone().unwrap_or_else(|| variable("RUSTC")));
    rustc.args(wrapper.map(|_| variable("RUSTC")));
    rustc.args([&format!("src/audit/{name}.rs"), "--crate-type=cdylib", "--edition=2024"]);
    rustc.args(["--target", &target(), "-Cpanic=abort", "-Copt-level=s", "-Clto", "-Cstrip=symbols"]);
    // musl's default allows no shared library.
    rustc.arg("-Ctarget-feature=-crt-static");
    rustc.args(["-Clink-arg=-nostdlib", "-Clink-arg=-Wl,-z,defs", "-Clink-arg=-Wl,-Bsymbolic", "-o"]).arg(&library);
    if let Some(linker) = env::var_os("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={}", linker.display()));
    }
    attempt(&mut rustc).unwrap_or_else(|message| panic!("{message}"));
    library
}

/// A library with no code: a soname, the version nodes, and a dependency on the real library.
fn build_stub(out: &Path) -> PathBuf {
    let stub = out.join("stub.so");
    let mut linker = c_compiler();
    linker.current_dir(out).args(["-shared", "-nostdlib", "-s", "-o"]).arg(&stub);
    linker.args(["-Wl,--version-script=versions.map", "-Wl,-z,noexecstack", "-Wl,--enable-new-dtags"]);
    linker.arg(format!("-Wl,-soname,{}", placeholder("MONOMP_STUB_SONAME")));
    linker.arg(format!("-Wl,-rpath,{}", placeholder("MONOMP_STUB_RUNPATH")));
    linker.args(["-Wl,--no-as-needed", "-L.", &format!("-l:{LIBRARY_NAME}")]);
    attempt(&mut linker).unwrap_or_else(|message| panic!("{message}"));
    stub
}

/// The linker that cargo is set to use, as for the library. Otherwise `cc` finds one, by `CC` or by the target's name.
pub fn c_compiler() -> Command {
    match env::var_os("RUSTC_LINKER") {
        Some(linker) => Command::new(linker),
        None => cc::Build::new().inherit_rustflags(false).get_compiler().to_command(),
    }
}

fn placeholder(label: &str) -> String {
    format!("{label:#<PLACEHOLDER_LENGTH$}")
}

pub fn attempt(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{program} failed:\n{}", String::from_utf8_lossy(&output.stderr)))
}

fn target() -> String {
    env::var("TARGET").expect("cargo sets TARGET")
}

fn variable(name: &str) -> OsString {
    env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"))
}
