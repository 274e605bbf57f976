//! Keywords, counts, sizes, times and schedules. Each parser takes cleaned text.

use super::binding::ProcBind;
use super::text::Cursor;
use super::values::{MAX_ACTIVE_LEVELS, NO_LIMIT, RunSchedule, ScheduleKind, WaitPolicy};
use alloc::{format, string::String, vec::Vec};

/// A smaller stack could not hold the C library's own frames, so requests are raised to this.
const MIN_STACK: usize = 64 << 10;
pub const MAX_STACK: usize = 1 << 40;
/// About what one turn of libgomp's spin loop takes.
pub const NANOSECONDS_PER_SPIN: u64 = 25;

pub fn keyword<T: Copy>(text: &str, names: &[(&str, T)]) -> Option<T> {
    names.iter().find(|(name, _)| *name == text).map(|&(_, value)| value)
}

pub fn name_of<T: PartialEq>(value: T, names: &[(&'static str, T)]) -> &'static str {
    names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
}

pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "1" | "yes" | "on" | "t" | "y" | ".true." | ".t." | "enabled" | "enable" => Some(true),
        "false" | "0" | "no" | "off" | "f" | "n" | ".false." | ".f." | "disabled" | "disable" => Some(false),
        _ => None,
    }
}

/// A whole number. `4.0` counts, since that is how a script prints half of 8.
pub fn whole(text: &str) -> Option<u64> {
    Cursor::whole(text, Cursor::decimal).and_then(|(whole, millionths)| (millionths == 0).then_some(whole))
}

pub fn count(text: &str, low: u32, high: u32) -> Option<u32> {
    u32::try_from(whole(text)?).ok().filter(|count| (low..=high).contains(count))
}

/// An upper bound: one too large for an `int` is no bound at all.
pub fn limit(text: &str, low: u32) -> Option<u32> {
    Some(whole(text)?.min(NO_LIMIT.into()) as u32).filter(|&limit| limit >= low)
}

/// One item for each level of nesting.
pub fn per_level<T>(text: &str, item: fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let items = text.split(',');
    (items.clone().count() <= MAX_ACTIVE_LEVELS as usize).then(|| items.map(|text| item(text.trim())).collect())?
}

/// A number times the unit that follows it, rounded up. It saturates.
fn scaled(text: &str, unit: impl FnOnce(&str) -> Option<u64>) -> Option<u64> {
    let ((whole, millionths), unit) = Cursor::whole(text, |cursor| Some((cursor.decimal()?, unit(cursor.word())?)))?;
    // In two parts, which cannot overflow. Valgrind reports a 128-bit division here as a use of unset memory.
    let fraction = unit / 1_000_000 * millionths + (unit % 1_000_000 * millionths).div_ceil(1_000_000);
    Some(whole.saturating_mul(unit).saturating_add(fraction))
}

/// A size in bytes. `bare` is the unit of a number that has none.
pub fn size(text: &str, bare: u64) -> Option<usize> {
    let bytes = scaled(text, |suffix| match suffix.as_bytes() {
        [] => Some(bare),
        b"b" | b"bytes" => Some(1),
        [prefix] | [prefix, b'b' | b'i'] | [prefix, b'i', b'b'] => {
            b"kmgt".iter().position(|known| known == prefix).map(|power| 1024 << (10 * power))
        }
        _ => None,
    })?;
    usize::try_from(bytes).ok()
}

pub fn stack_size(text: &str, bare: u64) -> Option<usize> {
    checked_stack_size(size(text, bare)?)
}

pub fn checked_stack_size(bytes: usize) -> Option<usize> {
    (1..=MAX_STACK).contains(&bytes).then_some(bytes.max(MIN_STACK))
}

pub fn show_size(bytes: usize) -> String {
    let power = (bytes.trailing_zeros() / 10).min(3);
    format!("{}{}", bytes >> (10 * power), ["B", "K", "M", "G"][power as usize])
}

fn spin_time(text: &str, unit: impl FnOnce(&str) -> Option<u64>) -> Option<WaitPolicy> {
    // libomp's way to say "for ever" is the largest `int` of milliseconds.
    const FOR_EVER: u64 = i32::MAX as u64 * 1_000_000;
    let nanoseconds = if matches!(text, "infinite" | "infinity" | "inf") { u64::MAX } else { scaled(text, unit)? };
    Some(WaitPolicy::SpinFor(if nanoseconds >= FOR_EVER { u64::MAX } else { nanoseconds }))
}

pub fn block_time(text: &str) -> Option<WaitPolicy> {
    let units = [("", 1_000_000), ("ns", 1), ("us", 1_000), ("ms", 1_000_000), ("s", 1_000_000_000)];
    spin_time(text, |suffix| keyword(suffix, &units))
}

pub fn spin_count(text: &str) -> Option<WaitPolicy> {
    let units = [("", 1), ("k", 1_000), ("m", 1_000_000), ("g", 1_000_000_000), ("t", 1_000_000_000_000)];
    spin_time(text, |suffix| Some(keyword(suffix, &units)? * NANOSECONDS_PER_SPIN))
}

const SCHEDULES: [(&str, ScheduleKind); 6] = [
    ("static", ScheduleKind::Static),
    ("dynamic", ScheduleKind::Dynamic),
    ("guided", ScheduleKind::Guided),
    ("auto", ScheduleKind::Auto),
    ("trapezoidal", ScheduleKind::Trapezoidal),
    // From the environment, libomp reports it as dynamic too.
    ("static_steal", ScheduleKind::Dynamic),
];

pub fn schedule(text: &str) -> Option<RunSchedule> {
    let (modifier, rest) = text.split_once(':').unwrap_or(("nonmonotonic", text));
    let (kind, chunk) = rest.split_once(',').unwrap_or((rest, "0"));
    let (kind, chunk) = (keyword(kind.trim(), &SCHEDULES)?, count(chunk, 0, NO_LIMIT)?);
    let monotonic = keyword(modifier.trim(), &[("monotonic", true), ("nonmonotonic", false)])?;
    Some(RunSchedule { kind, monotonic, chunk: if kind == ScheduleKind::Auto { 0 } else { chunk } })
}

pub fn show_schedule(RunSchedule { kind, monotonic, chunk }: RunSchedule) -> String {
    let name = format!("{}{}", if monotonic { "monotonic:" } else { "" }, name_of(kind, &SCHEDULES));
    if chunk == 0 { name } else { format!("{name},{chunk}") }.to_ascii_uppercase()
}

pub const POLICIES: [(&str, ProcBind); 6] = [
    ("false", ProcBind::False),
    ("true", ProcBind::True),
    ("primary", ProcBind::Primary),
    ("master", ProcBind::Primary),
    ("close", ProcBind::Close),
    ("spread", ProcBind::Spread),
];

/// One of the policies that may stand in a list.
pub fn policy(text: &str) -> Option<ProcBind> {
    keyword(text, &POLICIES[2..])
}

pub fn proc_bind(text: &str) -> Option<Vec<ProcBind>> {
    match boolean(text) {
        Some(on) => Some(alloc::vec![if on { ProcBind::True } else { ProcBind::False }]),
        None => per_level(text, policy),
    }
}
