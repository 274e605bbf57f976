//! KMP_AFFINITY: modifiers, a type, and up to two numbers, in any order.

use super::binding::{Affinity, Layer, MAX_CPUS, Offset, Order, PlaceRequest, ProcBind};
use super::place_list::{cpu_list, show_cpu_list};
use super::scalars::{keyword, name_of};
use super::text::{Cursor, joined};
use super::values::Settings;
use alloc::{format, string::String, vec, vec::Vec};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sorted(Order),
    /// The old names for `compact` with a permute of 0 and 1. Their one number is an offset in cores.
    Logical,
    Physical,
    Explicit,
    Unbound,
    Disabled,
}

const KINDS: [(&str, Kind); 8] = [
    ("compact", Kind::Sorted(Order::Compact)),
    ("scatter", Kind::Sorted(Order::Scatter)),
    ("balanced", Kind::Sorted(Order::Balanced)),
    ("logical", Kind::Logical),
    ("physical", Kind::Physical),
    ("explicit", Kind::Explicit),
    ("none", Kind::Unbound),
    ("disabled", Kind::Disabled),
];

#[derive(Default)]
struct Terms {
    kind: Option<Kind>,
    granularity: Option<Layer>,
    list: Option<Vec<Vec<u32>>>,
    numbers: Vec<u32>,
}

pub fn parse(text: &str, settings: &mut Settings) -> Option<()> {
    let mut affinity = settings.affinity.clone();
    let Terms { kind, granularity, list, numbers } = Cursor::whole(text, |cursor| terms(cursor, &mut affinity))?;
    let granularity = granularity.unwrap_or(Layer::Core);
    let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
    let sorted = |order, permute, offset| Some(PlaceRequest::Sorted { order, permute, offset, granularity });
    // Modifiers alone, such as `verbose`, leave the binding to the other variables.
    if let Some(kind) = kind.or(list.is_some().then_some(Kind::Explicit)) {
        affinity.disabled = kind == Kind::Disabled;
        affinity.places = match kind {
            Kind::Sorted(order) => sorted(order, number(0), Offset::Threads(number(1))),
            Kind::Logical => sorted(Order::Compact, 0, Offset::Cores(number(0))),
            Kind::Physical => sorted(Order::Compact, 1, Offset::Cores(number(0))),
            Kind::Explicit => Some(PlaceRequest::InTurn { list: list?, granularity }),
            Kind::Unbound | Kind::Disabled => None,
        };
        settings.proc_bind = vec![if affinity.places.is_some() { ProcBind::True } else { ProcBind::False }];
    } else if !numbers.is_empty() {
        return None;
    }
    settings.affinity = affinity;
    Some(())
}

fn terms(cursor: &mut Cursor, affinity: &mut Affinity) -> Option<Terms> {
    let mut terms = Terms::default();
    while !cursor.at_end() {
        match cursor.word() {
            word @ ("verbose" | "noverbose") => affinity.verbose = word == "verbose",
            word @ ("warnings" | "nowarnings") => affinity.quiet = word != "warnings",
            word @ ("respect" | "norespect") => affinity.ignore_mask = word != "respect",
            word @ ("reset" | "noreset") => affinity.reset = word == "reset",
            word @ ("duplicates" | "dups" | "noduplicates" | "nodups") => affinity.distinct = word.starts_with("no"),
            "granularity" | "gran" => {
                cursor.expect('=')?;
                terms.granularity = Some(Layer::named(cursor.word())?);
            }
            "proclist" => {
                cursor.expect('=')?;
                cursor.expect('[')?;
                terms.list.replace(cpu_list(cursor)?).is_none().then_some(())?;
                cursor.expect(']')?;
            }
            word => match keyword(word, &KINDS) {
                Some(kind) => (*terms.kind.get_or_insert(kind) == kind).then_some(())?,
                None if terms.numbers.len() < 2 => terms.numbers.push(super::scalars::count(word, 0, MAX_CPUS)?),
                None => return None,
            },
        }
        cursor.eat(',');
    }
    Some(terms)
}

pub fn show(settings: &Settings) -> Option<String> {
    let affinity = &settings.affinity;
    let kind = match &affinity.places {
        Some(PlaceRequest::InTurn { list, granularity }) => {
            Some(format!("granularity={},proclist=[{}],explicit", granularity.name(), show_cpu_list(list)))
        }
        Some(PlaceRequest::Sorted { order, permute, offset, granularity }) => {
            let kind = match offset {
                Offset::Threads(offset) => format!("{},{permute},{offset}", name_of(Kind::Sorted(*order), &KINDS)),
                Offset::Cores(offset) => format!("{},{offset}", if *permute == 0 { "logical" } else { "physical" }),
            };
            Some(format!("granularity={},{kind}", granularity.name()))
        }
        Some(_) => None,
        None if affinity.disabled => Some("disabled".into()),
        None => Some("none".into()),
    };
    let modifiers = [
        ("verbose", affinity.verbose),
        ("nowarnings", affinity.quiet),
        ("norespect", affinity.ignore_mask),
        ("reset", affinity.reset),
        ("noduplicates", affinity.distinct),
    ];
    let words = modifiers.iter().filter(|(_, on)| *on).map(|(word, _)| *word).chain(kind.as_deref());
    Some(joined(words, ",")).filter(|text| !text.is_empty())
}
