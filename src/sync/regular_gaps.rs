//! When to wake for the next region, where regions follow serial stretches of about one length, as in a loop of time
//! steps. Pure, in nanoseconds.
#![forbid(unsafe_code)]

use super::costs::Costs;

/// Gaps agree if they differ by less than one part in this many. A thread is awake for as much either side of the end.
const TOLERANCE: u64 = 16;
/// A gap that is longer than this many sleeps cost loses too little to one.
const LONGEST_GAP: u64 = 128;

/// The part of a wait in which its end is due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Due {
    pub from: u64,
    pub until: u64,
}

/// The last three waits that were too long to spin through.
#[derive(Clone, Copy, Default)]
pub struct RegularGaps([u64; 3]);

impl RegularGaps {
    pub fn learn(&mut self, gap: u64) {
        self.0 = [self.0[1], self.0[2], gap];
    }

    /// For a wait that began at `start`, if two of the three agree. It allows for the wake-up's own lateness.
    pub fn due(mut self, start: u64, costs: Costs) -> Option<Due> {
        self.0.sort_unstable();
        let [shortest, usual, longest] = self.0;
        let margin = usual / TOLERANCE;
        let is_regular = (usual - shortest).min(longest - usual) < margin;
        let from = (usual - margin).checked_sub(costs.sleep())?;
        (is_regular && usual <= LONGEST_GAP * costs.sleep())
            .then_some(Due { from: start + from, until: start + usual + margin })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due_after(gaps: &[u64]) -> Option<Due> {
        let mut history = RegularGaps::default();
        gaps.iter().for_each(|gap| history.learn(1000 * gap));
        history.due(0, Costs::default())
    }

    #[test]
    fn two_gaps_of_three_that_agree_set_the_time() {
        let expected = Some(Due { from: 2_960_000, until: 3_400_000 });
        assert_eq!(due_after(&[3_200, 3_300]), expected);
        assert_eq!(due_after(&[3_100, 90_000, 3_200]), expected);
    }

    #[test]
    fn gaps_that_are_few_irregular_or_very_long_set_none() {
        for gaps in [&[][..], &[3_200], &[3_200, 3_200, 2_500, 4_000], &[20_000; 3], &[30; 3]] {
            assert_eq!(due_after(gaps), None, "{gaps:?}");
        }
    }
}
