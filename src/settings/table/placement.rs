//! The rows for places and binding.

use super::{Parser::Verbatim, Parser::Words, Variable, switch};
use crate::settings::text::{Cursor, joined};
use crate::settings::{Layer, MAX_ACTIVE_LEVELS, PlaceRequest, ProcBind, Settings};
use crate::settings::{kmp_affinity, place_list, scalars, subset};
use alloc::string::String;

/// Naming places turns binding on.
fn set_places(request: PlaceRequest, settings: &mut Settings) {
    settings.affinity.places = Some(request);
    if !settings.binds() {
        settings.proc_bind = alloc::vec![ProcBind::True];
    }
}

fn show_policies(policies: &[ProcBind]) -> Option<String> {
    Some(joined(policies.iter().map(|&policy| scalars::name_of(policy, &scalars::POLICIES)), ",").to_ascii_uppercase())
}

pub const PLACEMENT: &[Variable] = &[
    Variable {
        name: "GOMP_CPU_AFFINITY",
        sets: "the CPUs that threads take in turn",
        expects: "up to 32768 CPU numbers and ranges, such as `0 3 4-15:2`",
        default: "no list",
        loses_to: &["OMP_PLACES", "OMP_PROC_BIND", "KMP_AFFINITY"],
        parse: Words(|text, settings| {
            let list = Cursor::whole(text, place_list::cpu_list)?;
            set_places(PlaceRequest::InTurn { list, granularity: Layer::Thread }, settings);
            Some(())
        }),
        show: |settings| match &settings.affinity.places {
            Some(PlaceRequest::InTurn { list, .. }) => Some(place_list::show_cpu_list(list)),
            _ => None,
        },
    },
    Variable {
        name: "OMP_PLACES",
        sets: "the places that threads are bound to",
        expects: "`threads`, `cores`, `ll_caches`, `numa_domains` or `sockets`, with an optional `(count)`, \
                  or a list of up to 32768 places, such as `{0:4}:8:4,!{4:4}`",
        default: "no places, or `cores` if binding is on",
        loses_to: &["OMP_PROC_BIND", "KMP_AFFINITY"],
        parse: Words(|text, settings| place_list::places(text).map(|request| set_places(request, settings))),
        show: |settings| place_list::show_places(settings.affinity.places.as_ref()?),
    },
    Variable {
        name: "OMP_PROC_BIND",
        sets: "how a team is laid over the places",
        expects: "`true`, `false`, or a list of `primary`, `close` and `spread` with one for each level of nesting",
        default: "`false`, or `true` if places are named",
        loses_to: &["KMP_AFFINITY"],
        parse: Words(|text, settings| {
            settings.proc_bind = scalars::proc_bind(text)?;
            if settings.proc_bind.len() > 1 {
                settings.max_active_levels = MAX_ACTIVE_LEVELS;
            }
            let places = settings.affinity.places.take();
            settings.affinity.places = settings.binds().then(|| places.unwrap_or(PlaceRequest::CORES));
            Some(())
        }),
        show: |settings| show_policies(if settings.binds() { &settings.proc_bind } else { &[ProcBind::False] }),
    },
    Variable {
        name: "KMP_AFFINITY",
        sets: "the places and their order",
        expects: "`compact`, `scatter`, `balanced`, `explicit` with `proclist=[...]`, `none` or `disabled`, \
                  with modifiers, a permute and an offset, such as `granularity=fine,compact,1,0`",
        default: "the binding that the other variables ask for",
        loses_to: &[],
        parse: Words(kmp_affinity::parse),
        show: kmp_affinity::show,
    },
    Variable {
        name: "KMP_HW_SUBSET",
        sets: "the part of the machine that is used",
        expects: "counts of sockets, cores and threads, with optional offsets, such as `1s,4c@2,1t`",
        default: "every CPU in the mask",
        loses_to: &[],
        parse: Words(|text, settings| subset::parse(text).map(|portions| settings.affinity.subset = portions)),
        show: |settings| Some(subset::show(&settings.affinity.subset)).filter(|terms| !terms.is_empty()),
    },
    Variable {
        name: "KMP_TEAMS_PROC_BIND",
        sets: "how the teams of a `teams` region are laid over the places",
        expects: "`primary`, `close` or `spread`",
        default: "`spread`",
        loses_to: &[],
        parse: Words(|text, settings| scalars::policy(text).map(|policy| settings.affinity.teams = Some(policy))),
        show: |settings| show_policies(&[settings.affinity.teams.unwrap_or(ProcBind::Spread)]),
    },
    switch!("OMP_DISPLAY_AFFINITY", display_affinity, "whether threads print their affinity when it changes"),
    Variable {
        name: "OMP_AFFINITY_FORMAT",
        sets: "the line that shows a thread's affinity",
        expects: "text with fields, such as `thread %n on %A`",
        default: "the line of the compiler's own runtime",
        loses_to: &[],
        parse: Verbatim(|format, settings| settings.affinity_format = Some(format.to_vec())),
        show: |settings| Some(String::from_utf8_lossy(settings.affinity_format.as_ref()?).into_owned()),
    },
];
