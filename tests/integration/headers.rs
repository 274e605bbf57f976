//! The files in include/: every compiler accepts them, and they declare what the library exports.
//! src/abi/services/header_tests.rs checks their constants and layouts.

use crate::common::{self, Compiler, Run};
use std::collections::BTreeSet;
use std::fs;

fn read(file: &str) -> String {
    fs::read_to_string(common::root().join(file)).unwrap()
}

fn exported() -> BTreeSet<String> {
    read("tests/integration/exports/released.txt")
        .lines()
        .map(|line| line.split(' ').next().unwrap().to_owned())
        .collect()
}

/// The last word of `text`.
fn last_name(text: &str) -> &str {
    text.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

fn c_routines() -> BTreeSet<String> {
    let source = read("include/omp.h") + &read("include/monomp.h");
    let is_routine = |name: &&str| ["omp_", "kmp_", "monomp_"].iter().any(|prefix| name.starts_with(prefix));
    source.split('(').map(last_name).filter(is_routine).map(String::from).collect()
}

#[test]
fn every_declared_routine_is_exported() {
    let (declared, exported) = (c_routines(), exported());
    assert!(declared.len() > 100, "found only {declared:?}");
    assert_eq!(Vec::from_iter(declared.difference(&exported)), Vec::<&String>::new());
}

#[test]
fn every_standard_routine_is_declared() {
    let declared = c_routines();
    for name in exported() {
        let is_variable = name.ends_with("_mem_alloc")
            || name.ends_with("_mem_space")
            || ["omp_null_allocator", "monomp_first_copy"].contains(&&*name);
        let is_routine =
            (name.starts_with("omp_") || name.starts_with("monomp_")) && !name.ends_with('_') && !is_variable;
        assert!(!is_routine || declared.contains(&name), "no header declares {name}");
    }
}

#[test]
fn every_fortran_interface_is_exported() {
    let (source, exported) = (read("include/omp_lib.f90").replace("&\n", ""), exported());
    let interfaces = source.split("\ncontains\n").next().unwrap().lines().filter(|line| line.contains('('));
    let mut count = 0;
    for (line, (_, rest)) in
        interfaces.filter_map(|line| Some((line, line.split_once("function ").or(line.split_once("subroutine "))?)))
    {
        let name = rest.split('(').next().unwrap().to_owned() + if line.ends_with("bind(c)") { "" } else { "_" };
        assert!(exported.contains(&name), "{name} is not exported");
        count += 1;
    }
    assert!(count > 100, "found only {count} interfaces");
}

/// The compilers look these types up by name, and check their shapes.
const PROGRAM: &str = "
#include <omp.h>
#include <monomp.h>
#include <omp.h>
int main(void) {
    int value = 0;
#ifdef _OPENMP
    omp_depend_t object;
    omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp depobj(object) depend(inout : value)
#pragma omp task detach(event) depend(depobj : object)
    omp_fulfill_event(event);
#pragma omp parallel firstprivate(value) allocate(omp_low_lat_mem_alloc : value)
#pragma omp critical(name) hint(omp_sync_hint_contended)
    value++;
#endif
    return value + monomp_get_max_threads();
}
";

#[test]
fn every_compiler_accepts_the_headers_without_a_warning() {
    let directory = common::scratch();
    let c = (Compiler::C, directory.write("program.c", PROGRAM), ["-std=c89", "-std=c17"]);
    let cxx = (Compiler::CXX, directory.write("program.cpp", PROGRAM), ["-std=c++98", "-std=c++20"]);
    for (compilers, source, standards) in [c, cxx] {
        for (compiler, standard) in
            compilers.into_iter().flat_map(|compiler| standards.map(|standard| (compiler, standard)))
        {
            for mode in ["-fopenmp", "-fno-exceptions"] {
                let mut command = compiler.command();
                command.args([
                    standard,
                    mode,
                    "-Iinclude",
                    "-fsyntax-only",
                    "-pedantic",
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                ]);
                command.arg(&source).current_dir(common::root()).run().success();
            }
        }
    }
}
