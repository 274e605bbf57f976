//! The directory in which each of a user's jobs keeps its record.
//!
//! No job waits for another, and none holds a lock that its death could leave behind. A record expires unless its job
//! keeps writing it, and any job clears away those that are stale.

use super::record::{LARGEST_FILE, Record, file_name, parse_file_name};
use crate::sys::private_directory::{PrivateDirectory, Refusal};
use crate::sys::{clock, process};
use alloc::{ffi::CString, vec::Vec};

/// A record that has been out of date for this long is removed. Should its job go on, it writes another.
const STALE_AFTER_NS: u64 = 10_000_000_000;

/// Another job, and the CPU time that it has used.
pub struct Neighbour {
    pub process: u32,
    pub cpu_time: u64,
    pub record: Record,
}

pub struct Registry {
    pub path: CString,
    namespace: u64,
}

impl Registry {
    pub fn new(path: CString) -> Self {
        Self { path, namespace: process::id_namespace() }
    }

    /// The other jobs, in the order of their process ids. One in another container is left out: its id means nothing
    /// here, so its load counts as any other program's.
    pub fn neighbours(&self) -> Result<Vec<Neighbour>, Refusal> {
        let (directory, own) = (PrivateDirectory::open(&self.path)?, process::id());
        let mut found: Vec<Neighbour> = Vec::new();
        for name in directory.names() {
            let Some((namespace, process, is_draft)) = parse_file_name(&name) else { continue };
            let is_ours = namespace == self.namespace;
            if is_ours && process == own {
                continue;
            }
            let cpu_time = is_ours.then(|| clock::cpu_time_of_process(process)).flatten();
            let record = directory.read(&name, LARGEST_FILE).and_then(|text| Record::parse(&text));
            let now = clock::now();
            let is_stale = record.as_ref().is_some_and(|record| record.expires.abs_diff(now) > STALE_AFTER_NS);
            if is_stale || is_ours && cpu_time.is_none() {
                directory.remove(&name);
            } else if let Some((cpu_time, record)) = cpu_time.zip(record.filter(|it| it.is_current(now) && !is_draft)) {
                let place = found.partition_point(|other| other.process < process);
                found.insert(place, Neighbour { process, cpu_time, record });
            }
        }
        Ok(found)
    }

    pub fn publish(&self, record: &Record) -> Result<(), Refusal> {
        let (name, text) = (file_name(self.namespace, process::id()), alloc::format!("{record}"));
        PrivateDirectory::open(&self.path)?.replace(&name, &(name.clone() + "~"), &text).map_err(Refusal::Failed)
    }

    pub fn withdraw(&self) {
        if let Ok(directory) = PrivateDirectory::open(&self.path) {
            directory.remove(&file_name(self.namespace, process::id()));
        }
    }
}
