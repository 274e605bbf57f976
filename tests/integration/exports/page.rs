//! docs/symbols.md, from the export table.

use super::library::Library;
use std::collections::{BTreeMap, BTreeSet};

const INTRODUCTION: &str = "\
# Symbols

This page is generated from the library's export table: `MONOMP_TEST_UPDATE=1 cargo test --test integration exports::` writes it.
[Compatibility](compatibility.md) says how the symbols behave.

Every name answers to LLVM's and Intel's version `VERSION`, to a request with no version, and to each GNU version that
it is listed under. A name that ends in `_` is for Fortran. `VERS1.0` is libomptarget's, and its one name answers to
no other.
";

fn paragraph<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut lines = vec![String::new()];
    for name in names {
        if lines.last().unwrap().len() + name.len() + 3 > 120 {
            lines.push(String::new());
        }
        *lines.last_mut().unwrap() += &format!(" `{name}`");
    }
    lines.iter().map(|line| format!("{}\n", line.trim())).collect()
}

pub fn render(library: &Library) -> String {
    let mut unsupported = BTreeMap::<&str, BTreeSet<&str>>::new();
    for row in library.table.iter().filter(|row| !row.missing_feature.is_empty()) {
        unsupported.entry(&row.missing_feature).or_default().insert(&row.name);
    }

    let declared = library.declared();
    let mut groups = BTreeMap::<&str, Vec<&str>>::new();
    for (name, versions) in &declared {
        let mut headings: Vec<&str> =
            versions.iter().map(String::as_str).filter(|&version| version != "VERSION").collect();
        if headings.is_empty() {
            headings.push(if name.starts_with("__kmpc_atomic") { "VERSION only: atomics" } else { "VERSION only" });
        }
        headings.into_iter().for_each(|heading| groups.entry(heading).or_default().push(name));
    }

    let mut page = format!("{INTRODUCTION}\n## Symbols that end the program\n\n");
    page += "These load, but a call prints one line that names the feature, and exits with status 1.\n\n";
    page += "| Missing feature | Symbols |\n|---|---|\n";
    for (feature, names) in unsupported {
        page += &format!("| {feature} | {} |\n", paragraph(names).trim_end().replace('\n', " "));
    }
    page += &format!("\n## All {} symbols, by version\n", declared.len());
    for (heading, names) in groups {
        page += &format!("\n### {heading}\n\n{}", paragraph(names));
    }
    page
}
