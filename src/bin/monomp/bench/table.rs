//! The results as text.

use super::results::{Results, Row, Time};
use super::sample::Status;
use crate::terminal::{columns, duration, plural, shown};
use std::fmt::{self, Write};

pub fn render(results: &Results) -> Result<String, fmt::Error> {
    let mut out = String::new();
    writeln!(out, "{}, {}", caption(results), plural(results.rounds.into(), "round"))?;
    let runtimes = results.runtimes.iter().map(|runtime| vec![format!("  {}", runtime.name), shown(&runtime.path)]);
    out += &columns(runtimes.collect(), 0..0);
    for (name, value) in &results.settings {
        writeln!(out, "  with {}", shown(format!("{name}={value}")))?;
    }
    if let Some(trip) = results.round_trip_ns {
        let [median, min, max] = [trip.median, trip.min, trip.max].map(duration);
        writeln!(out, "Floor: a cache line's round trip between two CPUs takes {median} ({min} to {max})")?;
    }

    for abi in results.abis() {
        for (title, rows) in [
            ("time per operation", &results.results),
            ("break-even, the work that a region needs before its team beats one thread", &results.break_even),
        ] {
            let rows: Vec<&Row> = rows.iter().filter(|row| row.abi == abi).collect();
            if !rows.is_empty() {
                write!(out, "\n{}: {title}\n{}", abi.title(), section(&rows))?;
            }
        }
    }
    if results.runtimes.len() > 1 {
        writeln!(
            out,
            "\nratio: monomp over the fastest peer, so below 1 is ahead. spread: its range over the rounds."
        )?;
    } else {
        writeln!(out, "\nNo other runtime was found. Name some: monomp bench PATH...")?;
    }
    out += &failures(results);
    Ok(out)
}

/// The machine, in one phrase.
pub fn caption(results: &Results) -> String {
    let machine = &results.machine;
    format!("monomp {} on {}, {}", results.monomp_version, machine.processor, plural(machine.cpus.into(), "CPU"))
}

pub fn cell(time: &Time) -> String {
    match time.status {
        Status::Ok => time.ns.map(|ns| duration(ns.median)).unwrap_or_default(),
        Status::Never => "never".into(),
        Status::Hung => "hung".into(),
        Status::Crashed => "crashed".into(),
        Status::Failed => "failed".into(),
        Status::Skipped => "skipped".into(),
    }
}

fn section(rows: &[&Row]) -> String {
    let mut heading = vec!["case".to_owned(), "threads".to_owned()];
    heading.extend(rows[0].times.iter().map(|time| time.runtime.clone()));
    if rows[0].times.len() > 1 {
        heading.extend(["ratio".to_owned(), "spread".to_owned()]);
    }
    let numbers = 1..heading.len();
    let mut lines = vec![heading];
    for row in rows {
        let mut line = vec![row.case.name(), row.threads.to_string()];
        line.extend(row.times.iter().map(cell));
        if let Some(ratio) = row.ratio {
            line.extend([format!("{:.2}", ratio.median), format!("{:.2}-{:.2}", ratio.min, ratio.max)]);
        }
        lines.push(line);
    }
    columns(lines, numbers)
}

/// One line for each way in which a runtime failed.
fn failures(results: &Results) -> String {
    let mut causes: Vec<(String, Vec<String>)> = Vec::new();
    for (row, time) in results.rows().flat_map(|row| row.times.iter().map(move |time| (row, time))) {
        let Some(detail) = &time.detail else { continue };
        let cause = format!("{} {}: {}", time.runtime, cell(time), shown(detail));
        match causes.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, cases)) if cases.contains(&row.case.name()) => {}
            Some((_, cases)) => cases.push(row.case.name()),
            None => causes.push((cause, vec![row.case.name()])),
        }
    }
    causes.iter().map(|(cause, cases)| format!("{cause}, on {}\n", cases.join(", "))).collect()
}
