//! KMP_HW_SUBSET: `2s,4c@2,1t`, `2sx4cx1t` or `4c:intel_core&2c:intel_atom`.

use super::binding::{CoreKind, Layer, MAX_CPUS, Portion};
use super::scalars::{keyword, name_of};
use super::text::{Cursor, joined};
use alloc::{format, string::String, vec::Vec};

const LETTERS: [(&str, Layer); 5] =
    [("s", Layer::Socket), ("d", Layer::Die), ("n", Layer::NumaDomain), ("c", Layer::Core), ("t", Layer::Thread)];

const CORE_KINDS: [(&str, CoreKind); 4] = [
    ("intel_core", CoreKind::Performance),
    ("eff1", CoreKind::Performance),
    ("intel_atom", CoreKind::Efficiency),
    ("eff0", CoreKind::Efficiency),
];

pub fn parse(text: &str) -> Option<Vec<Portion>> {
    let mut portions: Vec<Portion> = Vec::new();
    for term in text.split([',', 'x', '&']) {
        let new = Cursor::whole(term, portion)?;
        let clashes = |old: &Portion| old.layer == new.layer && old.kind.zip(new.kind).is_none_or(|(a, b)| a == b);
        if portions.iter().any(clashes) {
            return None;
        }
        portions.insert(portions.partition_point(|old| old.layer <= new.layer), new);
    }
    Some(portions)
}

fn portion(cursor: &mut Cursor) -> Option<Portion> {
    let count = match cursor.take_while(|c| c.is_ascii_digit() || c == '*') {
        "" | "*" => MAX_CPUS,
        digits => super::scalars::count(digits, 1, MAX_CPUS)?,
    };
    let word = cursor.word();
    let layer = keyword(word, &LETTERS).or_else(|| Layer::named(word))?;
    let mut portion = Portion { layer, count, offset: 0, kind: None };
    loop {
        if cursor.eat('@') {
            portion.offset = cursor.number_in(0, MAX_CPUS)?;
        } else if layer == Layer::Core && cursor.eat(':') {
            portion.kind = Some(keyword(cursor.word(), &CORE_KINDS)?);
        } else {
            return Some(portion);
        }
    }
}

pub fn show(portions: &[Portion]) -> String {
    let terms = portions.iter().map(|&Portion { layer, count, offset, kind }| {
        let count = if count == MAX_CPUS { "*".into() } else { format!("{count}") };
        let offset = if offset == 0 { String::new() } else { format!("@{offset}") };
        let kind = kind.map_or(String::new(), |kind| format!(":{}", name_of(kind, &CORE_KINDS)));
        format!("{count}{}s{offset}{kind}", layer.name())
    });
    joined(terms, ",")
}
