use super::{laws, survey, sysfs::Tree};
use crate::places::{Placement, Places, Policy};
use crate::settings::tests::seeded;
use alloc::vec::Vec;
use proptest::prelude::*;

fn row_of(count: u32) -> Places {
    survey(&Tree::without_sys(count), &["OMP_PLACES=threads"]).places
}

/// Each thread's place, and its partition's first place and size, when the primary is at `place`.
fn team(count: u32, place: u32, policy: Policy, size: u32) -> Vec<[u32; 3]> {
    let team = laws::check_team(&row_of(count), Placement { place, count, ..Placement::default() }, policy, size);
    team.iter().map(|thread| [thread.place, thread.first, thread.count]).collect()
}

fn cpus(places: &Places, outer: Placement, size: u32) -> Vec<u32> {
    let team = laws::check_team(places, outer, places.own_policy.unwrap(), size);
    team.iter().map(|thread| places.cpus(thread.place).unwrap()[0]).collect()
}

#[test]
fn primary_and_close_keep_the_partition() {
    assert_eq!(team(4, 2, Policy::Primary, 2), [[2, 0, 4], [2, 0, 4]]);
    assert_eq!(team(4, 2, Policy::Close, 3), [[2, 0, 4], [3, 0, 4], [0, 0, 4]]);
    assert_eq!(team(2, 1, Policy::Close, 5), [[1, 0, 2], [1, 0, 2], [1, 0, 2], [0, 0, 2], [0, 0, 2]]);
}

#[test]
fn spread_divides_the_partition() {
    assert_eq!(team(8, 0, Policy::Spread, 3), [[0, 0, 3], [3, 3, 3], [6, 6, 2]]);
    assert_eq!(team(8, 4, Policy::Spread, 3), [[4, 3, 3], [6, 6, 2], [0, 0, 3]]);
    assert_eq!(team(2, 1, Policy::Spread, 3), [[1, 1, 1], [1, 1, 1], [0, 0, 1]]);
}

#[test]
fn a_vendors_list_is_taken_in_turn() {
    let places = survey(&Tree::without_sys(8), &["GOMP_CPU_AFFINITY=5 1 3"]).places;
    assert_eq!(cpus(&places, Placement::default(), 5), [5, 1, 3, 5, 1]);

    let places = survey(&Tree::without_sys(8), &["GOMP_CPU_AFFINITY=0-7"]).places;
    let outer = |number| places.assign(Placement::default(), Policy::InTurn, number, 2);
    assert_eq!([0, 1].map(|number| cpus(&places, outer(number), 4)), [[0, 2, 4, 6], [1, 3, 5, 7]]);
}

#[test]
fn balanced_fills_cores_evenly_and_keeps_neighbours_together() {
    let balanced = |tree: &Tree, size| {
        cpus(&survey(tree, &["KMP_AFFINITY=granularity=fine,balanced"]).places, Placement::default(), size)
    };
    let tree = Tree::uniform(1, 3, 2);
    assert_eq!(balanced(&tree, 2), [0, 1]);
    assert_eq!(balanced(&tree, 4), [0, 3, 1, 2]);
    assert_eq!(balanced(&tree, 8), [0, 0, 3, 1, 1, 4, 2, 5]);
    assert_eq!(balanced(&Tree::hybrid(), 7), [0, 1, 2, 4, 5, 6, 7]);
}

#[test]
fn a_placement_from_before_a_fork_is_dropped_if_it_does_not_fit() {
    let stale = Placement { place: 5, first: 4, count: 4, ..Placement::default() };
    assert_eq!(
        row_of(2).assign(stale, Policy::Close, 1, 2),
        Placement { place: 1, first: 0, count: 2, ..Placement::default() }
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_nest_stays_in_its_partition_and_is_even(
        count in 1..40u32,
        nest in proptest::collection::vec((0..4usize, 1..60u32, any::<u32>()), 1..5),
    ) {
        let (places, mut outer) = (row_of(count), Placement::default());
        for (policy, size, chosen) in nest {
            let policy = laws::POLICIES.get(policy).copied().unwrap_or(Policy::InTurn);
            let room = places.or_initial(outer).count;
            let team = laws::check_team(&places, outer, policy, size);
            if policy == Policy::Spread && size <= room {
                let mut owned: Vec<u32> = team.iter().flat_map(|thread| thread.first..thread.first + thread.count).collect();
                owned.sort_unstable();
                prop_assert!(owned.into_iter().eq(outer.first..outer.first + room), "the partitions overlap or leave gaps");
            }
            outer = team[(chosen % size) as usize];
        }
    }
}
