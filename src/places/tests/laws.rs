//! What holds on any machine. The property tests and the fuzzer both check it.

use crate::places::format::{self, Value};
use crate::places::{Machine, Placement, Places, Policy};
use crate::settings::Affinity;
use crate::sys::sysfs::Reader;
use alloc::{vec, vec::Vec};

pub const POLICIES: [Policy; 3] = [Policy::Primary, Policy::Close, Policy::Spread];

pub fn check_machine(read: Reader, mask: &[u32], affinity: &Affinity, team_size: u32) {
    let Machine { cpus, places, .. } = Machine::survey(read, mask, affinity);
    assert!(!cpus.is_empty() && cpus.is_sorted_by(|a, b| a < b));
    assert!(affinity.ignore_mask || cpus.iter().all(|cpu| mask.contains(cpu)), "{cpus:?} escapes {mask:?}");
    for place in places.iter().take(64) {
        assert!(!place.is_empty() && place.is_sorted_by(|a, b| a < b), "{place:?}");
        assert!(place.iter().all(|cpu| cpus.binary_search(cpu).is_ok()), "{place:?} escapes {cpus:?}");
    }
    for policy in POLICIES.into_iter().chain(places.own_policy).filter(|_| places.count() > 0) {
        let team = check_team(&places, Placement::default(), policy, team_size);
        check_team(&places, team[team.len() - 1], policy, 3);
    }
}

/// Returns each thread's placement.
pub fn check_team(places: &Places, outer: Placement, policy: Policy, size: u32) -> Vec<Placement> {
    let outer = places.or_initial(outer);
    let team: Vec<Placement> = (0..size).map(|number| places.assign(outer, policy, number, size)).collect();
    assert_eq!(team[0].place, outer.place, "the primary moved");
    let mut load = vec![0; outer.count as usize];
    for thread in &team {
        assert!((thread.first..thread.first + thread.count).contains(&thread.place), "{thread:?}");
        assert!(outer.first <= thread.first && thread.first + thread.count <= outer.first + outer.count);
        assert!(policy == Policy::Spread || thread.count == outer.count);
        load[(thread.place - outer.first) as usize] += 1;
    }
    let fair = size / outer.count..=size.div_ceil(outer.count);
    assert!(policy == Policy::Primary || load.iter().all(|threads| fair.contains(threads)), "{policy:?}: {load:?}");
    team
}

pub fn check_format(text: &[u8]) {
    let line = format::expand(text, &|_| Value::Number(-7));
    assert!(line.len() <= text.len() * 1024, "a format of {} bytes gave {}", text.len(), line.len());
    assert!(text.contains(&b'%') || line == text);
}
