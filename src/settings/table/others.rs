//! The rows for constructs, reports and tools.

use super::{Parser::File, Parser::Words, Variable, show_file, show_number, show_switch, switch};
use crate::settings::{DisplayEnv, NO_LIMIT, TargetOffload, allocator, scalars};
use alloc::string::String;

const OFFLOAD: [(&str, TargetOffload); 3] = [
    ("default", TargetOffload::Default),
    ("disabled", TargetOffload::Disabled),
    ("mandatory", TargetOffload::Mandatory),
];

const NO_EFFECT: Variable = Variable {
    name: "",
    sets: "",
    expects: "anything",
    default: "nothing",
    loses_to: &[],
    parse: Words(|_, _| Some(())),
    show: |_| None,
};

fn show_enabled(on: bool) -> Option<String> {
    Some(if on { "enabled" } else { "disabled" }.into())
}

pub const CONSTRUCTS: &[Variable] = &[
    Variable {
        name: "OMP_SCHEDULE",
        sets: "the schedule of `schedule(runtime)` loops",
        expects: "`static`, `dynamic`, `guided` or `auto`, with an optional modifier and chunk size, \
                  such as `monotonic:dynamic,4`",
        default: "`dynamic,1` in GCC's code and `static` in Clang's",
        loses_to: &[],
        parse: Words(|text, settings| scalars::schedule(text).map(|schedule| settings.schedule = Some(schedule))),
        show: |settings| settings.schedule.map(scalars::show_schedule),
    },
    switch!("OMP_CANCELLATION", cancellation, "whether `cancel` has any effect"),
    switch!(
        "KMP_DETERMINISTIC_REDUCTION",
        deterministic_reduction,
        "whether the reductions of Clang's, flang's and Intel's code add up in the order of the threads"
    ),
    Variable {
        name: "OMP_MAX_TASK_PRIORITY",
        sets: "the highest task priority",
        expects: "a number from 0 up",
        default: "0",
        loses_to: &[],
        parse: Words(|text, settings| scalars::limit(text, 0).map(|priority| settings.max_task_priority = priority)),
        show: |settings| show_number(settings.max_task_priority),
    },
    Variable {
        name: "OMP_ALLOCATOR",
        sets: "the default allocator",
        expects: "a predefined allocator, or a memory space with optional traits, \
                  such as `omp_default_mem_space:alignment=64,pinned=true`",
        default: "`omp_default_mem_alloc`",
        loses_to: &[],
        parse: Words(allocator::parse),
        show: allocator::show,
    },
    Variable {
        name: "OMP_DEFAULT_DEVICE",
        sets: "the default device",
        expects: "a number from 0 up",
        default: "0",
        loses_to: &[],
        parse: Words(|text, settings| {
            scalars::count(text, 0, NO_LIMIT).map(|device| settings.default_device = device as i32)
        }),
        show: |settings| show_number(settings.default_device as u32),
    },
    Variable {
        name: "OMP_TARGET_OFFLOAD",
        sets: "whether `target` regions need a device",
        expects: "`default`, `disabled` or `mandatory`",
        default: "`default`",
        loses_to: &[],
        parse: Words(|text, settings| scalars::keyword(text, &OFFLOAD).map(|mode| settings.target_offload = mode)),
        show: |settings| Some(scalars::name_of(settings.target_offload, &OFFLOAD).to_ascii_uppercase()),
    },
];

pub const REPORTS: &[Variable] = &[
    Variable {
        name: "OMP_DISPLAY_ENV",
        sets: "whether the settings are printed at first use",
        expects: "`true`, `false`, or `verbose` for the other prefixes too",
        default: "`false`",
        loses_to: &[],
        parse: Words(|text, settings| {
            settings.display_env = match text {
                "verbose" => DisplayEnv::Verbose,
                _ if scalars::boolean(text)? => DisplayEnv::Standard,
                _ => DisplayEnv::No,
            };
            Some(())
        }),
        show: |settings| match settings.display_env {
            DisplayEnv::Verbose => Some("VERBOSE".into()),
            other => show_switch(other == DisplayEnv::Standard),
        },
    },
    switch!("KMP_SETTINGS", display_kmp_settings, "whether the given and effective settings are printed at first use"),
    Variable {
        name: "KMP_WARNINGS",
        sets: "whether warnings are printed",
        expects: "`true` or `false`",
        default: "`true`",
        loses_to: &[],
        parse: Words(|text, settings| scalars::boolean(text).map(|on| settings.warnings = Some(on))),
        show: |settings| show_switch(settings.warnings.unwrap_or(true)),
    },
    Variable {
        name: "MONOMP_PROFILE",
        sets: "the file or directory where each process saves its profile",
        expects: "a file name",
        default: "no profile",
        loses_to: &["MONOMP_TRACE"],
        parse: File(|name, settings| settings.profile = Some(name)),
        show: |settings| show_file(&settings.profile).filter(|_| settings.trace.is_none()),
    },
    Variable {
        name: "MONOMP_TRACE",
        sets: "the file or directory where each process saves its profile and a timeline",
        expects: "a file name",
        default: "no timeline",
        loses_to: &[],
        parse: File(|name, settings| settings.trace = Some(name)),
        show: |settings| show_file(&settings.trace),
    },
    Variable {
        name: "OMP_TOOL",
        sets: "whether OMPT tools are wanted",
        expects: "`enabled` or `disabled`",
        default: "`enabled`",
        loses_to: &[],
        parse: Words(|text, settings| scalars::boolean(text).map(|on| settings.tools.disabled = !on)),
        show: |settings| show_enabled(!settings.tools.disabled),
    },
    Variable {
        name: "OMP_TOOL_LIBRARIES",
        sets: "the OMPT tools to try, in turn",
        expects: "file names with colons between them",
        default: "no tools",
        loses_to: &[],
        parse: File(|names, settings| settings.tools.libraries = Some(names)),
        show: |settings| show_file(&settings.tools.libraries),
    },
    Variable {
        name: "OMP_TOOL_VERBOSE_INIT",
        sets: "where the search for a tool is logged",
        expects: "`disabled`, `stdout`, `stderr` or a file name",
        default: "`disabled`",
        loses_to: &[],
        parse: File(|name, settings| {
            settings.tools.log = match &*crate::settings::text::clean(name.as_bytes()) {
                "disabled" => None,
                "stdout" => Some(c"stdout".into()),
                "stderr" => Some(c"stderr".into()),
                _ => Some(name),
            }
        }),
        show: |settings| show_file(&settings.tools.log).or_else(|| show_enabled(false)),
    },
    Variable {
        name: "OMP_DEBUG",
        sets: "whether OMPD is wanted (monomp has none, and says so)",
        expects: "`enabled` or `disabled`",
        default: "`disabled`",
        loses_to: &[],
        parse: Words(|text, settings| scalars::boolean(text).map(|on| settings.tools.debugger = on)),
        show: |settings| show_enabled(settings.tools.debugger),
    },
    Variable { name: "KMP_DUPLICATE_LIB_OK", ..NO_EFFECT },
    Variable { name: "KMP_INIT_AT_FORK", ..NO_EFFECT },
];
