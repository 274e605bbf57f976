//! Turns a kernel into nanoseconds, within a given time.

use std::time::{Duration, Instant};

const BATCHES: u32 = 5;
/// Some batches never get longer: libomp gives a team of one a whole dynamic loop at once.
const LARGEST_COUNT: i64 = 1 << 30;

/// The middle value; NaN if there is none.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    match sorted.len() {
        0 => f64::NAN,
        length => (sorted[(length - 1) / 2] + sorted[length / 2]) / 2.0,
    }
}

fn time(kernel: &mut impl FnMut(i64), count: i64) -> f64 {
    let start = Instant::now();
    kernel(count);
    start.elapsed().as_nanos() as f64
}

/// Nanoseconds per operation: the median of a few batches, after a warm-up that finds their size.
/// Counts are even, for the kernel that alternates between two teams.
pub fn per_operation(allowed: Duration, mut kernel: impl FnMut(i64)) -> f64 {
    let start = Instant::now();
    let batch_length = (allowed / (BATCHES + 1)).as_nanos() as f64;
    let resized = |count: i64, took: f64| (count as f64 * (batch_length / took).min(8.0) / 2.0).ceil() as i64 * 2;
    let (mut count, mut batches) = (2, Vec::new());
    kernel(count);
    // Two at least, so that one stall cannot pass for a batch of the right size.
    while batches.len() < 2 || start.elapsed() < allowed {
        let took = time(&mut kernel, count).max(1.0);
        if took >= batch_length / 3.0 || count == LARGEST_COUNT {
            batches.push(took / count as f64);
        } else {
            // Any earlier batch that was long enough at this size had met a stall.
            batches.clear();
        }
        // Growth only: a stall must not shrink the batches until their fixed costs show.
        count = resized(count, took).clamp(count, LARGEST_COUNT);
    }
    median(&batches)
}

/// The time of the least work that a team finishes sooner than one thread does, if there is any within reach.
/// Both kernels take the number of steps for each member of the team.
pub fn break_even(allowed: Duration, alone: impl Fn(i64), shared: impl Fn(i64)) -> Option<f64> {
    const MOST_WORK_NS: f64 = 4e6;
    // About ten sizes are tried, on both kernels.
    let rate =
        |kernel: &dyn Fn(i64), steps| per_operation(allowed / 20, |count| (0..count).for_each(|_| kernel(steps)));
    per_operation(allowed / 8, |count| (0..count).for_each(|_| shared(1)));

    let (mut behind, mut crossing) = ((0.0, 0.0), None);
    for steps in (3..).map(|power| 1 << power) {
        let work = rate(&alone, steps);
        let gain = work - rate(&shared, steps);
        if gain <= 0.0 {
            (behind, crossing) = ((work, -gain), None);
        } else if crossing.is_some() {
            // Two wins in a row: the first was no accident.
            break;
        } else {
            let (lesser_work, loss) = behind;
            crossing = Some(if loss > 0.0 { lesser_work + (work - lesser_work) * loss / (loss + gain) } else { work });
        }
        if work > MOST_WORK_NS {
            break;
        }
    }
    crossing
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_kernel_whose_time_does_not_grow_is_still_measured() {
        let allowed = std::time::Duration::from_millis(1);
        assert!(super::per_operation(allowed, |count| assert!(count <= super::LARGEST_COUNT)).is_finite());
    }

    #[test]
    fn the_median_of_an_even_number_lies_between_the_middle_two() {
        assert_eq!(super::median(&[9.0, 1.0, 2.0]), 2.0);
        assert_eq!(super::median(&[9.0, 1.0, 2.0, 4.0]), 3.0);
    }
}
