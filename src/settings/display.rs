//! The text of OMP_DISPLAY_ENV and KMP_SETTINGS.

use super::reading::Entry;
use super::table::variables;
use super::text::Excerpt;
use super::values::Settings;
use alloc::{format, string::String};

/// The date of OpenMP 5.2.
const OPENMP_VERSION: u32 = 202_111;

/// A line for each variable that sets something. The value is empty where the variable cannot express it.
fn rows(settings: &Settings, prefix: &str, row: fn(&str, &str) -> String) -> String {
    let shown = variables().filter(|variable| variable.name.starts_with(prefix) && !variable.sets.is_empty());
    shown.map(|variable| row(variable.name, &(variable.show)(settings).unwrap_or_default())).collect()
}

pub fn display_env(settings: &Settings, verbose: bool) -> String {
    let row = |name: &str, value: &str| format!("  [host] {name} = '{value}'\n");
    let mut text = format!("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP = '{OPENMP_VERSION}'\n");
    text += &rows(settings, "OMP_", row);
    if verbose {
        text.extend(["GOMP_", "KMP_", "MONOMP_"].map(|prefix| rows(settings, prefix, row)));
        text += &row("MONOMP_VERSION", env!("CARGO_PKG_VERSION"));
    }
    text + "OPENMP DISPLAY ENVIRONMENT END\n"
}

pub fn kmp_settings(settings: &Settings, environment: &[Entry]) -> String {
    let given: String =
        environment.iter().map(|entry| format!("   {}={}\n", Excerpt(entry.name), Excerpt(entry.value))).collect();
    let effective = rows(settings, "", |name, value| format!("   {name}='{value}'\n"));
    format!("\nUser settings:\n\n{given}\nEffective settings:\n\n{effective}\n")
}
