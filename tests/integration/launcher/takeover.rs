//! However a program asks for a runtime, it gets monomp and nothing else.

use super::{launch, shell};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, HASHED_NAME, assert_on_monomp_alone};

#[test]
fn mixed_runtimes_become_one() {
    let scratch = common::scratch();
    let libraries = [probe::wheel(&scratch, "trees", HASHED_NAME), probe::library(Compiler::Clang)];
    let program = probe::program(Compiler::Gcc);
    assert_eq!(probe::runtimes(&common::command(&program).args(&libraries).run()).len(), 3);
    assert_on_monomp_alone(&launch(&program).args(&libraries).run(), 3);
}

#[test]
fn runtimes_opened_by_path_are_not_mapped() {
    let scratch = common::scratch();
    let names = ["libiomp5.so", "libomp-16.so.5", "libgomp-a49a47f9-24e2ab19.so.1"];
    let copies = names.map(|name| probe::copy(probe::peer(Compiler::Clang).1, scratch.join(name)));
    assert_on_monomp_alone(&launch(probe::host()).args(copies).arg(probe::library(Compiler::Clang)).run(), 1);
}

#[test]
fn runtimes_needed_by_path_are_not_mapped() {
    let scratch = common::scratch();
    let libraries = Compiler::C.map(|compiler| {
        let (name, file) = probe::peer(compiler);
        let library = probe::copy(probe::library(compiler), scratch.join(compiler.name()));
        probe::patch(&library, &["--replace-needed", &name, file.to_str().unwrap()]);
        library
    });
    assert_on_monomp_alone(&launch(probe::host()).args(libraries).run(), 2);
}

#[test]
fn libraries_with_similar_names_are_left_alone() {
    let scratch = common::scratch();
    let plain = Compiler::Gcc.build(probe::SOURCE.as_ref(), &["-shared", "-fPIC"]);
    let names = "libomptarget.so libompd.so libgomp-plugin-nvptx.so.1 libompi.so libiomp5_db.so libomp.so.debug \
        libiompstubs5.so libomp-helper.so libgomp.so.1.d/plugin.so mylibgomp.so.1";
    let paths: Vec<_> = names.split(' ').map(|name| probe::copy(&plain, scratch.join(name))).collect();
    let outcome = launch(probe::host()).args(&paths).run().success();
    for path in paths {
        assert!(probe::lines(&outcome, "mapped ").any(|mapped| path.as_os_str() == mapped), "{path:?}\n{outcome}");
    }
}

#[test]
fn children_run_on_monomp_even_if_they_reset_the_preloads() {
    for script in ["\"$0\"; exit $?", "LD_PRELOAD= \"$0\""] {
        assert_on_monomp_alone(&launch("sh").args(["-c", script]).arg(probe::program(Compiler::Clang)).run(), 1);
    }
}

#[test]
fn works_inside_itself() {
    let scratch = common::scratch();
    let nested = "\"$0\" run env XDG_CACHE_HOME=\"$2\" \"$0\" run \"$0\" run \"$1\"";
    assert_on_monomp_alone(&shell(nested).arg(probe::program(Compiler::Gcc)).arg(&*scratch).run(), 1);
    let [once, twice] = ["\"$0\" run env", "\"$0\" run \"$0\" run env"].map(|script| shell(script).run().success());
    assert_eq!(once.stdout, twice.stdout);
}

#[test]
fn the_users_preloads_and_auditors_are_kept() {
    let scratch = common::scratch();
    let preload = scratch
        .write("preload.c", "#include <stdio.h>\n__attribute__((destructor)) void end(void) { puts(\"preloaded\"); }");
    let auditor = scratch.write(
        "auditor.c",
        "#include <unistd.h>\nunsigned la_version(unsigned v) { return write(1, \"audited\\n\", 8) ? v : 0; }",
    );
    let [preload, auditor] = [preload, auditor].map(|source| Compiler::Gcc.build(&source, &["-shared", "-fPIC"]));
    let preloads = format!("{} {}", probe::peer(Compiler::Clang).1.display(), preload.display());
    let outcome = launch(probe::program(Compiler::Gcc)).env("LD_PRELOAD", preloads).env("LD_AUDIT", auditor).run();
    assert_on_monomp_alone(&outcome, 1);
    // The auditor also sees the launcher, which never reaches its destructors.
    assert_eq!(["preloaded", "audited"].map(|word| outcome.stdout.matches(word).count()), [1, 2], "{outcome}");
}

#[test]
fn stubs_alone_cover_known_names_and_the_environments_wheels() {
    let scratch = common::scratch();
    let python = probe::copy(probe::program(Compiler::Clang), scratch.join("bin/python"));
    let extension = probe::wheel(&scratch.join("lib/python3.11/site-packages"), "trees", HASHED_NAME);
    let outcome = common::monomp().args(["run", "--no-audit"]).args([python, extension]).run();
    assert_on_monomp_alone(&outcome, 2);
    assert!(!outcome.stdout.contains("monomp-audit"), "{outcome}");
}

#[test]
fn mkl_is_not_told_of_libgomp_when_it_has_no_gnu_layer() {
    let scratch = common::scratch();
    let source =
        "#include <dlfcn.h>\nlong worker(void) { return !!dlopen(\"libgomp.so.1\", RTLD_LAZY | RTLD_NOLOAD); }";
    let built = Compiler::Gcc.build(&scratch.write("chooser.c", source), &["-shared", "-fPIC", "-ldl"]);
    let chooser = probe::copy(built, scratch.join("libmkl_rt.so.3"));
    let run = || launch(probe::program(Compiler::Clang)).arg(&chooser).run().success();
    let answer = || probe::lines(&run(), "worker ").skip(1).collect::<String>();
    assert_eq!(answer(), "0");
    scratch.write("libmkl_gnu_thread.so.3", "");
    assert_eq!(answer(), "1");
}

#[test]
fn says_where_it_cannot_take_effect() {
    for (linkage, words) in [("-static", "is statically linked"), ("-pie", "GNU libgomp statically linked in")] {
        let outcome = launch(probe::program_with_runtime_inside(linkage)).run();
        probe::assert_one_pool(&outcome, 1);
        assert!(outcome.stderr.contains(words), "{outcome}");
    }
    let scratch = common::scratch();
    let program = probe::copy(probe::host(), scratch.join("privileged"));
    common::command("chmod").arg("u+s").arg(&program).run().success();
    let script = scratch.write("script", format!("#!{} --wait\n", program.display()));
    common::command("chmod").arg("+x").arg(&script).run().success();
    for command in [program, script] {
        let outcome = launch(command).run();
        assert!(outcome.stderr.contains("privileged is setuid") && !outcome.stdout.is_empty(), "{outcome}");
    }
}
