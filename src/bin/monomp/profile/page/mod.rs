//! The report as one page that needs no other file. A notebook shows what is between its `body` tags.

use super::view::{NO_PROCESS, Row, Section, Table, Thread};
use crate::terminal::{duration, percent};
use std::fmt::{self, Display};
use std::io::{self, Write};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Text from the program or its files, in an element or a quoted attribute.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(out, "&#{};", u32::from(character)),
            _ => write!(out, "{character}"),
        })
    }
}

pub fn write(out: &mut dyn Write, sections: &[Section]) -> io::Result<()> {
    let title = Text(sections.first().map_or(NO_PROCESS, |section| &section.title));
    writeln!(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">")?;
    writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
    writeln!(out, "<meta name=\"color-scheme\" content=\"light dark\">")?;
    writeln!(out, "<title>monomp profile: {title}</title>\n</head>\n<body>")?;
    // The other two classes keep a notebook from setting a name with dollar signs as mathematics.
    writeln!(out, "<div class=\"monomp-profile tex2jax_ignore mathjax_ignore\">")?;
    writeln!(out, "<style>\n{}</style>", include_str!("page.css"))?;
    if sections.is_empty() {
        writeln!(out, "<p>monomp profile: {NO_PROCESS}</p>")?;
    }
    sections.iter().try_for_each(|it| section(out, it))?;
    writeln!(out, "<script>\n{}</script>\n</div>\n</body>\n</html>", include_str!("page.js"))
}

fn section(out: &mut dyn Write, section: &Section) -> io::Result<()> {
    writeln!(out, "<section>\n<h2>monomp profile of {}</h2>", Text(&section.title))?;
    section.facts.iter().try_for_each(|fact| writeln!(out, "<p>{}</p>", Text(fact)))?;
    if !section.advice.is_empty() {
        writeln!(out, "<h3>Advice</h3>\n<ul>")?;
        section.advice.iter().try_for_each(|advice| writeln!(out, "<li>{}</li>", Text(advice)))?;
        writeln!(out, "</ul>")?;
    }
    section.tables.iter().try_for_each(|it| table(out, it))?;
    if !section.threads.is_empty() {
        threads(out, &section.threads)?;
    }
    writeln!(out, "</section>")
}

fn heading(out: &mut dyn Write, title: &str, words: &[&str], name: usize, last: &str) -> io::Result<()> {
    write!(out, "<h3>{title}</h3>\n<table>\n<thead><tr>")?;
    for (column, word) in words.iter().enumerate() {
        let class = if column == name { " class=\"name\"" } else { "" };
        write!(out, "<th scope=\"col\"{class}><button type=\"button\">{word}</button></th>")?;
    }
    writeln!(out, "<th scope=\"col\" class=\"chart\">{last}</th></tr></thead>")
}

/// A row and its parts share a `tbody`, so that sorting moves them together.
fn table(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    let has_teams = table.rows.iter().any(|row| !row.work_by_thread.is_empty());
    heading(out, table.title, table.heading, table.heading.len() - 1, if has_teams { "work by thread" } else { "" })?;
    for whole in &table.rows {
        writeln!(out, "<tbody>")?;
        row(out, whole, "whole")?;
        whole.parts.iter().try_for_each(|part| row(out, part, "part"))?;
        writeln!(out, "</tbody>")?;
    }
    writeln!(out, "</table>")
}

fn row(out: &mut dyn Write, row: &Row, class: &str) -> io::Result<()> {
    write!(out, "<tr class=\"{class}\">")?;
    row.cells.iter().try_for_each(|cell| write!(out, "<td data-value=\"{}\">{}</td>", cell.value, Text(&cell.text)))?;
    write!(out, "<td class=\"name\">{}</td><td class=\"chart\"><div class=\"team\">", Text(&row.name))?;
    let most = row.work_by_thread.iter().copied().max().unwrap_or(0).max(1) as f64;
    for (number, &work) in row.work_by_thread.iter().enumerate() {
        let (height, work) = (percent(work as f64 / most), duration(work as f64));
        write!(out, "<span class=\"work\" style=\"height:{height}\" title=\"thread {number}: {work}\"></span>")?;
    }
    writeln!(out, "</div></td></tr>")
}

fn threads(out: &mut dyn Write, threads: &[Thread]) -> io::Result<()> {
    let key = "<span class=\"key work\"></span>work <span class=\"key waiting\"></span>waiting in a region \
               <span class=\"key\"></span>outside regions";
    heading(out, "Threads", &["work", "waiting", "thread"], 2, key)?;
    for thread in threads {
        let parts = [("work", thread.work as f64), ("waiting", thread.waiting as f64)];
        write!(out, "<tbody><tr class=\"whole\">")?;
        parts.iter().try_for_each(|&(_, time)| write!(out, "<td data-value=\"{time}\">{}</td>", duration(time)))?;
        write!(out, "<td class=\"name short\">{}</td><td class=\"wide\"><div class=\"run\">", Text(&thread.name))?;
        for (class, time) in parts {
            let width = 100.0 * time / thread.run.max(1) as f64;
            write!(out, "<span class=\"{class}\" style=\"width:{width:.1}%\" title=\"{class}: {width:.0}%\"></span>")?;
        }
        writeln!(out, "</div></td></tr></tbody>")?;
    }
    writeln!(out, "</table>")
}
