//! Building one program, running its variants and judging them.

use crate::common::{self, Compiler, Outcome, Run};
use crate::directives::{Part, Plan, Variant};
use crate::setup::{self, RUNNER};
use crate::windows;
use libtest_mimic::{Completion, Failed};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

const CANNOT_SET_UP: i32 = 77;
const RUNNER_SLOWDOWN: u32 = 10;

pub fn test(source: &Path, compiler: Compiler) -> Result<Completion, Failed> {
    let plan = Plan::parse(&fs::read_to_string(source)?, compiler)?;
    if plan.variants.is_empty() || (plan.link_monomp && setup::on_peer()) {
        return Ok(Completion::ignored_with("not for this compiler or set-up"));
    }
    let built = common::scratch();
    let build = |part: &Part, extra: &[String]| match flags(&plan, part, extra) {
        flags if setup::is_for_windows() => windows::build(source, &plan, part, flags, &built),
        flags => build_for_linux(source, &plan, part, flags),
    };
    let build_part = |part: &Part| build(part, &["-shared".into()]);
    let libraries: Vec<String> = plan.libraries.iter().map(|part| build_part(part).display().to_string()).collect();
    let host = Part { compiler, openmp: !plan.plain_host, flags: Vec::new() };
    let mut files = vec![build(&host, &libraries)];
    files.extend(plan.plugins.iter().map(build_part));

    let mut completion = Completion::Completed;
    let mut failures = Vec::new();
    for variant in &plan.variants {
        let (outcome, runtimes) =
            if setup::is_for_windows() { (windows::run(&files, variant), Vec::new()) } else { run(&files, variant)? };
        if outcome.status.code() == Some(CANNOT_SET_UP) {
            completion = Completion::ignored_with(outcome.stdout.trim());
        } else if let Err(fault) = judge(&outcome, variant).and_then(|()| check_loaded(&runtimes, &outcome)) {
            failures.push(format!("{fault}\n{outcome}"));
        }
    }
    if failures.is_empty() { Ok(completion) } else { Err(failures.join("\n").into()) }
}

/// The language's standard and the warnings.
fn language_flags(compiler: Compiler) -> Vec<String> {
    // Later compilers deprecate spellings that the programs use on purpose.
    let is_strict = matches!(compiler.identity(), ("gcc", ..=12) | ("clang", ..=16));
    let standard = match compiler {
        Compiler::Gcc | Compiler::Clang => "gnu11",
        Compiler::Gxx | Compiler::Clangxx => "gnu++17",
        Compiler::Gfortran if is_strict => return vec!["-Wall".into(), "-Werror".into()],
        Compiler::Gfortran | Compiler::Flang => return Vec::new(),
    };
    let mut build = compiler.cc();
    build.std(standard).flags(["-idirafter", "include", "-pthread"]);
    build.warnings(true).extra_warnings(true).warnings_into_errors(is_strict);
    build.get_compiler().args().iter().map(|flag| flag.display().to_string()).collect()
}

fn flags(plan: &Plan, part: &Part, extra: &[String]) -> Vec<String> {
    let openmp = match part.compiler.identity().0 {
        _ if !part.openmp => "-Wno-unknown-pragmas",
        "icx" => "-qopenmp",
        _ => "-fopenmp",
    };
    let mut flags = language_flags(part.compiler);
    if matches!(part.compiler, Compiler::Clang | Compiler::Clangxx) {
        // clang warns of the comparison that it writes itself for a taskloop. Its OpenMP optimiser merges calls to
        // the runtime, even ones with different answers, and those calls are what is being tested.
        flags.extend(["-Wno-sign-compare", "-mllvm", "-openmp-opt-disable"].map(String::from));
    }
    // valgrind reads DWARF 4 from every compiler.
    let debug = if part.compiler == Compiler::Flang { "-g" } else { "-gdwarf-4" };
    flags.extend(["-O2", debug, openmp].map(String::from));
    [&flags, extra, &plan.flags, &part.flags].concat()
}

fn build_for_linux(source: &Path, plan: &Plan, part: &Part, mut flags: Vec<String>) -> PathBuf {
    if plan.link_monomp || setup::always_link_monomp() {
        flags.push(format!("-L{}", common::libdir().display()));
    }
    if flags.iter().any(|flag| flag == "-shared") {
        flags.push("-fPIC".into());
    }
    // LD_LIBRARY_PATH must beat any run path that the compiler adds.
    flags.extend(["-Wl,--enable-new-dtags", "-ldl", "-lm"].map(String::from));
    part.compiler.build(source, &flags)
}

/// Runs the program, which is the first of `files`. Also returns the OpenMP runtimes that it and its children loaded.
fn run(files: &[PathBuf], variant: &Variant) -> std::io::Result<(Outcome, Vec<PathBuf>)> {
    let (directory, logs) = (common::scratch(), common::scratch());
    let words: Vec<&Path> = RUNNER.iter().map(Path::new).chain(files.iter().map(PathBuf::as_path)).collect();
    let mut command = common::command(words[0]);
    command.args(&words[1..]).args(&variant.args).current_dir(&directory).on_monomp();
    command.env("LD_DEBUG", "files").env("LD_DEBUG_OUTPUT", logs.join("loader")).envs(variant.env.iter().cloned());
    let mut limit = variant.limit;
    if !RUNNER.is_empty() {
        command.env("CHECK_SLOW", "1");
        limit *= RUNNER_SLOWDOWN;
    }
    let outcome = command.run_within(limit);

    let mut runtimes = Vec::new();
    for log in fs::read_dir(&logs)? {
        let log = fs::read(log?.path())?;
        let log = String::from_utf8_lossy(&log);
        let loaded = log.lines().filter_map(|line| Some(PathBuf::from(line.split_once("calling init: ")?.1)));
        runtimes.extend(loaded.filter(|path| is_runtime(path)));
    }
    Ok((outcome, runtimes))
}

fn is_runtime(library: &Path) -> bool {
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    name.split(['.', '-', '_']).next().is_some_and(|stem| common::names::PEER_STEMS.contains(&stem))
}

fn check_loaded(runtimes: &[PathBuf], outcome: &Outcome) -> Result<(), String> {
    match runtimes.iter().find(|runtime| !setup::is_monomp(runtime)) {
        // Under Wine and on musl, the loader keeps no log, and there is no other runtime to be found.
        _ if setup::on_peer() || setup::is_for_windows() || setup::is_for_musl() => Ok(()),
        Some(peer) => Err(format!("loaded {}, which is not monomp", peer.display())),
        // Another library's constructor may meet a fatal error before monomp's own has run.
        None if outcome.stderr.starts_with("monomp: ") => Ok(()),
        None if runtimes.is_empty() => Err("loaded no OpenMP runtime".to_owned()),
        None => Ok(()),
    }
}

fn judge(outcome: &Outcome, variant: &Variant) -> Result<(), String> {
    let status = outcome.status.code().or(outcome.status.signal().map(|signal| -signal));
    if outcome.timed_out || status != Some(variant.status) {
        return Err(format!("expected status {}", variant.status));
    }
    expect_texts("stdout", &outcome.stdout, &variant.stdout)?;
    // A peer words its messages in its own way.
    if setup::on_peer() {
        return Ok(());
    }
    expect_texts("stderr", &outcome.stderr, &variant.stderr)?;
    match variant.stderr_lines.or(variant.stderr.is_empty().then_some(0)) {
        Some(lines) if outcome.stderr.lines().count() != lines => Err(format!("expected {lines} lines on stderr")),
        _ => Ok(()),
    }
}

fn expect_texts(stream: &str, printed: &str, texts: &[String]) -> Result<(), String> {
    let missing = texts.iter().find(|text| !printed.contains(text.as_str()));
    missing.map_or(Ok(()), |text| Err(format!("expected {text:?} on {stream}")))
}
