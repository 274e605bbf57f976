use super::*;
use core::ops::Range;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn near_limits() -> impl Strategy<Value = u64> {
    let edges = prop::sample::select(vec![0, 1 << 31, 1 << 32, 1 << 63]);
    prop_oneof![any::<u64>(), (edges, -300i64..300).prop_map(|(edge, by): (u64, i64)| edge.wrapping_add_signed(by))]
}

fn assert_tiles(pieces: impl Iterator<Item = Range<u64>>, trips: u64) {
    let end = pieces.fold(0, |next, piece| {
        assert!(piece.start == next && piece.end >= next, "{piece:?} after {next}");
        piece.end
    });
    assert_eq!(end, trips);
}

fn check_space<T: Index + Into<i128>>(from: u64, to: u64, step: i64) {
    let (from, to) = (T::narrow(from), T::narrow(to));
    let distance = (to.into() - from.into()) * i128::from(step.signum());
    let stride = i128::from(step).abs();
    let inclusive = if distance < 0 { 0 } else { distance / stride + 1 };
    let half_open = if distance <= 0 { 0 } else { (distance + stride - 1) / stride };
    assert_eq!(i128::from(Space::inclusive(from, to, step).trips), inclusive % (1 << (8 * size_of::<T>())));
    let space = Space::half_open(from, to, step as u64, step > 0);
    assert_eq!(i128::from(space.trips), half_open);
    if half_open > 0 {
        assert_eq!(T::narrow(space.at(space.trips - 1)).into(), from.into() + (half_open - 1) * i128::from(step));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, cases: 2000, ..Default::default() })]

    #[test]
    fn trip_counts_match_wide_arithmetic(from in near_limits(), to in near_limits(), step in near_limits()) {
        let step = if step == 0 { 1 } else { step as i64 };
        check_space::<i32>(from, to, step);
        check_space::<u32>(from, to, step);
        check_space::<i64>(from, to, step);
        check_space::<u64>(from, to, step);
    }

    #[test]
    fn blocks_cover_each_iteration_once(trips in near_limits(), threads in 1u64..=256) {
        assert_tiles((0..threads).map(|number| block(trips, threads, number)), trips);
    }

    #[test]
    fn guided_chunks_shrink_to_the_end(trips in near_limits(), threads in 1u64..=256, smallest in near_limits(), whole: bool) {
        let (mut remaining, mut previous, smallest) = (trips, u64::MAX, smallest.max(1));
        while remaining > 0 {
            let chunk = guided_chunk(remaining, threads, smallest, whole);
            prop_assert!(chunk <= previous && (chunk == remaining || chunk >= smallest && (!whole || chunk.is_multiple_of(smallest))));
            (remaining, previous) = (remaining - chunk, chunk);
        }
    }

    #[test]
    fn taskloops_honour_their_grain(trips in 0u64..3000, size in 1u64..400, threads in 1u32..=256) {
        let taskloop = |trips, grain, threads| {
            let parts = Parts::new(trips, grain, threads);
            (0..parts.count).map(move |task| parts.iterations(task))
        };
        for grain in [Grain::Unspecified, Grain::Tasks(size), Grain::AtLeast(size), Grain::Exactly(size)] {
            assert_tiles(taskloop(trips, grain, threads), trips);
        }
        prop_assert_eq!(taskloop(trips, Grain::Tasks(size), threads).count() as u64, size.min(trips));
        prop_assert!(taskloop(trips, Grain::AtLeast(size), threads).all(|t| (size.min(trips)..2 * size).contains(&(t.end - t.start))));
        prop_assert!(taskloop(trips, Grain::Exactly(size), threads).all(|t| t.end - t.start == size || t.end == trips));
    }
}
