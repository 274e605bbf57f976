//! The timeline, in the Trace Event format.

use super::constructs::kind_name;
use super::format::{Activity, Span, Thread};
use super::mpi;
use super::named::NamedRecording;
use super::symbols::Place;
use crate::terminal::escape_json;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::Write;

/// Each activity's category, and its name if it has no site.
const ACTIVITIES: [(Activity, &str, &str); 11] = [
    (Activity::Region, "region", ""),
    (Activity::Work, "work", ""),
    (Activity::Task, "task", ""),
    (Activity::Construct, "construct", ""),
    (Activity::Sleep, "sleep", "asleep"),
    (Activity::Idle, "wait", "idle"),
    (Activity::Join, "wait", "join"),
    (Activity::Barrier, "wait", "barrier"),
    (Activity::TaskWait, "wait", "wait for tasks"),
    (Activity::Lock, "wait", "lock"),
    (Activity::Turn, "wait", "wait for turn"),
];

/// A complete event. Times are in microseconds.
#[derive(Serialize)]
struct Slice<'a> {
    ph: char,
    cat: &'a str,
    name: &'a str,
    pid: u32,
    tid: u32,
    ts: f64,
    dur: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Arguments<'a>>,
}

#[derive(Serialize)]
struct Arguments<'a> {
    at: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    threads: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thread_number: Option<u64>,
}

struct Events<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
}

impl Events<'_> {
    fn push(&mut self, event: &impl Serialize) -> Result<()> {
        self.out.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(self.out.write_all(escape_json(&serde_json::to_string(event)?).as_bytes())?)
    }
}

pub fn write(out: &mut dyn Write, recordings: &[NamedRecording], dropped: u64) -> Result<()> {
    // Every process has the same clock, so their timelines line up.
    let origin = recordings.iter().map(|named| named.recording.process().started.get()).min().unwrap_or(0);
    write!(out, r#"{{"displayTimeUnit":"ns","otherData":{{"dropped_events":{dropped}}},"traceEvents":["#)?;
    let mut events = Events { out, separator: "\n" };
    recordings.iter().try_for_each(|named| write_process(&mut events, named, origin))?;
    Ok(writeln!(out, "\n]}}")?)
}

fn write_process(events: &mut Events, named: &NamedRecording, origin: u64) -> Result<()> {
    let recording = &named.recording;
    let pid = recording.process().pid.get() as u32;
    let label = |kind: &str, tid: u32, name: &str| {
        let args = json!({"name": name});
        json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": args})
    };
    let rank = mpi::rank(|name| recording.variable(name)).map_or(String::new(), |rank| format!("rank {rank}: "));
    events.push(&label("process_name", pid, &(rank + &recording.command().join(" "))))?;
    for (tid, _) in recording.by_thread::<Thread>() {
        events.push(&label("thread_name", tid, if tid == pid { "main" } else { "thread" }))?;
    }

    // A span is recorded when it ends, but viewers nest those that start together in the order that they read them.
    let mut spans: Vec<(u32, &Span)> = recording.by_thread().collect();
    spans.reverse();
    spans.sort_by_key(|(_, span)| (span.start.get(), Reverse(span.end.get())));
    let mut labels: HashMap<u64, (String, String)> = HashMap::new();
    let describe = |place: Place| (place.location(), place.short_name());
    for (tid, span) in spans {
        let (code, detail, site) = (span.activity.get() as u8, span.activity.get() >> 8, span.site.get());
        let Some(&(activity, cat, mut name)) = ACTIVITIES.iter().find(|known| known.0 as u8 == code) else { continue };
        let mut args = None;
        if name.is_empty() {
            let (at, function) = &*labels.entry(site).or_insert_with(|| describe(named.place(site)));
            let detail_of = |kind| (activity == kind).then_some(detail);
            name = if activity == Activity::Construct { kind_name(detail).unwrap_or(cat) } else { function };
            args =
                Some(Arguments { at, threads: detail_of(Activity::Region), thread_number: detail_of(Activity::Work) });
        }
        let between = |start: u64, end: u64| end.saturating_sub(start) as f64 / 1e3;
        let (ts, dur) = (between(origin, span.start.get()), between(span.start.get(), span.end.get()));
        events.push(&Slice { ph: 'X', cat, name, pid, tid, ts, dur, args })?;
    }
    Ok(())
}
