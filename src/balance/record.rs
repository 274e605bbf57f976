//! What a job tells the others, as the text of a file. The program shares this file.
//!
//! docs/balance.md gives the format. Releases read each other's records, so a new fact goes on a new kind of line or at
//! the end of an old one, where older readers pass over it.

use super::cpu_set::CpuSet;
use alloc::{format, string::String, vec::Vec};
use core::fmt;

const HEADING: &str = "monomp-job 1";
/// No reader takes more of a file.
pub const LARGEST_FILE: usize = 1 << 20;
/// A job has no more callers than this in its record, which keeps it within that size.
pub const MOST_CALLERS: usize = 400;
/// How far ahead a record's expiry may lie. One from before a reboot would otherwise hold a share.
const LONGEST_LIFE_NS: u64 = 10_000_000_000;

/// A cgroup's limit on all its jobs together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quota {
    /// Alike for the jobs of one cgroup.
    pub group: u64,
    pub cpus: u32,
}

/// An application thread that starts regions.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub is_busy: bool,
    /// The most threads that it can use.
    pub wanted: u32,
    pub share: u32,
    pub cpus: CpuSet,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// On the monotonic clock, in nanoseconds.
    pub expires: u64,
    pub quota: Option<Quota>,
    /// The busy callers, or else one idle one.
    pub callers: Vec<Entry>,
}

impl Record {
    /// `None` unless the text is a whole record.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut record, mut lines) = (Self::default(), text.strip_suffix('\n')?.split('\n'));
        lines.next().filter(|&line| line == HEADING)?;
        for line in lines {
            let mut words = line.split(' ');
            let kind = words.next()?;
            let mut number = || words.next()?.parse::<u64>().ok();
            let count = |number: Option<u64>| u32::try_from(number?).ok().filter(|&count| count != 0);
            match kind {
                "expires" => record.expires = number()?,
                "quota" => record.quota = Some(Quota { group: number()?, cpus: count(number())? }),
                "busy" | "idle" if record.callers.len() < MOST_CALLERS => record.callers.push(Entry {
                    is_busy: kind == "busy",
                    wanted: count(number())?,
                    share: count(number())?,
                    cpus: CpuSet::parse(words.next()?)?,
                }),
                _ => {}
            }
        }
        Some(record)
    }

    pub fn is_current(&self, now: u64) -> bool {
        self.expires > now && self.expires - now <= LONGEST_LIFE_NS
    }

    pub fn busy(&self) -> impl Iterator<Item = &Entry> {
        self.callers.iter().filter(|caller| caller.is_busy)
    }

    /// The threads that its busy callers may use between them.
    pub fn granted(&self) -> u32 {
        self.busy().fold(0, |sum, caller| sum.saturating_add(caller.share.min(caller.wanted)))
    }

    pub fn cpus(&self) -> CpuSet {
        let mut all = CpuSet::default();
        self.callers.iter().for_each(|caller| all.insert_all(&caller.cpus));
        all
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{HEADING}\nexpires {}", self.expires)?;
        if let Some(Quota { group, cpus }) = self.quota {
            writeln!(out, "quota {group} {cpus}")?;
        }
        self.callers.iter().take(MOST_CALLERS).try_for_each(|Entry { is_busy, wanted, share, cpus }| {
            writeln!(out, "{} {wanted} {share} {cpus}", if *is_busy { "busy" } else { "idle" })
        })
    }
}

/// A job's file is named by its process id, and by the namespace in which that id holds.
pub fn file_name(namespace: u64, process: u32) -> String {
    format!("job-{namespace}-{process}")
}

/// The namespace and the process of a job's file, and whether it is a draft that has yet to take that file's place.
pub fn parse_file_name(name: &str) -> Option<(u64, u32, bool)> {
    let (namespace, rest) = name.strip_prefix("job-")?.split_once('-')?;
    let process: u64 = rest.strip_suffix('~').unwrap_or(rest).parse().ok()?;
    Some((namespace.parse().ok()?, u32::try_from(process).ok().filter(|&id| id != 0)?, rest.ends_with('~')))
}
