//! Settings that need more than an environment: another runtime in the process, a cgroup, a set-user-ID program.

use crate::common::{self, Compiler, Run};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::PathBuf;
use std::process::Command;

fn build(compiler: Compiler, text: &str, flags: &[&str]) -> PathBuf {
    let scratch = common::scratch();
    compiler.build(&scratch.write("settings.c", text), &[&["-fopenmp", "-Ic_tests"], flags].concat())
}

/// Prints the description of its arguments, or of its own environment, then uses OpenMP with another value.
const DESCRIBE: &str = r#"
    #include "check.h"
    #include <dlfcn.h>
    int main(int count, const char **words) {
        size_t (*describe)(const char *const *, char *, size_t) = dlsym(RTLD_DEFAULT, "monomp_describe");
        const char *const *environment = count > 1 ? words + 1 : NULL;
        char start[4];
        size_t length = describe(environment, start, sizeof start);
        CHECK_STR(start, "{\"v");
        char *text = malloc(length + 1);
        CHECK_EQ(describe(environment, text, length + 1), length);
        puts(text);
        clearenv();
        setenv("OMP_NUM_THREADS", "11", 1);
        CHECK_EQ(omp_get_max_threads(), 11);
    }"#;

fn description(command: &mut Command) -> Value {
    let outcome = command.run().success();
    assert_eq!(outcome.stderr, "");
    serde_json::from_str(&outcome.stdout).unwrap()
}

#[test]
fn a_description_is_silent_and_no_first_use() {
    let program = build(Compiler::Gcc, DESCRIBE, &[]);
    let own = description(common::command(&program).on_monomp().env("OMP_NUM_THREADS", "1"));
    assert_eq!((&own["default_threads"], &own["problems"]), (&json!(1), &json!([])));
    assert_eq!(
        own["settings"],
        json!([{"name": "OMP_NUM_THREADS", "value": "1", "effect": "the default team size: 1"}])
    );
    assert_eq!(own["version"], env!("CARGO_PKG_VERSION"));

    let entries =
        ["PATH=/", "OMP_DYNAMIC=a\"\\\n", "OMP_PLACES=cores", "KMP_AFFINITY=verbose,none", "MONOMP_MAX_THREADS=1"];
    let given = description(common::command(&program).on_monomp().env("OMP_NUM_THREADS", "3").args(entries));
    assert_eq!((&given["default_threads"], &given["settings"][0]["value"]), (&json!(1), &json!("a\"\\\n")));
    assert_eq!(given["settings"].as_array().unwrap().len(), 4);
    assert_eq!(given["problems"][1], "OMP_PLACES=\"cores\" conflicts with KMP_AFFINITY, which wins");
}

#[test]
fn a_description_gives_what_is_in_force() {
    let source = r#"
        #include "check.h"
        #include <dlfcn.h>
        int main(void) {
            size_t (*describe)(const char *const *, char *, size_t) = dlsym(RTLD_DEFAULT, "monomp_describe");
            void (*set_cap)(int) = dlsym(RTLD_DEFAULT, "monomp_set_max_threads");
            unsetenv("OMP_CANCELLATION");
            CHECK_EQ(omp_get_max_threads(), 5);
            setenv("OMP_NUM_THREADS", "2", 1);
            unsetenv("OMP_DYNAMIC");
            setenv("OMP_SCHEDULE_ALL", "guided", 1);
            setenv("KMP_DUPLICATE_LIB_OK", "True", 1);
            static char own[4096], given[4096];
            set_cap(3);
            describe(NULL, own, sizeof own);
            describe((const char *[]){"OMP_NUM_THREADS=7", NULL}, given, sizeof given);
            printf("[%s,%s]", own, given);
        }"#;
    let program = build(Compiler::Gcc, source, &[]);
    let variables = [("OMP_NUM_THREADS", "5"), ("OMP_DYNAMIC", "false"), ("OMP_CANCELLATION", "true")];
    let both = description(common::command(&program).on_monomp().envs(variables));
    let (own, given) = (&both[0], &both[1]);
    assert_eq!((&own["max_threads"], &own["default_threads"]), (&json!(3), &json!(3)));
    let mut problems: Vec<_> = own["problems"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    problems.sort_unstable();
    let wanted = [
        "OMP_DYNAMIC was removed too late: it was \"false\"",
        "OMP_NUM_THREADS was changed too late: it was \"5\"",
        "OMP_SCHEDULE_ALL was set too late: it was unset",
    ];
    assert_eq!(problems, wanted.map(|start| format!("{start} when OpenMP was first used, and that still holds")));
    assert_eq!((&given["max_threads"], &given["default_threads"]), (&Value::Null, &json!(7)));
    assert_eq!(given["problems"], json!([]));
}

#[test]
fn a_cgroup_quota_caps_the_default_team() {
    let in_namespace = |script: &str| {
        let mut command = common::command("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-ec", script, "sh"]);
        command
    };
    // The files are stand-ins, in a mount namespace that ends with the command.
    let script = "mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir -p pod/job
        echo 0::/pod/job > groups; mount --bind groups /proc/$$/cgroup
        echo max 100000 > pod/job/cpu.max; echo 50000 100000 > pod/cpu.max; exec \"$@\"";
    if common::which("unshare").is_none() || !in_namespace(script).arg("true").run().status.success() {
        return eprintln!("skipped: no private mount namespaces here");
    }
    let program = build(Compiler::Gcc, DESCRIBE, &[]);
    let capped = description(in_namespace(script).arg(&program).on_monomp());
    assert_eq!((&capped["quota"], &capped["default_threads"]), (&json!(0.5), &json!(1)));
    let explicit = description(in_namespace(script).arg(&program).on_monomp().env("OMP_NUM_THREADS", "3"));
    assert_eq!(explicit["default_threads"], 3);
}

#[test]
fn a_privileged_program_takes_no_file_name_from_its_caller() {
    let scratch = common::scratch();
    let source = r#"
        #include <omp.h>
        #include <sys/auxv.h>
        int main(void) { return omp_get_max_threads() != 3 ? 2 : getauxval(AT_SECURE) != 0; }"#;
    let (program, log) = (scratch.join("program"), scratch.join("log"));
    fs::copy(build(Compiler::Gcc, source, &[&format!("-Wl,-rpath,{}", common::libdir().display())]), &program).unwrap();
    let run = || common::command(&program).env("OMP_NUM_THREADS", "3").env("OMP_TOOL_VERBOSE_INIT", &log).run();
    run().success();
    assert!(fs::read_to_string(&log).unwrap().contains("no tool"));
    fs::remove_file(&log).unwrap();

    // Set-group-ID leaves the user able to write the log, so only the runtime can be what stops it.
    let marked = chown(&program, None, Some(65534))
        .and_then(|()| fs::set_permissions(&program, PermissionsExt::from_mode(0o2710)));
    let outcome = run();
    if marked.is_err() || outcome.status.success() {
        return eprintln!("skipped: cannot make a set-group-ID program here");
    }
    outcome.exits_with(1);
    assert!(!log.exists());
}

#[test]
fn a_shadowed_libgomp_does_not_shrink_the_team_to_one_cpu() {
    let source = r#"
        #include "affinity_masks.h"
        int main(int count, char **words) {
            if (count == 1) {
                use_two_cpus();
                setenv("OMP_PLACES", "threads", 1);
                setenv("LD_PRELOAD", getenv("LIBRARY"), 1);
                char low[16], high[16];
                sprintf(low, "%d", low_cpu), sprintf(high, "%d", high_cpu);
                execl("/proc/self/exe", words[0], low, high, NULL);
                FAIL("cannot start again");
            }
            low_cpu = atoi(words[1]), high_cpu = atoi(words[2]);
            CHECK_EQ(mask(), LOW);
            if (getenv("MOVE")) set_mask(HIGH);
            printf("%d ", omp_get_num_procs());
            puts(team_masks(2));
        }"#;
    let program = build(Compiler::Gcc, source, &[]);
    for (moves, wanted) in [(None, "2 12\n"), (Some(("MOVE", "1")), "1 22\n")] {
        let outcome = common::command(&program).env("LIBRARY", common::library()).envs(moves).run();
        if outcome.status.code() == Some(77) {
            return eprintln!("skipped: it {}", outcome.stdout);
        }
        assert_eq!(outcome.success().stdout, wanted);
    }
}
