//! The time in outermost regions, by the Python line and the label that led to them.

use super::format;
use super::recording::Recording;
use super::sources::Sources;
use super::symbols::file_name;
use crate::terminal::abridged;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

const LONGEST_SOURCE: usize = 80;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// The line's text.
    pub source: Option<String>,
}

impl Line {
    pub fn location(&self) -> String {
        format!("{}:{}", file_name(&self.file), self.line)
    }
}

/// A label and those around it. A name may have a slash of its own, so here zeros are between them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub struct Label(String);

impl From<Label> for String {
    fn from(label: Label) -> Self {
        label.0.replace('\0', "/")
    }
}

impl Label {
    pub fn with_outer_ones(&self) -> impl Iterator<Item = Self> {
        self.0.match_indices('\0').map(|(end, _)| Self(self.0[..end].into())).chain([self.clone()])
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Sums {
    pub calls: u64,
    pub total_ns: u64,
    /// The time outside every region that these calls ended.
    pub serial_before_ns: u64,
}

impl Sums {
    pub fn add(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.total_ns = self.total_ns.saturating_add(other.total_ns);
        self.serial_before_ns = self.serial_before_ns.saturating_add(other.serial_before_ns);
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Context {
    pub label: Option<Label>,
    /// The innermost line of the user's own code.
    pub python: Option<Line>,
    /// The line of an installed package that made the native call, if the user's did not.
    pub through: Option<Line>,
}

#[derive(Serialize)]
pub struct Caller {
    #[serde(flatten)]
    pub context: Context,
    #[serde(flatten)]
    pub sums: Sums,
}

/// Adds up what has the same key. The longest come first.
pub fn tally<K: Ord>(parts: impl IntoIterator<Item = (K, Sums)>) -> Vec<(K, Sums)> {
    let mut sums: BTreeMap<K, Sums> = BTreeMap::new();
    parts.into_iter().for_each(|(key, part)| sums.entry(key).or_default().add(part));
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|(_, sums)| Reverse(sums.total_ns));
    sums
}

fn lines(recording: &Recording, sources: &Sources) -> HashMap<u64, Line> {
    let describe = |(record, [file, function]): (&format::Line, [String; 2])| {
        let line = record.number.get() as u32;
        let text =
            |lines: &[String]| Some(abridged(lines.get((line as usize).checked_sub(1)?)?.trim(), LONGEST_SOURCE));
        let source = sources.as_of(&file, recording.modified).and_then(|lines| text(&lines));
        (record.id.get(), Line { file, line, function, source })
    };
    recording.lines().map(describe).collect()
}

/// By the id of the region's site.
pub fn of(recordings: &[&Recording], sources: &Sources) -> HashMap<u64, Vec<Caller>> {
    let mut parts = Vec::new();
    for recording in recordings {
        let (labels, lines) = (recording.labels(), lines(recording, sources));
        for record in recording.all::<format::Caller>().filter(|record| record.count.get() > 0) {
            let [python, through] = [&record.line, &record.inner_line].map(|id| lines.get(&id.get()).cloned());
            let context = Context { label: labels.get(&record.label.get()).cloned().map(Label), python, through };
            let [calls, total_ns, serial_before_ns] = [&record.count, &record.total, &record.serial].map(|it| it.get());
            parts.push(((record.site.get(), context), Sums { calls, total_ns, serial_before_ns }));
        }
    }
    let mut by_site: HashMap<u64, Vec<Caller>> = HashMap::new();
    for ((site, context), sums) in tally(parts) {
        by_site.entry(site).or_default().push(Caller { context, sums });
    }
    by_site
}
