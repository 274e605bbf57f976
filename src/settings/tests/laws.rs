//! What holds for any environment. The property tests and the fuzzer both check it.

use crate::settings::{self, Entry, MAX_ACTIVE_LEVELS, MAX_CPUS, MAX_PLACES, MAX_THREADS};
use crate::settings::{PlaceRequest, Reading, Settings, Summary};
use alloc::{string::String, vec::Vec};

/// Returns the environment's description.
pub fn check_environment(environment: &[Entry]) -> String {
    let reading = Reading::new(Settings::default(), environment);
    check_limits(&reading.settings);
    for line in reading.complaints(2) {
        assert!(!line.contains(char::is_control) && line.len() < 2000, "not one short line: {line:?}");
        assert!(line.contains("; using "), "{line}");
    }
    for entry in environment.iter().filter(|entry| !settings::names_file(entry.name)) {
        check_display(*entry);
    }
    settings::describe(&reading, &Summary { cpus: 2, quota: Some(1500), default_team: 2, ..Summary::default() })
}

fn check_limits(settings: &Settings) {
    assert!(settings.num_threads.iter().all(|size| (1..=MAX_THREADS).contains(size)));
    assert!(settings.num_threads.len().max(settings.proc_bind.len()) <= MAX_ACTIVE_LEVELS as usize);
    assert!(settings.max_active_levels <= MAX_ACTIVE_LEVELS);
    assert!(settings.thread_limit > 0 && settings.all_threads > 0 && settings.stack_size != Some(0));
    assert_eq!(settings.binds(), settings.affinity.places.is_some());
    if let Some(PlaceRequest::Listed(list) | PlaceRequest::InTurn { list, .. }) = &settings.affinity.places {
        assert!((1..=MAX_PLACES as usize).contains(&list.len()));
        for place in list {
            assert!(place.is_sorted_by(|a, b| a < b) && place.last().is_some_and(|&cpu| cpu < MAX_CPUS), "{place:?}");
        }
    }
}

/// A valid value, as displayed, reads back as the same settings. A wrong one changes nothing.
fn check_display(entry: Entry) {
    // Its quotes count, so it need not read back; nor does too deep a nest fall back to the default.
    if entry.name.starts_with(b"OMP_AFFINITY_FORMAT") || entry.name.starts_with(b"OMP_MAX_ACTIVE_LEVELS") {
        return;
    }
    let given = [entry];
    let first = Reading::new(Settings::default(), &given);
    let Some(name) = str::from_utf8(entry.name).ok().map(|name| name.strip_suffix("_ALL").unwrap_or(name)) else {
        return;
    };
    if !first.sets(name) {
        return assert_eq!(first.settings, Settings::default());
    }
    let display = settings::display_env(&first.settings, true);
    let rows = display.lines().filter_map(|line| line.strip_prefix("  [host] ")?.split_once(" = "));
    let shown: Vec<Entry> = rows
        .filter(|(shown, _)| *shown == name)
        .map(|(name, value)| Entry { name: name.as_bytes(), value: value.as_bytes() })
        .collect();
    let second = Reading::new(Settings::default(), &shown);
    assert_eq!(settings::display_env(&second.settings, true), display);
}
