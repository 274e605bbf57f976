//! Programs that cannot start just as they are under an audit library, or behind a preloaded one.

use super::{both_ways, build, build_library, build_with, launch, same_both_ways};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, assert_on_monomp_alone};
use std::path::PathBuf;

const INITIAL_EXEC: &str = "-ftls-model=initial-exec";

/// A program that prints its name, its arguments, and whether the kernel's strings still lie end to end.
fn program_with(libraries: &str) -> PathBuf {
    let source = "char *block(void);\n\
        int main(int count, char **words) {\n\
            char name[16], *end = words[0];\n\
            prctl(PR_GET_NAME, name);\n\
            for (char **word = words; *word; word++) puts(*word), end = strchr(*word, 0) + 1;\n\
            for (char **entry = environ; *entry; entry++) end = *entry == end ? strchr(end, 0) + 1 : 0;\n\
            printf(\"%s %d %d %s\\n\", name, !!end, *block(), getenv(\"GLIBC_TUNABLES\"));\n\
        }";
    build(source, libraries)
}

fn library_with(declaration: &str, flags: &str) -> String {
    build_library(&format!("{declaration};\nchar *block(void) {{ return data; }}"), flags)
}

#[test]
fn a_restart_leaves_no_mark_however_the_program_was_started() {
    let program = program_with(&library_with("static __thread char data[70000]", INITIAL_EXEC));
    let from_memory = "#include <sys/mman.h>\n#include <sys/sendfile.h>\n\
        int main(int count, char **words) {\n\
            int image = memfd_create(\"image\", MFD_CLOEXEC);\n\
            sendfile(image, open(words[1], O_RDONLY), 0, 1 << 30);\n\
            return fexecve(image, words + 1, environ);\n\
        }";
    let scratch = common::scratch();
    let script =
        probe::copy(scratch.write("draft", format!("#!{} --flag\n", program.display())), scratch.join("script"));
    common::command("chmod").arg("+x").arg(&script).run().success();
    let loader = "$(ldd \"$1\" | grep -o '/[^ ]*/ld-[^ ]*')";
    // Kernels before 6.14 name a process after the number of the descriptor that it was started from.
    let by_descriptor = "\"$2\" \"$1\" a | sed '$s/^[^ ]*//'";
    let by_loader = format!("{loader} \"$1\" a | sed '$s/^[^ ]*//'");
    for command in ["\"$1\" a '' b", "\"$3\" a", by_descriptor, &by_loader] {
        same_both_ways(command, &[&program, &build(from_memory, ""), &script]);
    }
}

#[test]
fn tls_that_only_the_program_takes_for_static_fits() {
    let library = library_with("__thread char data[70000]", "");
    same_both_ways(
        "\"$1\"",
        &[&build("extern __thread char data[];\nint main(void) { return data[69999]; }", &library)],
    );
}

#[test]
fn widely_aligned_tls_starts_on_monomp() {
    let library = library_with("static __thread _Alignas(4096) char data[1]", INITIAL_EXEC);
    let flags = ["-DPROGRAM", "-fopenmp", "-ldl", "-Wl,--no-as-needed", &library];
    assert_on_monomp_alone(&launch(Compiler::Gcc.build(probe::SOURCE.as_ref(), &flags)).run(), 1);
}

#[test]
fn a_malloc_with_dynamic_tls_does_not_call_itself() {
    let source = "void *__libc_malloc(size_t);\nstatic __thread int calls;\n\
        void *malloc(size_t size) { return calls++, __libc_malloc(size); }";
    same_both_ways("LD_PRELOAD=$1:$LD_PRELOAD ls /", &[build_library(source, "").as_ref()]);
}

#[test]
fn address_sanitizer_starts_whatever_its_options() {
    let program = Compiler::Gcc.build(probe::SOURCE.as_ref(), &["-DPROGRAM", "-fopenmp", "-fsanitize=address", "-ldl"]);
    for flags in ["", "--preload", "--no-audit"] {
        let [_, launched] = both_ways(flags, "ASAN_OPTIONS=detect_leaks=0 \"$1\"", &[&program]);
        assert_on_monomp_alone(&launched, 1);
    }
    let printer = build("int main(void) { puts(getenv(\"ASAN_OPTIONS\")); }", "-fsanitize=address");
    same_both_ways("ASAN_OPTIONS=detect_leaks=0 \"$1\"", &[&printer]);
}

#[test]
fn thread_and_memory_sanitizers_start_and_run_tasks() {
    let source = "int main(void) {\nint count = 0;\n#pragma omp parallel num_threads(3)\n#pragma omp task shared(count)\n\
        __atomic_fetch_add(&count, 1, __ATOMIC_SEQ_CST);\nprintf(\"%d\", count);\n}";
    for sanitizer in ["thread", "memory"] {
        let program = build_with(Compiler::Clang, source, &format!("-fopenmp -fsanitize={sanitizer}"));
        for launcher in [&["run"][..], &["run", "--preload"], &["profile"]] {
            // Sanitizers of this age need the address layout of kernels before 6.6.
            let mut command = common::command("setarch");
            command.arg("-R").arg(common::monomp_path()).args(launcher).arg(&program).env("OMP_PROC_BIND", "close");
            assert_eq!(command.env("TSAN_OPTIONS", "report_bugs=0").run().success().stdout, "3");
        }
    }
}
