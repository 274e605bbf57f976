//! What the tests run on and under, and the conditions that directives put on it.

use crate::common::{self, Compiler, Run};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

/// The words that go before each program.
pub static RUNNER: LazyLock<Vec<String>> =
    LazyLock::new(|| env::var("MONOMP_TEST_RUNNER").unwrap_or_default().split_whitespace().map(String::from).collect());

/// What the compilers build for.
static TARGET: LazyLock<String> = LazyLock::new(|| Compiler::Gcc.command().arg("-dumpmachine").run().stdout);

pub fn is_for_windows() -> bool {
    TARGET.contains("mingw")
}

pub fn is_for_musl() -> bool {
    TARGET.contains("musl")
}

pub fn is_monomp(library: &Path) -> bool {
    let real = fs::canonicalize(library).unwrap_or_default();
    real.file_name().is_some_and(|name| name.to_string_lossy().contains("monomp"))
}

/// Whether the tests were asked to run on another runtime, which checks the tests themselves.
pub fn on_peer() -> bool {
    if is_for_windows() {
        return !crate::windows::core().exists();
    }
    env::var_os("MONOMP_TEST_LIBDIR").is_some() && !is_monomp(&common::libdir().join("libgomp.so.1"))
}

pub fn always_link_monomp() -> bool {
    env::var_os("MONOMP_TEST_LINK").is_some_and(|value| value == "monomp")
}

/// Whether any word of the condition holds.
pub fn holds(condition: &str, compiler: Compiler) -> Result<bool, String> {
    condition.split_whitespace().try_fold(false, |any, word| Ok(word_holds(word, compiler)? || any))
}

fn word_holds(word: &str, compiler: Compiler) -> Result<bool, String> {
    let (family, version) = compiler.identity();
    let bound = |text: &str| text.parse::<u32>().map_err(|_| format!("{word:?} does not end in a major version"));
    if let Some((name, lowest)) = word.split_once(">=") {
        return Ok(word_holds(name, compiler)? && version >= bound(lowest)?);
    }
    if let Some((name, limit)) = word.split_once('<') {
        return Ok(word_holds(name, compiler)? && version < bound(limit)?);
    }
    match word {
        "gcc" | "clang" | "icx" | "flang" => Ok(word == family),
        "llvm" => Ok(!compiler.is_gnu()),
        "x86_64" | "aarch64" => Ok(TARGET.starts_with(word)),
        "valgrind" | "qemu" => Ok(RUNNER.first().is_some_and(|runner| runner.contains(word))),
        "linux" => Ok(!is_for_windows()),
        "windows" => Ok(is_for_windows()),
        "musl" => Ok(is_for_musl()),
        "peer" => Ok(on_peer()),
        _ => Err(format!("{word:?} is not a condition")),
    }
}
