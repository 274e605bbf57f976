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

/// Lines up the cells: those in `numbers` on the right, and the rest on the left.
pub fn columns(lines: Vec<Vec<String>>, numbers: Range<usize>) -> String {
    let width =
        |column| lines.iter().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let mut text = String::new();
    for line in &lines {
        for (column, (cell, &width)) in line.iter().zip(&widths).enumerate() {
            text += &if numbers.contains(&column) { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") };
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
    fn durations_keep_three_digits_across_units() {
        let shown = [0.0, 2.914, 99.96, 999.6, 12_340.0, 8e6, 4e12].map(duration);
        assert_eq!(shown, ["0 ns", "2.91 ns", "100 ns", "1.00 µs", "12.3 µs", "8.00 ms", "4000 s"]);
    }
}
