//! The JSON of `monomp_describe`. Fields may be added, but never changed or removed.

use super::reading::{Entry, Reading, plain};
use super::table::variables;
use super::text::{Excerpt, joined};
use alloc::{format, string::String, string::ToString};
use core::fmt::{self, Display, Write};

/// What the machine adds to a description.
pub struct Summary<'a> {
    pub cpus: usize,
    /// In thousandths of a CPU.
    pub quota: Option<u32>,
    /// The team size when nothing asks for one.
    pub default_team: u32,
    pub problems: &'a [String],
}

pub fn describe(reading: &Reading, machine: &Summary) -> String {
    let settings = &reading.settings;
    let cap = if settings.max_threads == 0 { u32::MAX } else { settings.max_threads };
    let asked = settings.num_threads.first().copied().unwrap_or(machine.default_team);
    let threads = asked.min(cap).min(settings.thread_limit).min(settings.all_threads);
    let quota = match machine.quota {
        None => "null".into(),
        Some(quota) => {
            format!("{}.{:03}", quota / 1000, quota % 1000).trim_end_matches('0').trim_end_matches('.').to_string()
        }
    };
    let entries = reading.environment.iter().map(|entry| {
        let (name, value) = (String::from_utf8_lossy(entry.name), String::from_utf8_lossy(entry.value));
        let mut effect = effect(reading, entry);
        if entry.name == b"OMP_NUM_THREADS" && threads > machine.default_team {
            effect += &format!(" (more threads than the usable CPUs, {})", machine.default_team);
        }
        format!(r#"{{"name":{},"value":{},"effect":{}}}"#, Json(name), Json(value), Json(effect))
    });
    let problems = reading.complaints(machine.default_team).into_iter().chain(machine.problems.iter().cloned());
    format!(
        r#"{{"version":"{}","cpus":{},"quota":{quota},"default_threads":{threads},"settings":[{}],"problems":[{}]}}"#,
        env!("CARGO_PKG_VERSION"),
        machine.cpus,
        joined(entries, ","),
        joined(problems.chain(reading.conflicts()).map(Json), ","),
    )
}

fn effect(reading: &Reading, entry: &Entry) -> String {
    let Some(given) = reading.given.iter().find(|given| given.entry.name == entry.name) else {
        let known = variables().any(|variable| variable.name.as_bytes() == entry.name);
        return if known { "none: empty means unset" } else { "none: the library does not read it" }.into();
    };
    match (reading.overrider(given), (given.variable.show)(&reading.settings)) {
        _ if !given.valid => "not valid".into(),
        (Some(winner), _) => format!("none: {winner} wins"),
        (None, Some(value)) => format!("{}: {}", plain(given.variable.sets), Excerpt(value.as_bytes())),
        (None, None) => "none: accepted, and changes nothing".into(),
    }
}

/// Text as a JSON string.
struct Json<T>(T);

impl<T: AsRef<str>> Display for Json<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char('"')?;
        for c in self.0.as_ref().chars() {
            match c {
                '"' | '\\' => write!(out, "\\{c}"),
                _ if c.is_control() => write!(out, "\\u{:04x}", c as u32),
                _ => out.write_char(c),
            }?;
        }
        out.write_char('"')
    }
}
