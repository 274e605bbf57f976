//! The launcher puts nothing in the global scope that a process would not have had.

use super::{both_ways, build, build_library, launch, same_both_ways};
use crate::common::{self, Compiler, Run};
use crate::probe::{self, assert_on_monomp_alone};
use std::path::Path;

#[test]
fn a_serial_librarys_stubs_and_weak_references_stay_its_own() {
    let serial = "int omp_get_num_threads(void) { return 1; }\n\
        int omp_in_parallel(void) __attribute__((weak));\n\
        void report(void) { printf(\"%d %d\\n\", omp_get_num_threads(), !!omp_in_parallel); }";
    let parallel = "void each(void (*call)(void)) {\n#pragma omp parallel num_threads(3)\ncall();\n}";
    let host = "int main(int count, char **files) {\n\
            void (*each)(void *) = dlsym(dlopen(files[1], RTLD_NOW), \"each\");\n\
            each(dlsym(dlopen(files[2], RTLD_NOW), \"report\"));\n\
        }";
    let files = [build(host, ""), build_library(parallel, "-fopenmp").into(), build_library(serial, "").into()];
    let [_, launched] = both_ways("", "\"$@\"", &files.each_ref().map(|file| file.as_path()));
    assert_eq!(launched.stdout, "1 0\n".repeat(3));
}

#[test]
fn a_program_without_openmp_does_not_load_the_runtime() {
    assert_eq!(probe::runtimes(&launch(probe::host()).run().success()), [""; 0]);
}

#[test]
fn every_extension_is_found_by_name_and_reaches_the_runtime() {
    let released = std::fs::read_to_string(common::root().join("tests/integration/exports/released.txt")).unwrap();
    let names = released.lines().filter_map(|line| line.split([' ', '@']).next());
    let names: Vec<_> = names.filter(|name| name.starts_with("monomp_") && *name != "monomp_first_copy").collect();
    assert!(names.contains(&"monomp_set_max_threads"));
    let source = "int main(int count, char **words) {\n\
            for (int n = 2; n < count; n++) if (!dlsym(RTLD_DEFAULT, words[n])) puts(words[n]);\n\
            ((void (*)(int))dlsym(RTLD_DEFAULT, \"monomp_set_max_threads\"))(3);\n\
            if (dlsym(RTLD_DEFAULT, \"omp_get_max_threads\")) puts(\"the runtime is global\");\n\
            printf(\"%d\", ((int (*)(void))dlsym(dlopen(words[1], RTLD_NOW), \"omp_get_max_threads\"))());\n\
        }";
    let mut command = launch(build(source, ""));
    command.arg(probe::library(Compiler::Clang)).args(names).env("OMP_NUM_THREADS", "5");
    assert_eq!(command.run().success().stdout, "3");
}

#[test]
fn a_plugin_without_a_runtime_needs_preload_and_doctor_says_so() {
    let scratch = common::scratch();
    let (object, plugin) = (scratch.join("plugin.o"), scratch.join("plugin.so"));
    Compiler::Gcc.build_to(probe::SOURCE.as_ref(), &["-c", "-fPIC", "-fopenmp"], &object);
    Compiler::Gcc.build_to(&object, &["-shared"], &plugin);
    assert_on_monomp_alone(&common::monomp().args(["run", "--preload"]).arg(probe::host()).arg(&plugin).run(), 1);
    assert_on_monomp_alone(&launch(probe::program(Compiler::Clang)).arg(&plugin).run(), 2);
    let advice = |file: &Path| common::monomp().arg("doctor").arg(file).run().stdout.contains("monomp run --preload");
    assert!(advice(&plugin) && !advice(&probe::library(Compiler::Gcc)));
}

#[test]
fn a_runtime_is_known_by_its_exports_and_gives_dladdr_a_real_file() {
    let scratch = common::scratch();
    let renamed = probe::wheel(&scratch, "acme", "libacme.so.2");
    let usual = probe::wheel(&scratch, "trees", probe::HASHED_NAME);
    let source = "int main(int count, char **files) {\n\
            Dl_info found;\n\
            while (*++files) dladdr(dlsym(dlopen(*files, RTLD_NOW), \"omp_get_level\"), &found), puts(found.dli_fname);\n\
        }";
    for order in [[&renamed, &usual], [&usual, &renamed]] {
        assert_on_monomp_alone(&launch(probe::host()).args(order).run(), 2);
        let files = launch(build(source, "")).args(order).run().success().stdout;
        assert!(
            files.lines().all(|file| file.ends_with("/libgomp-monomp.so.0") && Path::new(file).exists()),
            "{files}"
        );
    }
}

#[test]
fn a_library_that_is_more_than_a_runtime_is_left_alone() {
    let source =
        "int own(void) { return 7; }\nint omp_get_thread_num(void) { return 0; }\nvoid GOMP_parallel_start(void) {}";
    let host = "int main(int count, char **files) { printf(\"%d\", !!dlsym(dlopen(files[1], RTLD_NOW), \"own\")); }";
    same_both_ways("\"$@\"", &[&build(host, ""), build_library(source, "").as_ref()]);
}

#[test]
fn a_damaged_library_gets_the_loaders_own_message() {
    let (scratch, whole) = (common::scratch(), std::fs::read(probe::library(Compiler::Gcc)).unwrap());
    for length in [0, 3, 20, 63, 100] {
        let damaged = scratch.write("damaged.so", &whole[..length]);
        same_both_ways("\"$1\" \"$2\" 2>&1; test $? = 1", &[&probe::host(), &damaged]);
    }
}

#[test]
fn a_variable_that_is_set_around_a_load_counts() {
    let source = "int main(int count, char **files) {\n\
            setenv(\"OMP_NUM_THREADS\", \"77\", 1);\n\
            int (*size)(void) = dlsym(dlopen(files[1], RTLD_NOW), \"omp_get_max_threads\");\n\
            unsetenv(\"OMP_NUM_THREADS\");\n\
            printf(\"%d\", size());\n\
        }";
    same_both_ways("\"$@\"", &[&build(source, ""), &probe::library(Compiler::Gcc)]);
}
