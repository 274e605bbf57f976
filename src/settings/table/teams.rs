//! The rows for team sizes and nesting.

use super::Parser::{File, Words};
use super::{Variable, show_file, show_if_set, show_number, show_switch, switch};
use crate::settings::text::joined;
use crate::settings::{MAX_ACTIVE_LEVELS, MAX_THREADS, NO_LIMIT, Settings, scalars};

fn team_size(text: &str) -> Option<u32> {
    scalars::count(text, 1, MAX_THREADS)
}

fn all_threads(text: &str, settings: &mut Settings) -> Option<()> {
    settings.all_threads = if text == "all" { NO_LIMIT } else { scalars::limit(text, 1)? };
    settings.one_thread_per_cpu = text == "all";
    Some(())
}

const ALL_THREADS: Variable = Variable {
    name: "KMP_ALL_THREADS",
    sets: "the most threads in the whole process",
    expects: "a positive number, or `all` for one on each CPU",
    default: "no limit",
    loses_to: &["KMP_DEVICE_THREAD_LIMIT"],
    parse: Words(all_threads),
    show: |settings| if settings.one_thread_per_cpu { Some("all".into()) } else { show_number(settings.all_threads) },
};

pub const TEAMS: &[Variable] = &[
    Variable {
        name: "OMP_NUM_THREADS",
        sets: "the default team size",
        expects: "a number from 1 to 32768, or a list with one for each level of nesting",
        default: "the CPUs in each thread's mask, capped by the cgroup quota",
        loses_to: &["KMP_LIBRARY"],
        parse: Words(|text, settings| {
            settings.num_threads = scalars::per_level(text, team_size)?;
            if settings.num_threads.len() > 1 {
                settings.max_active_levels = MAX_ACTIVE_LEVELS;
            }
            Some(())
        }),
        show: |settings| Some(joined(&settings.num_threads, ",")).filter(|list| !list.is_empty()),
    },
    Variable {
        name: "MONOMP_MAX_THREADS",
        sets: "the cap on every thread's default team",
        expects: "a number from 1 to 32768, or 0 for no cap",
        default: "no cap",
        loses_to: &[],
        parse: Words(|text, settings| scalars::count(text, 0, MAX_THREADS).map(|cap| settings.max_threads = cap)),
        show: |settings| show_if_set(settings.max_threads),
    },
    switch!("OMP_DYNAMIC", dynamic, "whether default teams may shrink on a busy machine"),
    Variable {
        name: "OMP_THREAD_LIMIT",
        sets: "the most threads for one application thread and its nested teams",
        expects: "a positive number",
        default: "no limit",
        loses_to: &[],
        parse: Words(|text, settings| scalars::limit(text, 1).map(|limit| settings.thread_limit = limit)),
        show: |settings| show_number(settings.thread_limit),
    },
    ALL_THREADS,
    Variable { name: "KMP_DEVICE_THREAD_LIMIT", loses_to: &[], ..ALL_THREADS },
    Variable {
        name: "OMP_NUM_TEAMS",
        sets: "the number of teams in a `teams` region",
        expects: "a number from 1 to 32768",
        default: "one team",
        loses_to: &[],
        parse: Words(|text, settings| team_size(text).map(|count| settings.num_teams = count)),
        show: |settings| show_if_set(settings.num_teams),
    },
    Variable {
        name: "OMP_TEAMS_THREAD_LIMIT",
        sets: "the most threads in each team of a `teams` region",
        expects: "a positive number",
        default: "no limit",
        loses_to: &[],
        parse: Words(|text, settings| scalars::limit(text, 1).map(|limit| settings.teams_thread_limit = limit)),
        show: |settings| show_if_set(settings.teams_thread_limit),
    },
    switch!("MONOMP_SHARE_WORKERS", share_workers, "whether an idle application thread's workers may serve others"),
    switch!("MONOMP_STRICT_THREADS", strict_threads, "whether a thread that cannot be created ends the program"),
];

pub const BALANCING: &[Variable] = &[
    switch!("MONOMP_BALANCE", balance, "whether busy jobs and threads divide the CPUs among themselves"),
    Variable {
        name: "MONOMP_BALANCE_DIR",
        sets: "the private directory through which jobs find each other",
        expects: "a directory's name",
        default: "`/dev/shm/monomp-UID`",
        loses_to: &[],
        parse: File(|name, settings| settings.balance_directory = Some(name)),
        show: |settings| show_file(&settings.balance_directory),
    },
    Variable {
        name: "MONOMP_BALANCE_PERIOD",
        sets: "the milliseconds between two looks at the machine",
        expects: "a number from 1 to 1000",
        default: "50",
        loses_to: &[],
        parse: Words(|text, settings| scalars::count(text, 1, 1000).map(|period| settings.balance_period_ms = period)),
        show: |settings| show_number(settings.balance_period_ms),
    },
];

pub const NESTING: &[Variable] = &[
    Variable {
        name: "OMP_NESTED",
        sets: "whether nested regions get teams",
        expects: "`true` or `false`",
        default: "`false`, unless OMP_NUM_THREADS or OMP_PROC_BIND is a list",
        loses_to: &["OMP_MAX_ACTIVE_LEVELS", "KMP_LIBRARY"],
        parse: Words(|text, settings| {
            scalars::boolean(text).map(|on| settings.max_active_levels = if on { MAX_ACTIVE_LEVELS } else { 1 })
        }),
        show: |settings| show_switch(settings.max_active_levels > 1),
    },
    Variable {
        name: "OMP_MAX_ACTIVE_LEVELS",
        sets: "how many nested regions may have more than one thread",
        expects: "a number from 0 to 255",
        default: "1, or 255 if nesting is on",
        loses_to: &["KMP_LIBRARY"],
        parse: Words(|text, settings| {
            let levels = scalars::limit(text, 0)?;
            settings.max_active_levels = levels.min(MAX_ACTIVE_LEVELS);
            // The largest `int` is libomp's own limit, so scripts use it for "as many as you can".
            (levels <= MAX_ACTIVE_LEVELS || levels == NO_LIMIT).then_some(())
        }),
        show: |settings| show_number(settings.max_active_levels),
    },
];
