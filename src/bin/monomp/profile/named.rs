//! A recording, and the names of its sites.

use super::recording::{Origin, Recording};
use super::symbols::{self, Place};
use std::collections::HashMap;

pub struct NamedRecording {
    pub recording: Recording,
    places: HashMap<u64, Place>,
}

impl NamedRecording {
    /// Names the sites of all the recordings, and sorts the recordings by when their processes started.
    pub fn all(mut recordings: Vec<Recording>) -> Vec<Self> {
        recordings.sort_by_key(|recording| recording.process().started.get());
        let known = symbols::resolve(recordings.iter().flat_map(|recording| recording.origins().into_values()));
        let name = |recording: Recording| {
            let places = recording.origins().iter().map(|(&site, origin)| (site, known[origin].clone())).collect();
            Self { recording, places }
        };
        recordings.into_iter().map(name).collect()
    }

    pub fn place(&self, site: u64) -> Place {
        place(&[self], site)
    }
}

/// A site has the same id in every process.
pub fn place(recordings: &[&NamedRecording], site: u64) -> Place {
    let known = recordings.iter().find_map(|named| named.places.get(&site).cloned());
    known.unwrap_or_else(|| Place::unnamed(&Origin { offset: site, ..Origin::default() }))
}
