//! Finds constructs in the source. GCC compiles a static loop to plain code, of which the runtime sees only the barrier.

use super::sources::{Lines, Sources};
use super::symbols::Place;

/// Directives that may be inside a loop's body, or that begin nothing.
const PASSED_OVER: [&str; 7] = ["atomic", "critical", "simd", "flush", "ordered", "end", "scan"];
/// The most lines from a loop's directive to the end of its head.
const LOOP_HEAD: u32 = 4;

/// The OpenMP directives of one source file.
pub struct Directives(Lines);

/// The words after `omp`.
fn words(line: &str) -> Option<Vec<String>> {
    let line = line.trim().to_lowercase();
    let in_c = line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("pragma")).map(str::trim_start);
    let in_fortran = line.strip_prefix(['!', 'c', '*']).and_then(|rest| rest.strip_prefix('$'));
    let rest = in_c.or(in_fortran)?.strip_prefix("omp")?.strip_prefix([' ', '\t'])?;
    let words = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    Some(words.map(String::from).collect())
}

fn is_loop(words: &[String]) -> bool {
    words.iter().find(|word| *word != "parallel").is_some_and(|word| ["for", "do"].contains(&word.as_str()))
}

fn has_nowait(words: &[String]) -> bool {
    words.iter().any(|word| word == "nowait")
}

fn is_unseen_loop(words: &[String]) -> bool {
    is_loop(words) && !words.iter().any(|word| ["dynamic", "guided", "runtime", "ordered"].contains(&word.as_str()))
}

impl Directives {
    /// `None` if the source is unknown, newer than the program, or in a language that has no directives.
    pub fn at(place: &Place, sources: &Sources) -> Option<Self> {
        let built = std::fs::metadata(&place.library).ok()?.modified().ok()?;
        let lines = sources.as_of(place.file.as_ref()?, built)?;
        lines.iter().any(|line| words(line).is_some()).then_some(Self(lines))
    }

    fn among(&self, numbers: impl Iterator<Item = u32>) -> impl Iterator<Item = (u32, Vec<String>)> {
        let all = numbers.filter_map(|number| Some((number, words(self.0.get((number as usize).checked_sub(1)?)?)?)));
        all.filter(|(_, words)| words.first().is_some_and(|word| !PASSED_OVER.contains(&word.as_str())))
    }

    /// The directive of a construct whose call GCC has put at `line`: in a loop's head, or before a `single`.
    pub fn start_of(&self, kind: &str, line: u32) -> Option<u32> {
        let found = match kind {
            "loop" => self.among((line.saturating_sub(LOOP_HEAD)..=line).rev()).next().filter(|it| is_loop(&it.1)),
            "single" => self.among(line..=self.0.len() as u32).take(2).find(|it| it.1[0] == kind),
            _ => None,
        };
        Some(found?.0)
    }

    pub fn is_nowait(&self, line: u32) -> bool {
        self.among(line..=line).any(|(_, words)| has_nowait(&words))
    }

    /// The line of the loop that a barrier at `line` ends: the loop's own barrier, or one that stands in for it.
    pub fn loop_ended_at(&self, line: u32) -> Option<u32> {
        let mut earlier = self.among((1..=line.min(self.0.len() as u32)).rev()).peekable();
        let is_explicit = earlier.next_if(|(_, words)| words[0] == "barrier").is_some();
        let (number, words) = earlier.next()?;
        (is_unseen_loop(&words) && has_nowait(&words) == is_explicit).then_some(number)
    }

    /// The line of the loop that the region at `region` goes on with, from `line`.
    pub fn loop_from(&self, region: u32, line: u32) -> Option<u32> {
        let is_plain_opening = |(number, words): &(u32, Vec<String>)| *number == region && !is_loop(words);
        let (number, words) = self.among(line..=self.0.len() as u32).find(|found| !is_plain_opening(found))?;
        (is_unseen_loop(&words) && (number == region || words[0] != "parallel")).then_some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_barrier_ends_a_loop_only_if_no_other_construct_came_between() {
        let source = "#pragma omp parallel\n# pragma omp for\n#pragma omp atomic\nx++;\n#pragma omp barrier\n\
                      !$OMP DO SCHEDULE(STATIC)\n!$omp end do\n#pragma omp parallel for\n";
        let directives = Directives(source.lines().map(String::from).collect());
        assert_eq!([1, 2, 4, 5, 7].map(|line| directives.loop_ended_at(line)), [None, Some(2), Some(2), None, Some(6)]);
        let found = [(1, 1), (1, 5), (1, 7), (8, 8)].map(|(region, line)| directives.loop_from(region, line));
        assert_eq!(found, [Some(2), None, None, Some(8)]);
    }
}
