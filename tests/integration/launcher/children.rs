//! Each child gets only those of the launcher's variables that it can bear.

use super::{both_ways, build, launch, same_both_ways};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, assert_on_monomp_alone};

/// Starts `env` in every way that libc has. With an argument, it first runs that with the shell.
const STARTER: &str = "#define IN_CHILD(call) if (!fork()) call, _exit(1); wait(0);\n\
    int main(int count, char **words) {\n\
        char *path = \"/usr/bin/env\", *list[] = {\"env\", \"A=1\", 0}, line[9999];\n\
        if (count > 1 && system(words[1])) return 1;\n\
        IN_CHILD(execve(path, list, environ)) IN_CHILD(execv(path, list))\n\
        IN_CHILD(execvpe(\"env\", list, environ)) IN_CHILD(execvp(\"env\", list))\n\
        IN_CHILD(execl(path, \"env\", \"B=\", \"C=\", \"D=\", \"E=\", \"F=\", \"G=\", \"H=\", \"A=1\", NULL))\n\
        IN_CHILD(execle(path, \"env\", \"A=1\", NULL, environ)) IN_CHILD(execlp(\"env\", \"env\", \"A=1\", NULL))\n\
        IN_CHILD(fexecve(open(path, O_PATH), list, environ))\n\
        posix_spawn(0, path, 0, 0, list, environ), wait(0);\n\
        posix_spawnp(0, \"env\", 0, 0, list, environ), wait(0);\n\
        for (FILE *pipe = popen(\"env A=1\", \"r\"); fgets(line, sizeof line, pipe);) fputs(line, stdout);\n\
        fflush(stdout);\n\
        return system(\"env A=1\");\n\
    }";
const WAYS: usize = 12;

#[test]
fn every_way_of_starting_a_child_passes_the_variables_on() {
    let printed = launch(build(STARTER, "")).run().success().stdout;
    assert_eq!(["\nA=1\n", "monomp-audit.so\n"].map(|text| printed.matches(text).count()), [WAYS; 2]);
}

#[test]
fn children_that_cannot_reach_the_files_start_without_them_and_keep_the_users_own() {
    let scratch = common::scratch();
    let many = (0..3000).map(|number| (format!("FILLER_{number}"), "x"));
    for (flags, count) in [("--audit", 0), ("--no-audit", 0), ("--preload", 3000)] {
        let mut command = common::monomp();
        command.args(["run", flags]).arg(build(STARTER, "")).arg("rm -r \"${LD_PRELOAD##*:}\"");
        command.env("XDG_CACHE_HOME", &*scratch).env("LD_PRELOAD", "libm.so.6").envs(many.clone().take(count));
        let outcome = command.run().success();
        assert_eq!((&*outcome.stderr, outcome.stdout.matches("LD_PRELOAD=libm.so.6\n").count()), ("", WAYS));
        assert!(!outcome.stdout.contains("LD_AUDIT"));
    }
}

#[test]
fn a_process_that_can_no_longer_reach_the_files_loads_its_own_runtime() {
    let scratch = common::scratch();
    let source = "int main(int count, char **files) {\n\
            if (system(\"rm -r \\\"${LD_AUDIT%/loader/*}\\\"\")) return 1;\n\
            return !dlopen(files[1], RTLD_NOW);\n\
        }";
    launch(build(source, "")).arg(probe::library(Compiler::Gcc)).env("XDG_CACHE_HOME", &*scratch).run().success();
}

#[test]
fn the_loader_lists_a_programs_own_runtime() {
    let names = "| sed 's/ (0x.*//'";
    let loader = "$(ldd \"$1\" | grep -o '/[^ ]*/ld-[^ ]*')";
    for lister in ["ldd", "ldd -r", "LD_TRACE_LOADED_OBJECTS=1", &format!("{loader} --list")] {
        same_both_ways(&format!("{lister} \"$1\" {names}"), &[&probe::program(Compiler::Gcc)]);
    }
}

#[test]
fn a_musl_child_runs_and_its_own_children_are_on_monomp() {
    let scratch = common::scratch();
    let source = "#include <unistd.h>\nint main(int count, char **words) { return execv(words[1], words + 1); }";
    let tool = scratch.join("tool");
    common::command("musl-gcc").arg(scratch.write("tool.c", source)).arg("-o").arg(&tool).run().success();
    let [_, launched] = both_ways("", "\"$@\"", &[&tool, &probe::program(Compiler::Gcc)]);
    assert_on_monomp_alone(&launched, 1);
    both_ways("--no-audit", "\"$1\" /bin/true", &[&tool]);
}

#[test]
fn valgrind_finds_nothing() {
    let [_, launched] = both_ways("", "valgrind -q --error-exitcode=9 \"$1\"", &[&probe::program(Compiler::Gcc)]);
    assert_on_monomp_alone(&launched, 1);
}

#[test]
fn workers_fall_asleep_and_retire_while_the_clocks_stand_still() {
    let source =
        "#include <pthread.h>\nint main(void) {\n#pragma omp parallel num_threads(3)\nputs(\"\");\npthread_exit(0);\n}";
    let outcome = launch("faketime").args(["-f", "2020-01-01 00:00:00"]).arg(build(source, "-fopenmp")).run().success();
    assert_eq!(outcome.stdout, "\n\n\n");
}

#[test]
fn keep_heap_reaches_children_and_leaves_the_users_own_values() {
    let source = "#include <malloc.h>\n\
        int main(void) {\n\
            void *volatile block = malloc(20 << 20);\n\
            free(block);\n\
            return puts(mallinfo2().arena > 20 << 20 ? \"kept\" : \"given back\") < 0;\n\
        }";
    let program = build(source, "");
    let says = |flags: &[&str], variables: &[(&str, &str)]| {
        let mut command = common::monomp();
        command.arg("run").args(flags).arg("env").arg(&program).envs(variables.iter().copied());
        command.run().success().stdout
    };
    assert_eq!(says(&["--keep-heap"], &[]), "kept\n");
    assert_eq!(says(&[], &[]), "given back\n");
    assert_eq!(says(&["--keep-heap"], &[("MALLOC_TRIM_THRESHOLD_", "4096")]), "given back\n");
}
