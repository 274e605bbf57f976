//! The report as text.

use super::view::{NO_PROCESS, Row, Section, Table};
use crate::terminal::columns;

pub fn render(sections: &[Section]) -> String {
    if sections.is_empty() {
        return format!("monomp profile: {NO_PROCESS}\n");
    }
    let mut out = String::new();
    for section in sections {
        out += &format!("\nmonomp profile of {}\n", section.title);
        out.extend(section.facts.iter().map(|fact| format!("  {fact}\n")));
        out.extend(section.tables.iter().map(|it| format!("\n{}", table(it))));
        out += if section.advice.is_empty() { "" } else { "\nAdvice:\n" };
        out.extend(section.advice.iter().map(|advice| format!("- {advice}\n")));
    }
    out
}

fn table(table: &Table) -> String {
    let line = |row: &Row, indent: &str| {
        row.cells.iter().map(|cell| cell.text.clone()).chain([format!("{indent}{}", row.name)]).collect()
    };
    let mut lines: Vec<Vec<String>> = vec![table.heading.iter().map(|&word| word.into()).collect()];
    for row in &table.rows {
        lines.push(line(row, ""));
        lines.extend(row.parts.iter().map(|part| line(part, "  ")));
    }
    columns(lines, 0..table.heading.len() - 1)
}
