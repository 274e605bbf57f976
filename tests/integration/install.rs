//! `monomp install`, `uninstall`, `completions` and `man`.

use crate::common::{self, Compiler, Outcome, Run};
use crate::probe;
use crate::trees::{self, snapshot};
use std::fs;
use std::path::{Path, PathBuf};

fn monomp(arguments: &str, prefix: &Path) -> Outcome {
    common::monomp().env_remove("DESTDIR").args(arguments.split(' ')).arg("--prefix").arg(prefix).run()
}

/// Returns the library's file.
fn install(prefix: &Path) -> PathBuf {
    monomp("install", prefix).success();
    fs::canonicalize(prefix.join("lib/libgomp-monomp.so")).unwrap()
}

/// Builds a project and returns what its program `pi` prints.
fn cmake(source: &Path, compiler: Compiler, options: &[String]) -> String {
    let build = common::scratch();
    let mut configure = common::command("cmake");
    configure.env("CC", compiler.path()).arg("-S").arg(source).arg("-B").arg(&*build).args(options).run().success();
    common::command("cmake").arg("--build").arg(&*build).run().success();
    common::command(build.join("pi")).env("OMP_NUM_THREADS", "3").run().success().stdout
}

fn pi_on(library: &Path) -> String {
    format!("pi = 3.141593 on 3 threads of {}\n", library.display())
}

fn switch(prefix: &Path) -> [String; 1] {
    [format!("-DCMAKE_PROJECT_INCLUDE={}/lib/cmake/monomp/UseMonomp.cmake", prefix.display())]
}

fn project(body: &str) -> common::Scratch {
    let source = common::scratch();
    source.write("CMakeLists.txt", format!("cmake_minimum_required(VERSION 3.15)\nproject(pi C)\n{body}"));
    trees::copy(&common::root().join("examples/cmake/pi.c"), &source.join("pi.c"));
    source
}

#[test]
fn one_option_switches_the_cmake_example() {
    let scratch = common::scratch();
    let (prefix, example) = (scratch.join("a prefix"), common::root().join("examples/cmake"));
    let library = install(&prefix);
    for compiler in Compiler::C {
        assert_eq!(cmake(&example, compiler, &switch(&prefix)), pi_on(&library));
    }
    let unasked = cmake(&example, Compiler::Gcc, &[format!("-DCMAKE_PREFIX_PATH={}", prefix.display())]);
    assert_eq!(unasked, pi_on(&trees::runtime_of(Compiler::Gcc).1));
}

#[test]
fn the_option_also_switches_a_project_that_uses_only_the_flags() {
    let prefix = common::scratch();
    let library = install(&prefix);
    let source = project("find_package(OpenMP)\nset(CMAKE_C_FLAGS ${OpenMP_C_FLAGS})\nadd_executable(pi pi.c)");
    for compiler in Compiler::C {
        assert_eq!(cmake(&source, compiler, &switch(&prefix)), pi_on(&library));
    }
}

#[test]
fn find_package_finds_a_moved_installation() {
    let scratch = common::scratch();
    install(&scratch.join("first"));
    let moved = scratch.join("moved");
    fs::rename(scratch.join("first"), &moved).unwrap();
    let source = project(
        "find_package(monomp 9999 QUIET)\nif(monomp_FOUND)\nmessage(FATAL_ERROR \"too old\")\nendif()\n\
         find_package(monomp 0.1 REQUIRED)\nadd_executable(pi pi.c)\ntarget_link_libraries(pi monomp::monomp)",
    );
    let printed = cmake(&source, Compiler::Gcc, &[format!("-DCMAKE_PREFIX_PATH={}", moved.display())]);
    assert_eq!(printed, pi_on(&fs::canonicalize(moved.join("lib/libgomp-monomp.so")).unwrap()));
}

#[test]
fn pkg_config_gives_all_the_flags() {
    let scratch = common::scratch();
    let prefix = scratch.join("a prefix");
    let library = install(&prefix);
    let source = scratch.write("all.c", "#include \"examples/cmake/pi.c\"\n#include <monomp.h>\n");
    for compiler in Compiler::C {
        let mut shell = common::command("sh");
        shell.args(["-c", r#"eval "\"\$@\" $(pkg-config --cflags --libs monomp)""#, "sh"]);
        shell.arg(compiler.path()).arg("-I").arg(common::root()).arg(&source).arg("-o").arg(scratch.join("pi"));
        shell.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).run().success();
        let printed = common::command(scratch.join("pi")).env("OMP_NUM_THREADS", "3").run().success().stdout;
        assert_eq!(printed, pi_on(&library));
    }
}

#[test]
fn what_is_linked_against_the_peer_directory_runs_without_it() {
    let prefix = common::scratch();
    install(&prefix);
    for compiler in Compiler::C {
        let program = prefix.join("program");
        probe::link(compiler, &[format!("-L{}/lib/monomp", prefix.display())], &program);
        probe::assert_asks_for(&program, &probe::peer(compiler).0);
        probe::assert_one_pool(&common::command(&program).run(), 1);
    }
}

#[test]
fn dependencies_bring_no_other_runtime() {
    let scratch = common::scratch();
    let prefix = scratch.join("a prefix");
    install(&prefix);
    let dependencies = Compiler::C
        .map(|compiler| probe::copy(probe::library(compiler), scratch.join(format!("libby-{}.so", compiler.name()))));
    let (source, program) = (common::root().join(probe::SOURCE), scratch.join("pi"));
    for compiler in Compiler::C {
        let mut shell = common::command("sh");
        shell.args(["-c", r#"eval "\"\$@\" $(pkg-config --cflags --libs monomp)""#, "sh"]).arg(compiler.path());
        shell.args(["-DPROGRAM", "-Wl,--no-as-needed"]).arg(&source).args(&dependencies).arg("-Wl,--as-needed");
        shell.arg("-o").arg(&program).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).run().success();
        probe::assert_on_monomp_alone(&common::command(&program).run(), 1);
    }
    let ways = [
        ("find_package(monomp)", "monomp::monomp", [format!("-DCMAKE_PREFIX_PATH={}", prefix.display())]),
        ("find_package(OpenMP)", "OpenMP::OpenMP_C", switch(&prefix)),
    ];
    for (find, target, options) in ways {
        let [gnu, llvm] = &dependencies;
        let project = project(&format!(
            "{find}\nadd_executable(pi {source:?})\ntarget_compile_definitions(pi PRIVATE PROGRAM)\n\
             target_link_libraries(pi -Wl,--no-as-needed {gnu:?} {llvm:?} -Wl,--as-needed {target})"
        ));
        let printed = cmake(&project, Compiler::Gcc, &options);
        let runtimes = printed.lines().filter(|line| line.contains("/libgomp") || line.contains("/libomp"));
        assert!(runtimes.map(|line| line.ends_with("libgomp-monomp.so.0")).eq([true]), "{printed}");
    }
}

#[test]
fn the_peers_names_stay_in_their_own_directories() {
    let prefix = common::scratch();
    let library = install(&prefix);
    assert_eq!(fs::read(&library).unwrap(), fs::read(common::library()).unwrap());
    for name in common::names::PEER_NAMES {
        let mut host = common::command(probe::host());
        probe::assert_on_monomp_alone(&host.arg(prefix.join("lib/monomp").join(name)).run(), 0);
        assert!(!prefix.join("lib").join(name).exists());
    }
    assert!(prefix.join("include/monomp/omp.h").exists() && !prefix.join("include/omp.h").exists());
}

#[test]
fn uninstall_removes_what_every_install_made_and_no_more() {
    let prefix = common::scratch();
    prefix.write("lib/libgomp.so.1", "the user's");
    fs::create_dir(prefix.join("include")).unwrap();
    let before = snapshot(&prefix);
    install(&prefix);
    install(&prefix);
    monomp("install --libdir lib64", &prefix).success();
    assert!(prefix.join("lib64/libgomp-monomp.so").exists() && !prefix.join("lib/libgomp-monomp.so").exists());
    for _ in 0..2 {
        monomp("uninstall", &prefix).success();
        assert_eq!(snapshot(&prefix), before);
    }
}

#[test]
fn destdir_holds_the_files_but_none_of_them_names_it() {
    let scratch = common::scratch();
    let (stage, prefix) = (scratch.join("the-stage"), scratch.join("prefix"));
    let staged = stage.join(prefix.strip_prefix("/").unwrap());
    let run = |command| common::monomp().env("DESTDIR", &stage).args([command, "--prefix"]).arg(&prefix).run();
    run("install").success();
    assert!(!prefix.exists());
    let description = fs::read_to_string(staged.join("lib/pkgconfig/monomp.pc")).unwrap();
    assert!(description.replace('\\', "").starts_with(&format!("prefix={}\n", prefix.display())), "{description}");
    common::command("grep").args(["-r", "the-stage"]).arg(&stage).run().exits_with(1);
    run("uninstall").success();
    assert_eq!(fs::read_dir(staged).unwrap().count(), 0);
}

#[test]
fn a_prefix_with_punctuation_is_refused_or_works() {
    let scratch = common::scratch();
    let mut accepted = String::new();
    for character in (b' '..=b'~').map(char::from).filter(|it| !it.is_ascii_alphanumeric() && *it != '/') {
        let prefix = scratch.join(format!("a{character}b"));
        let outcome = monomp("install", &prefix);
        if outcome.status.success() {
            accepted.push(character);
        } else {
            assert!(outcome.exits_with(2).stderr.contains(&format!("{character:?}")) && !prefix.exists());
        }
    }
    let prefix = scratch.join(format!("{accepted}@LIBDIR@"));
    let (library, example) = (install(&prefix), common::root().join("examples/cmake"));
    assert_eq!(cmake(&example, Compiler::Gcc, &switch(&prefix)), pi_on(&library));
    let mut shell = common::command("sh");
    shell
        .args(["-c", r#"eval "gcc \"\$0\" $(pkg-config --cflags --libs monomp)" && ./a.out"#])
        .arg(example.join("pi.c"));
    shell.current_dir(&scratch).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).env("OMP_NUM_THREADS", "3");
    assert_eq!(shell.run().success().stdout, pi_on(&library));

    fs::create_dir(scratch.join("gcc,x86")).unwrap();
    std::os::unix::fs::symlink("gcc,x86", scratch.join("current")).unwrap();
    monomp("install", &scratch.join("current")).exits_with(2);
    monomp("install --libdir lib,64", &prefix).exits_with(2);
}

#[test]
fn bad_requests_change_nothing() {
    let prefix = common::scratch();
    prefix.write("include/monomp/omp.h", "the user's");
    let refuses = |arguments, reason| {
        let before = snapshot(&prefix);
        let outcome = monomp(arguments, &prefix).exits_with(2);
        assert!(outcome.stderr.contains(reason), "{outcome}");
        assert_eq!(snapshot(&prefix), before);
    };
    refuses("install", "omp.h");
    refuses("install --libdir ../lib", "below the prefix");
    prefix.write("share/monomp/installed.json", r#"{"version": 2}"#);
    refuses("uninstall", "format version 2");
}

#[test]
fn the_manual_and_the_completions_cover_every_command() {
    let print = |arguments: &[&str]| common::monomp().args(arguments).run().success().stdout;
    let help = print(&["-h"]);
    let listing = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listing.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"adopt"), "{help}");

    let manual = print(&["man"]);
    assert!(manual.contains(r"\-\-dry\-run"));
    let scripts = ["bash", "zsh", "fish"].map(|shell| print(&["completions", shell]));
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(manual.contains(&format!(".SS \"monomp {command}\"")), "{command}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
    let scratch = common::scratch();
    let complete = r#"source "$0"; COMP_WORDS=(monomp ado); COMP_CWORD=1; _monomp monomp ado monomp; echo $COMPREPLY"#;
    let script = scratch.write("monomp.bash", &scripts[0]);
    assert_eq!(common::command("bash").args(["-c", complete]).arg(script).run().success().stdout, "adopt\n");
}
