//! Names, files and lines.

use super::*;

fn build(compiler: Compiler, flags: &str, output: &Path) {
    let flags: Vec<_> = ["-fopenmp", "-O0"].into_iter().chain(flags.split_whitespace()).collect();
    compiler.build_to(Path::new("tests/integration/profile/names.cpp"), &flags, output);
}

fn objcopy(arguments: &[&str], directory: &Path) {
    common::command("objcopy").args(arguments).current_dir(directory).run().success();
}

#[test]
fn debug_information_gives_the_line_of_the_pragma() {
    let line = line_of(SHAPES, "the line of even");
    for compiler in Compiler::C {
        let (outcome, report) = profile(&shapes(compiler), "even");
        let even = region(&report, "even");
        assert!(even["file"].as_str().unwrap().ends_with(SHAPES) && even["line"] == line, "{even}");
        assert_eq!(
            fs::canonicalize(even["library"].as_str().unwrap()).unwrap(),
            fs::canonicalize(shapes(compiler)).unwrap()
        );
        assert!(outcome.stderr.contains(&format!("shapes.c:{line})")), "{outcome}");
    }
}

#[test]
fn a_stripped_binary_is_named_from_its_exports_and_demangled() {
    let scratch = common::scratch();
    let program = scratch.join("program");
    for (compiler, flags) in [(Compiler::Gxx, ""), (Compiler::Clangxx, ""), (Compiler::Gxx, "-fno-pie -no-pie")] {
        build(compiler, &format!("-rdynamic -s {flags}"), &program);
        let (_, report) = profile(&program, "");
        let relax = region(&report, "grid::relax");
        assert_eq!((&relax["function"], &relax["symbol"]), (&"grid::relax(int, char const*)".into(), &Value::Null));
    }
}

#[test]
fn a_separate_debug_file_is_used_and_a_rebuilt_binary_is_not() {
    let scratch = common::scratch();
    let (program, saved) = (scratch.join("program"), scratch.join("saved"));
    build(Compiler::Gxx, "-g -Wl,--build-id", &program);
    objcopy(&["--only-keep-debug", "program", "program.debug"], &scratch);
    objcopy(&["--strip-all", "--add-gnu-debuglink=program.debug", "program"], &scratch);
    common::command(&program).on_monomp().env("MONOMP_PROFILE", &saved).run().success();
    let (_, report) = profile_with(|command| command.arg("--read").arg(&saved));
    assert_eq!(region(&report, "grid::smooth via for_each")["line"], 4);

    build(Compiler::Gxx, "-g -O1 -Wl,--build-id", &program);
    let (outcome, report) = profile_with(|command| command.arg("--read").arg(&saved));
    assert!(outcome.success().stderr.contains("has changed since it was profiled"));
    assert_eq!(list(&report["regions"]).iter().filter(|region| region["function"].is_null()).count(), 3);
}

#[test]
fn any_symbol_stays_text() {
    const NAME: &str = "a\"},\\<b>\x1b[2J\né";
    let scratch = common::scratch();
    let (program, trace) = (scratch.join("pro\"gram\n"), scratch.join("trace.json"));
    build(Compiler::Gxx, "", &program);
    objcopy(&[&format!("--redefine-sym=renamed._omp_fn.0={NAME}._omp_fn.0"), "pro\"gram\n"], &scratch);
    let (outcome, report) = profile_with(|command| command.arg("--trace").arg(&trace).arg(&program));
    assert_eq!(region(&report, NAME)["calls"], 1);
    assert!(list(&read_json(&trace)["traceEvents"]).iter().any(|event| event["name"] == NAME));
    assert!(!outcome.stderr.contains('\x1b') && outcome.stderr.contains(r"\x1b[2J\né"), "{outcome}");
}

#[test]
fn a_very_long_name_is_whole_in_the_json_and_abridged_elsewhere() {
    let (scratch, name) = (common::scratch(), "long".repeat(25_000));
    let (program, trace) = (scratch.join("program"), scratch.join("trace.json"));
    build(Compiler::Gxx, "", &program);
    objcopy(&[&format!("--redefine-sym=renamed._omp_fn.0={name}._omp_fn.0"), "program"], &scratch);
    let (outcome, report) = profile_with(|command| command.arg("--trace").arg(&trace).arg(&program));
    assert_eq!(region(&report, &name)["calls"], 1);
    let table = outcome.success().stderr;
    assert!(table.contains("long... (") && table.len() < 5000, "{table}");
    assert!(!fs::read_to_string(trace).unwrap().contains(&name));
}
