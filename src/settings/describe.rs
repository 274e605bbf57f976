//! The JSON of `monomp_describe`. Fields may be added, but never changed or removed.

use super::reading::{Entry, Reading, plain};
use super::table::{Variable, variables};
use super::text::{Excerpt, joined};
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::fmt::{self, Display, Write};

/// What the machine and the process add to a description.
#[derive(Default)]
pub struct Summary<'a> {
    pub cpus: usize,
    /// In thousandths of a CPU.
    pub quota: Option<u32>,
    /// The team size when nothing asks for one.
    pub default_team: u32,
    pub problems: &'a [String],
    /// The process's environment when its settings were read, and as it is now. Both are empty before that.
    pub then: &'a [Entry<'a>],
    pub now: &'a [Entry<'a>],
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
    let max_threads = if cap == u32::MAX { "null".into() } else { cap.to_string() };

    let mut problems = reading.complaints(machine.default_team);
    problems.extend(machine.problems.iter().cloned().chain(reading.conflicts()));
    let mut entries = Vec::new();
    let added = machine.now.iter().filter(|entry| find(reading.environment, entry.name).is_none());
    for entry in reading.environment.iter().chain(added) {
        let mut effect = effect(reading, entry);
        if entry.name == b"OMP_NUM_THREADS" && threads > machine.default_team {
            effect += &format!(" (more threads than the usable CPUs, {})", machine.default_team);
        }
        let (read, now) = (find(reading.environment, entry.name), find(machine.now, entry.name));
        let change = match (read, now) {
            (None, _) => Some("set"),
            (_, Some(_)) => (read != now).then_some("changed"),
            (_, None) => find(machine.then, entry.name).map(|_| "removed"),
        };
        let value = now.filter(|_| change.is_some()).unwrap_or(entry.value);
        // Packages set variables that change nothing, such as KMP_DUPLICATE_LIB_OK, whenever they are imported.
        if let Some(change) = change.filter(|_| variable(entry).is_some_and(|variable| !variable.sets.is_empty())) {
            let before = read.map_or("unset".into(), |read| format!("\"{}\"", Excerpt(read)));
            effect = format!("{change} too late: it was {before} when OpenMP was first used, and that still holds");
            problems.push(format!("{} was {effect}", Excerpt(entry.name)));
        }
        let (name, value) = (String::from_utf8_lossy(entry.name), String::from_utf8_lossy(value));
        entries.push(format!(r#"{{"name":{},"value":{},"effect":{}}}"#, Json(name), Json(value), Json(effect)));
    }
    format!(
        concat!(
            r#"{{"version":"{}","cpus":{},"quota":{},"default_threads":{},"max_threads":{},"#,
            r#""settings":[{}],"problems":[{}]}}"#
        ),
        env!("CARGO_PKG_VERSION"),
        machine.cpus,
        quota,
        threads,
        max_threads,
        joined(entries, ","),
        joined(problems.iter().map(Json), ","),
    )
}

fn find<'a>(entries: &[Entry<'a>], name: &[u8]) -> Option<&'a [u8]> {
    entries.iter().find(|entry| entry.name == name).map(|entry| entry.value)
}

fn variable(entry: &Entry) -> Option<&'static Variable> {
    let name = entry.name.strip_suffix(b"_ALL").filter(|name| name.starts_with(b"OMP_")).unwrap_or(entry.name);
    variables().find(|variable| variable.name.as_bytes() == name)
}

fn effect(reading: &Reading, entry: &Entry) -> String {
    const NOTHING: &str = "none: accepted, and changes nothing";
    let Some(given) = reading.given.iter().find(|given| given.entry.name == entry.name) else {
        return match variable(entry).filter(|variable| variable.name.as_bytes() == entry.name) {
            Some(_) if find(reading.environment, entry.name).is_none() => NOTHING,
            Some(_) => "none: empty means unset",
            None => "none: the library does not read it",
        }
        .into();
    };
    match (reading.overrider(given), (given.variable.show)(&reading.settings)) {
        _ if !given.valid => "not valid".into(),
        (Some(winner), _) => format!("none: {winner} wins"),
        (None, Some(value)) => format!("{}: {}", plain(given.variable.sets), Excerpt(value.as_bytes())),
        (None, None) => NOTHING.into(),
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
