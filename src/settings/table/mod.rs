//! The table of variables. They are applied in its order, so each comes before those that it loses to.

mod others;
mod placement;
mod teams;
mod waiting;

use super::values::Settings;
use alloc::{ffi::CString, string::String, string::ToString};

pub struct Variable {
    pub name: &'static str,
    /// Completes "it sets"; empty if it changes nothing.
    pub sets: &'static str,
    /// Completes "expected".
    pub expects: &'static str,
    /// Completes "using", when it is unset.
    pub default: &'static str,
    pub loses_to: &'static [&'static str],
    pub parse: Parser,
    /// The value in force, in a form that `parse` reads; `None` if this variable cannot express it.
    pub show: fn(&Settings) -> Option<String>,
}

pub enum Parser {
    /// Takes cleaned text. `None` means that the value is wrong; the settings then hold what is used instead.
    Words(fn(&str, &mut Settings) -> Option<()>),
    /// Takes text whose case and spaces count.
    Verbatim(fn(&[u8], &mut Settings)),
    /// Takes a file's name, which a set-user-ID program must not get from its caller.
    File(fn(CString, &mut Settings)),
}

/// The variables under the headings of docs/settings.md.
pub static SECTIONS: [(&str, &[Variable]); 8] = [
    ("Teams", teams::TEAMS),
    ("Balancing", teams::BALANCING),
    ("Placement", placement::PLACEMENT),
    ("Nesting", teams::NESTING),
    ("Waiting", waiting::WAITING),
    ("Stacks", waiting::STACKS),
    ("Loops, tasks, memory and devices", others::CONSTRUCTS),
    ("Reports and tools", others::REPORTS),
];

pub fn variables() -> impl Iterator<Item = &'static Variable> {
    SECTIONS.iter().flat_map(|(_, variables)| *variables)
}

/// A row for a variable that sets one `bool`, which is false by default.
macro_rules! switch {
    ($name:literal, $field:ident, $sets:literal) => {
        Variable {
            name: $name,
            sets: $sets,
            expects: "`true` or `false`",
            default: "`false`",
            loses_to: &[],
            parse: Words(|text, settings| scalars::boolean(text).map(|on| settings.$field = on)),
            show: |settings| super::show_switch(settings.$field),
        }
    };
}
use switch;

fn show_switch(on: bool) -> Option<String> {
    Some(if on { "TRUE" } else { "FALSE" }.to_string())
}

fn show_number(number: u32) -> Option<String> {
    Some(number.to_string())
}

/// For a count where 0 stands for "unset".
fn show_if_set(number: u32) -> Option<String> {
    (number > 0).then(|| number.to_string())
}

// The table's words state these limits.
const _: () = {
    use super::{MAX_ACTIVE_LEVELS, MAX_CPUS, MAX_PLACES, MAX_THREADS, scalars::MAX_STACK};
    assert!(MAX_THREADS == 32_768 && MAX_PLACES == 32_768 && MAX_CPUS == 32_768);
    assert!(MAX_ACTIVE_LEVELS == 255 && MAX_STACK == 1 << 40);
};

fn show_file(name: &Option<CString>) -> Option<String> {
    Some(name.as_ref()?.to_string_lossy().into_owned())
}
