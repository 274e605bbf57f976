use super::{complaints, examples::SAMPLES, laws, read, seeded};
use crate::settings::table::variables;
use crate::settings::text::joined;
use crate::settings::*;
use alloc::{collections::BTreeSet, string::String, vec::Vec};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// The pieces that the grammars are made of, so that random values get past their first token.
fn piece() -> impl Strategy<Value = String> {
    let words: Vec<&str> = SAMPLES.iter().flat_map(|sample| sample.split([',', '=', ':']).skip(1)).collect();
    prop_oneof![
        3 => select(words).prop_map(String::from),
        3 => "[-,:{}!@&x()*=. \"\\[\\]]",
        2 => "[0-9]{1,2}",
        1 => "[0-9]{5,22}",
        1 => any::<char>().prop_map(String::from),
    ]
}

/// A sample with a stretch replaced, or pieces alone.
fn entry() -> impl Strategy<Value = String> {
    let changed = (select(&SAMPLES[..]), any::<Index>(), 0..3usize, piece()).prop_map(|(sample, at, cut, piece)| {
        let (name, value) = sample.split_once('=').unwrap();
        let at = at.index(value.len() + 1);
        format!("{name}={}{piece}{}", &value[..at], &value[value.len().min(at + cut)..])
    });
    let names: Vec<&str> = variables().map(|variable| variable.name).collect();
    changed
        .boxed()
        .prop_union((select(names), vec(piece(), 0..6)).prop_map(|(n, v)| format!("{n}={}", v.concat())).boxed())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_environment_keeps_the_laws(texts in vec(entry(), 1..6)) {
        laws::check_environment(&texts.iter().filter_map(|text| Entry::split(text.as_bytes())).collect::<Vec<_>>());
    }

    #[test]
    fn untidy_values_read_as_clean_ones(
        sample in select(&SAMPLES[..]),
        choices in vec(any::<(bool, bool)>(), 80),
        quote in select(&[("", ""), ("\"", "\""), ("'", "'"), ("\"'", "'\""), ("“", "”"), ("\\\"", "\\\"")][..]),
        (before, inside, after) in ("[ \t\u{feff}\u{a0}]{0,2}", " ?,? ?", ",?[ \t]{0,2}( # note)?\r?"),
    ) {
        let (name, value) = sample.split_once('=').unwrap();
        let untidy: String = value.chars().zip(choices).map(|(c, (upper, spaced))| match c {
            _ if c.is_ascii_punctuation() && c != '_' && spaced => format!(" {c} "),
            _ => String::from(if upper { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }),
        }).collect();
        let entry = format!("{name}={before}{}{untidy}{inside}{}{after}", quote.0, quote.1);
        prop_assert_eq!(read(&[&entry]), read(&[sample]));
    }

    #[test]
    fn team_sizes_are_taken_exactly_or_refused(sizes in vec(prop_oneof![0..40u64, 32_760..32_780u64, any::<u64>()], 1..4)) {
        let entry = format!("OMP_NUM_THREADS={}", joined(&sizes, ","));
        if sizes.iter().all(|size| (1..=MAX_THREADS.into()).contains(size)) {
            prop_assert!(read(&[&entry]).num_threads.into_iter().map(u64::from).eq(sizes));
        } else {
            prop_assert_eq!(complaints(&[&entry]).len(), 1);
        }
    }

    #[test]
    fn sizes_and_times_scale(number in 64..1000usize, power in 1..4usize, tail in "(B|iB)?") {
        let size = format!("OMP_STACKSIZE={number}{}{tail}", ["", "K", "M", "G"][power]);
        prop_assert_eq!(read(&[&size]).stack_size, Some(number << (10 * power)));
        let scaled = number as u64 * 1000u64.pow(power as u32);
        let time = format!("KMP_BLOCKTIME={number}{}", ["", "us", "ms", "s"][power]);
        prop_assert_eq!(read(&[&time]).wait, WaitPolicy::SpinFor(scaled));
        let spins = format!("GOMP_SPINCOUNT={number}{}", ["", "k", "M", "G"][power]);
        prop_assert_eq!(read(&[&spins]).wait, WaitPolicy::SpinFor(scaled * 25));
    }

    #[test]
    fn schedules_keep_their_parts(modifier in "((non)?monotonic:)?", kind in 0..3usize, chunk in 1..=NO_LIMIT) {
        let entry = format!("OMP_SCHEDULE={modifier}{},{chunk}", ["static", "dynamic", "guided"][kind]);
        let got = read(&[&entry]).schedule.unwrap();
        prop_assert_eq!((got.kind as usize, got.monotonic, got.chunk), (kind + 1, modifier == "monotonic:", chunk));
    }

    #[test]
    fn an_interval_of_places_is_its_places_written_out(
        cpus in btree_set(0..64i32, 1..6), length in 1..9i32, stride in -9..9i32,
    ) {
        let entry = format!("OMP_PLACES={{{}}}:{length}:{stride}", joined(&cpus, ","));
        let places: Vec<Vec<i32>> = (0..length).map(|step| cpus.iter().map(|cpu| cpu + step * stride).collect()).collect();
        if places.concat().iter().all(|&cpu| cpu >= 0) {
            let list = places.iter().map(|place| place.iter().map(|&cpu| cpu as u32).collect()).collect();
            prop_assert_eq!(read(&[&entry]).affinity.places, Some(PlaceRequest::Listed(list)));
        } else {
            prop_assert_eq!(complaints(&[&entry]).len(), 1);
        }
    }

    #[test]
    fn both_vendors_cpu_lists_give_their_ranges(ranges in vec((0..2000u32, 0..20u32, 1..5usize), 1..5)) {
        let text = |gap| joined(ranges.iter().map(|(first, span, step)| format!("{first}-{}:{step}", first + span)), gap);
        let cpus = ranges.iter().flat_map(|&(first, span, step)| (first..=first + span).step_by(step));
        let wanted = PlaceRequest::InTurn { list: cpus.map(|cpu| vec![cpu]).collect(), granularity: Layer::Thread };
        let gnu = format!("GOMP_CPU_AFFINITY={}", text(" "));
        let intel = format!("KMP_AFFINITY=proclist=[{}],granularity=fine,explicit", text(","));
        for entry in [gnu, intel] {
            prop_assert_eq!(read(&[&entry]).affinity.places, Some(wanted.clone()));
        }
    }

    #[test]
    fn the_order_of_terms_does_not_count(
        affinity in Just(vec!["verbose", "granularity=socket", "scatter", "norespect", "reset"]).prop_shuffle(),
        subset in Just(vec!["2s@1", "1n", "4cores", "*t"]).prop_shuffle(),
    ) {
        let of = |affinity: &[&str], subset: &[&str]| {
            read(&[&format!("KMP_AFFINITY={}", affinity.join(",")), &format!("KMP_HW_SUBSET={}", subset.join("x"))])
        };
        let sorted = |terms: &[&'static str]| Vec::from_iter(BTreeSet::from_iter(terms.iter().copied()));
        prop_assert_eq!(of(&affinity, &subset), of(&sorted(&affinity), &sorted(&subset)));
    }

    #[test]
    fn allocator_traits_keep_their_values(power in 0..30u32, pool in 1..u32::MAX as usize, pinned: bool) {
        let alignment = 1usize << power;
        let entry = format!("OMP_ALLOCATOR=omp_const_mem_space:pinned={pinned},alignment={alignment},pool_size={pool}");
        prop_assert_eq!(read(&[&entry]).allocator_traits, Some((2, vec![(7, pinned.into()), (2, alignment), (4, pool)])));
    }
}
