use super::sysfs::{Seat, Tree};
use super::{laws, survey};
use crate::dialect::Dialect;
use crate::places::{Machine, Shortfall, cpu_list, default_team};
use crate::settings::tests::{read, seeded};
use alloc::{string::String, vec::Vec};
use core::cell::Cell;
use proptest::prelude::*;

/// The places, with a space between them.
fn places(tree: &Tree, entry: &str) -> String {
    survey(tree, &[entry]).places.iter().map(|cpus| cpu_list::show(cpus, Dialect::Gnu)).collect::<Vec<_>>().join(" ")
}

fn subset(tree: &Tree, value: &str) -> String {
    cpu_list::show(&survey(tree, &[&format!("KMP_HW_SUBSET={value}")]).cpus, Dialect::Gnu)
}

#[test]
fn two_sockets_with_smt() {
    let tree = Tree::uniform(2, 4, 2);
    assert_eq!(places(&tree, "OMP_PLACES=threads"), "0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15");
    assert_eq!(places(&tree, "OMP_PLACES=cores"), "0,8 1,9 2,10 3,11 4,12 5,13 6,14 7,15");
    assert_eq!(places(&tree, "OMP_PLACES=ll_caches"), "0-1,8-9 2-3,10-11 4-5,12-13 6-7,14-15");
    assert_eq!(places(&tree, "OMP_PLACES=numa_domains(3)"), "0-1,8-9 2-3,10-11 4-5,12-13");
    assert_eq!(places(&tree, "OMP_PLACES=sockets(9)"), "0-3,8-11 4-7,12-15");
    assert_eq!(places(&tree, "OMP_PLACES=cores(3:2)"), "0,8 2,10 4,12");
    assert_eq!(places(&tree, "OMP_PROC_BIND=true"), places(&tree, "OMP_PLACES=cores"));
}

#[test]
fn sockets_whose_cpus_alternate() {
    let seat =
        |cpu| Seat { cpu, socket: cpu % 2, node: cpu % 2 * 8, last_cache: cpu % 2, second_cache: cpu, core: cpu };
    let tree = Tree::new(&(0..6).map(seat).collect::<Vec<_>>());
    assert_eq!(places(&tree, "OMP_PLACES=cores"), "0 2 4 1 3 5");
    assert_eq!(places(&tree, "OMP_PLACES=numa_domains"), "0,2,4 1,3,5");
}

#[test]
fn kmp_affinity_sorts_permutes_and_offsets() {
    let tree = Tree::uniform(2, 2, 2);
    for (value, wanted) in [
        ("granularity=fine,compact", "0 4 1 5 2 6 3 7"),
        ("granularity=fine,compact,1,0", "0 1 2 3 4 5 6 7"),
        ("granularity=fine,compact,0,3", "5 2 6 3 7 0 4 1"),
        ("granularity=fine,compact,2", "0 2 1 3 4 6 5 7"),
        ("granularity=fine,scatter", "0 2 1 3 4 6 5 7"),
        ("granularity=fine,scatter,1,9", "1 2 3 4 5 6 7 0"),
        ("granularity=fine,logical,1", "1 5 2 6 3 7 0 4"),
        ("granularity=fine,physical,1", "1 2 3 4 5 6 7 0"),
        ("compact", "0,4 0,4 1,5 1,5 2,6 2,6 3,7 3,7"),
        ("noduplicates,scatter", "0,4 2,6 1,5 3,7"),
        ("granularity=socket,noduplicates,compact", "0-1,4-5 2-3,6-7"),
        ("proclist=[7,{0,1}],explicit", "3,7 0-1,4-5"),
        ("granularity=thread,proclist=[7,{0,1}],explicit", "7 0-1"),
        ("none", ""),
    ] {
        assert_eq!(places(&tree, &format!("KMP_AFFINITY={value}")), wanted, "{value}");
    }
}

#[test]
fn hybrid_cores() {
    let tree = Tree::hybrid();
    assert_eq!(places(&tree, "OMP_PLACES=cores"), "0-1 2-3 4 5 6 7");
    assert_eq!(places(&tree, "OMP_PLACES=ll_caches"), "0-7");
    assert_eq!(places(&tree, "KMP_AFFINITY=granularity=fine,compact,1"), "0 2 4 5 6 7 1 3");
    assert_eq!(places(&tree, "KMP_AFFINITY=granularity=tile,noduplicates,compact"), "0-1 2-3 4-7");
    assert_eq!(subset(&tree, "1t"), "0,2,4-7");
    assert_eq!(subset(&tree, "*c:intel_core"), "0-3");
    assert_eq!(subset(&tree, "1c:eff1&2c@1:intel_atom,1t"), "0,5-6");
}

#[test]
fn hardware_subsets() {
    let tree = Tree::uniform(2, 4, 2);
    assert_eq!(subset(&tree, "1s,2c,1t"), "0-1");
    assert_eq!(subset(&tree, "1t@1, 1 Socket@1, 2 cores@1"), "13-14");
    assert_eq!(subset(&tree, "1c"), "0,4,8,12");
    assert_eq!(subset(&tree, "2nx1cx1t"), "0,2,4,6");
    assert_eq!(subset(&tree, "4s,99c,1t"), "0-7");
    let machine = survey(&tree, &["KMP_HW_SUBSET=1s,1t", "OMP_PLACES=sockets"]);
    assert_eq!((default_team(machine.cpus.len(), None), machine.places.cpus(0)), (4, Some(&[0, 1, 2, 3][..])));
    let machine = survey(&tree, &["KMP_HW_SUBSET=1s@2"]);
    assert_eq!((machine.cpus, machine.shortfalls), (tree.cpus, vec![Shortfall::EmptySubset]));
}

#[test]
fn offline_cpus() {
    let mut seats = Tree::seats(2, 2, 2);
    seats.retain(|seat| ![0, 3, 7].contains(&seat.cpu));
    let tree = Tree::new(&seats);
    assert_eq!(places(&tree, "OMP_PLACES=cores"), "1,5 4 2,6");
    assert_eq!(places(&tree, "OMP_PLACES=sockets"), "1,4-5 2,6");
    assert_eq!(places(&tree, "OMP_PLACES={0:2}:4:2,{3}"), "1 2 4-5 6");
    assert_eq!(survey(&tree, &["GOMP_CPU_AFFINITY=0-9"]).shortfalls, [Shortfall::MissingCpus(vec![0, 3, 7, 8, 9])]);
    assert_eq!(places(&tree, "OMP_PLACES={0},{3}"), "");
}

#[test]
fn the_mask_limits_the_places_unless_told_not_to() {
    let mut tree = Tree::uniform(2, 2, 2);
    tree.cpus = vec![1, 2, 6];
    assert_eq!(places(&tree, "OMP_PLACES=cores"), "1 2,6");
    assert_eq!(places(&tree, "KMP_AFFINITY=norespect,noduplicates,compact"), "0,4 1,5 2,6 3,7");
}

#[test]
fn more_than_1024_cpus() {
    let tree = Tree::uniform(8, 96, 2);
    let reads = Cell::new(0);
    let counted = |path: &str| tree.read(path).inspect(|_| reads.set(reads.get() + 1));
    let machine = Machine::survey(&counted, &tree.cpus, &read(&["OMP_PLACES=cores"]).affinity);
    assert_eq!((default_team(machine.cpus.len(), None), machine.places.count()), (1536, 768));
    assert_eq!(machine.places.cpus(767), Some(&[767, 1535][..]));
    assert_eq!(reads.get(), 768 + 8 + 1 + 16, "one file for each core, socket and node, and the list of nodes");
    assert_eq!(places(&tree, "OMP_PLACES={1020:8},{1535}"), "1020-1027 1535");
}

#[test]
fn no_sys_at_all() {
    let tree = Tree::without_sys(3);
    for (name, wanted) in
        [("threads", "0 1 2"), ("cores", "0 1 2"), ("ll_caches", "0-2"), ("numa_domains", "0-2"), ("sockets", "0-2")]
    {
        assert_eq!(places(&tree, &format!("OMP_PLACES={name}")), wanted);
    }
    assert_eq!(places(&tree, "KMP_AFFINITY=norespect,scatter"), "0 1 2");
}

#[test]
fn an_old_kernel_without_caches_or_nodes() {
    let mut tree = Tree::uniform(2, 2, 2);
    let rename = |path: &str| path.replace("core_cpus", "thread_siblings").replace("package_cpus", "core_siblings");
    let kept = tree.files.iter().filter(|(path, _)| path.contains("topology"));
    tree.files = kept.map(|(path, text)| (rename(path), text.clone())).collect();
    assert_eq!(places(&tree, "OMP_PLACES=cores"), "0,4 1,5 2,6 3,7");
    assert_eq!(places(&tree, "OMP_PLACES=ll_caches"), "0-1,4-5 2-3,6-7");
    assert_eq!(places(&tree, "OMP_PLACES=numa_domains"), "0-7");
}

#[test]
fn nothing_is_read_unless_places_are_asked_for() {
    let machine = Machine::survey(&|path| panic!("read {path}"), &[0, 1, 2], &read(&["OMP_NUM_THREADS=2"]).affinity);
    assert_eq!(
        [None, Some(1), Some(1001), Some(9000)].map(|quota| default_team(machine.cpus.len(), quota)),
        [3, 1, 2, 3]
    );
}

#[test]
fn verbose_maps_each_cpu() {
    let map = survey(&Tree::uniform(2, 2, 2), &["KMP_AFFINITY=verbose"]).map;
    assert_eq!(map[0], "sockets: 2, cores: 4, available OS procs: 8 (0-7)");
    assert_eq!(map[6], "OS proc 6 maps to socket 1 core 0 thread 1");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn units_divide_any_mask_even_with_files_missing(
        (sockets, cores, threads) in (1..4u32, 1..5u32, 1..3u32),
        (mask, present) in any::<(u32, u64)>(),
        name in "threads|cores|ll_caches|numa_domains|sockets",
        order in "(compact|scatter|balanced),[0-3],[0-9]",
        size in 1..40u32,
    ) {
        let mut tree = Tree::uniform(sockets, cores, threads);
        tree.cpus.retain(|cpu| (mask | 1) >> cpu & 1 == 1);
        let mut bits = (0..64).cycle();
        tree.files.retain(|_, _| present >> bits.next().unwrap() & 3 != 0);
        let mut covered: Vec<u32> = survey(&tree, &[&format!("OMP_PLACES={name}")]).places.iter().flatten().copied().collect();
        covered.sort_unstable();
        prop_assert_eq!(&covered, &tree.cpus);
        let affinity = read(&[&format!("KMP_AFFINITY=granularity={name},{order}")]).affinity;
        laws::check_machine(&|path| tree.read(path), &tree.cpus, &affinity, size);
    }
}
