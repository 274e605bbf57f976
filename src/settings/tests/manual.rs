//! Keeps the tables in docs/settings.md equal to the table that the parser uses.

use crate::settings::table::{SECTIONS, Variable};
use crate::settings::text::joined;
use alloc::string::String;
use std::{env, fs};

const START: &str = "<!-- Generated from src/settings/table by `MONOMP_TEST_UPDATE=1 cargo test --lib manual`. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

fn row(variable: &Variable) -> String {
    let Variable { name, sets, expects, default, loses_to, .. } = variable;
    let winners = joined(loses_to.iter().map(|name| format!("`{name}`")), ", ");
    if sets.is_empty() {
        format!("| `{name}` | nothing; it is accepted | {expects} | | |\n")
    } else {
        format!("| `{name}` | {sets} | {expects} | {default} | {winners} |\n")
    }
}

#[test]
fn the_page_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/settings.md");
    let page = fs::read_to_string(path).unwrap();
    let (before, after) = (page.split_once(START).unwrap().0, page.split_once(END).unwrap().1);
    let tables = SECTIONS.iter().map(|(title, variables)| {
        let rows: String = variables.iter().map(row).collect();
        format!("\n### {title}\n\n| Variable | Sets | Values | Default | Loses to |\n|---|---|---|---|---|\n{rows}")
    });
    let wanted = format!("{before}{START}{}\n{END}{after}", tables.collect::<String>());
    if env::var_os("MONOMP_TEST_UPDATE").is_some() {
        fs::write(path, wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/settings.md is stale: run `MONOMP_TEST_UPDATE=1 cargo test --lib manual`");
    }
}
