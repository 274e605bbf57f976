//! The rows for how workers wait, and for their stacks.

use super::{Parser::Words, Variable};
use crate::settings::{Settings, WaitPolicy, scalars};
use alloc::{format, string::String};

const ACTIVE: WaitPolicy = WaitPolicy::SpinFor(u64::MAX);
const POLICIES: [(&str, WaitPolicy); 3] =
    [("active", ACTIVE), ("passive", WaitPolicy::SpinFor(0)), ("adaptive", WaitPolicy::Adaptive)];

fn show_spin(settings: &Settings, finite: fn(u64) -> String) -> Option<String> {
    match settings.wait {
        WaitPolicy::Adaptive => None,
        ACTIVE => Some("infinite".into()),
        WaitPolicy::SpinFor(nanoseconds) => Some(finite(nanoseconds)),
    }
}

fn show_time(nanoseconds: u64) -> String {
    let (unit, name) = [(1_000_000, "ms"), (1_000, "us")]
        .into_iter()
        .find(|&(unit, _)| nanoseconds.is_multiple_of(unit))
        .unwrap_or((1, "ns"));
    format!("{}{name}", nanoseconds / unit)
}

pub const WAITING: &[Variable] = &[
    Variable {
        name: "KMP_LIBRARY",
        sets: "the execution mode",
        expects: "`throughput` (adaptive waiting), `turnaround` (active waiting) or `serial` (teams of one)",
        default: "`throughput`",
        loses_to: &["OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME"],
        parse: Words(|text, settings| {
            match text {
                "throughput" => settings.wait = WaitPolicy::Adaptive,
                "turnaround" => settings.wait = ACTIVE,
                "serial" => (settings.num_threads, settings.max_active_levels) = (alloc::vec![1], 0),
                _ => return None,
            }
            settings.serial = text == "serial";
            Some(())
        }),
        show: |settings| match settings.wait {
            _ if settings.serial => Some("serial".into()),
            ACTIVE => Some("turnaround".into()),
            _ => Some("throughput".into()),
        },
    },
    Variable {
        name: "OMP_WAIT_POLICY",
        sets: "how threads wait",
        expects: "`active` (never sleep), `passive` (sleep within microseconds) or `adaptive`",
        default: "`adaptive`",
        loses_to: &["GOMP_SPINCOUNT", "KMP_BLOCKTIME"],
        parse: Words(|text, settings| scalars::keyword(text, &POLICIES).map(|policy| settings.wait = policy)),
        show: |settings| {
            Some(scalars::name_of(settings.wait, &POLICIES).to_ascii_uppercase()).filter(|name| !name.is_empty())
        },
    },
    Variable {
        name: "GOMP_SPINCOUNT",
        sets: "the spins, of 25 ns each, before a waiting thread sleeps",
        expects: "a number with an optional `k`, `M`, `G` or `T`, or `infinite`",
        default: "adaptive waiting",
        loses_to: &["KMP_BLOCKTIME"],
        parse: Words(|text, settings| scalars::spin_count(text).map(|policy| settings.wait = policy)),
        show: |settings| show_spin(settings, |nanoseconds| format!("{}", nanoseconds / scalars::NANOSECONDS_PER_SPIN)),
    },
    Variable {
        name: "KMP_BLOCKTIME",
        sets: "the time before a waiting thread sleeps",
        expects: "milliseconds, a number with `ns`, `us`, `ms` or `s`, or `infinite`",
        default: "adaptive waiting",
        loses_to: &[],
        parse: Words(|text, settings| scalars::block_time(text).map(|policy| settings.wait = policy)),
        show: |settings| show_spin(settings, show_time),
    },
];

const STACK: Variable = Variable {
    name: "OMP_STACKSIZE",
    sets: "each worker's stack size",
    expects: "a size up to 1T, such as `16M`; a bare number is in kilobytes",
    default: "the limit from `ulimit -s` (64M if there is none), or the C library's default if that is larger",
    loses_to: &["KMP_STACKSIZE"],
    parse: Words(|text, settings| scalars::stack_size(text, 1024).map(|bytes| settings.stack_size = Some(bytes))),
    show: |settings| settings.stack_size.map(scalars::show_size),
};

pub const STACKS: &[Variable] = &[
    Variable { name: "GOMP_STACKSIZE", loses_to: &["OMP_STACKSIZE", "KMP_STACKSIZE"], ..STACK },
    STACK,
    Variable {
        name: "KMP_STACKSIZE",
        expects: "a size up to 1T, such as `16M`; a bare number is in bytes",
        loses_to: &[],
        parse: Words(|text, settings| scalars::stack_size(text, 1).map(|bytes| settings.stack_size = Some(bytes))),
        ..STACK
    },
];
