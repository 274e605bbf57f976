//! Figures and tables for a terminal.

use std::ops::Range;

/// Three significant digits, and a unit.
pub fn duration(nanoseconds: f64) -> String {
    let units = [(1.0, "ns"), (1e3, "µs"), (1e6, "ms")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| nanoseconds / scale < 999.5).unwrap_or((1e9, "s"));
    let value = nanoseconds / scale;
    let decimals = usize::from(value > 0.0 && value < 99.95) + usize::from(value > 0.0 && value < 9.995);
    format!("{value:.decimals$} {unit}")
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The text, or its start and an ellipsis if it has more than `longest` characters.
pub fn abridged(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// Lines up the cells: those in `numbers` on the right, and the rest on the left.
pub fn columns(lines: Vec<Vec<String>>, numbers: Range<usize>) -> String {
    let width =
        |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let mut text = String::new();
    for line in &lines {
        for (column, (cell, &width)) in line.iter().zip(&widths).enumerate() {
            // Not `{cell:width$}`, which panics at a width above 65,535.
            let padding = " ".repeat(width - cell.chars().count());
            text.extend(if numbers.contains(&column) { [&padding, cell, "  "] } else { [cell, &*padding, "  "] });
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_may_be_of_any_width() {
        let lines = [["a".repeat(100_000), "1".into()], ["b".into(), "22".into()]].map(Vec::from);
        assert!(columns(lines.into(), 1..2).lines().all(|line| line.len() == 100_004));
    }

    #[test]
    fn durations_keep_three_digits_across_units() {
        let shown = [0.0, 2.914, 99.96, 999.6, 12_340.0, 8e6, 4e12].map(duration);
        assert_eq!(shown, ["0 ns", "2.91 ns", "100 ns", "1.00 µs", "12.3 µs", "8.00 ms", "4000 s"]);
    }
}
