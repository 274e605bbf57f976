//! Applies an environment to the table, and remembers what became of each variable.

use super::table::{Parser, Variable, variables};
use super::text::{Excerpt, clean, unquote};
use super::values::Settings;
use alloc::{ffi::CString, format, string::String, vec::Vec};

/// One `NAME=value`.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub value: &'a [u8],
}

impl<'a> Entry<'a> {
    pub fn split(text: &'a [u8]) -> Option<Self> {
        let equals = text.iter().position(|&byte| byte == b'=')?;
        Some(Self { name: text[..equals].trim_ascii(), value: &text[equals + 1..] })
    }
}

/// Whether a name, or a whole `NAME=value`, has the prefix of an OpenMP runtime.
pub fn is_ours(text: &[u8]) -> bool {
    ["OMP_", "GOMP_", "KMP_", "MONOMP_"].iter().any(|prefix| text.starts_with(prefix.as_bytes()))
}

pub fn names_file(name: &[u8]) -> bool {
    variables().any(|variable| matches!(variable.parse, Parser::File(_)) && variable.name.as_bytes() == name)
}

/// A variable that was set to something.
pub(super) struct Given<'a> {
    pub variable: &'static Variable,
    pub entry: Entry<'a>,
    pub valid: bool,
    /// What it asked for, if another variable that is set could override it.
    asked: Option<String>,
}

pub struct Reading<'a> {
    pub settings: Settings,
    pub environment: &'a [Entry<'a>],
    pub(super) given: Vec<Given<'a>>,
}

impl<'a> Reading<'a> {
    /// Applies `environment` on top of `settings`. Of two entries with one name the first counts, as for `getenv`.
    pub fn new(mut settings: Settings, environment: &'a [Entry<'a>]) -> Self {
        let mut given = Vec::new();
        // Most programs set nothing, and then the table's pages are never touched.
        if !environment.is_empty() {
            given.extend(variables().filter_map(|variable| apply(variable, environment, &mut settings)));
        }
        Self { settings, environment, given }
    }

    /// Whether the environment gave this variable a value that means something.
    pub fn sets(&self, name: &str) -> bool {
        self.given.iter().any(|given| given.valid && given.variable.name == name)
    }

    fn strongest_rival(&self, variable: &Variable) -> Option<&'static str> {
        // These two override others only with one value each.
        let overrides = |name: &str| match name {
            "KMP_LIBRARY" => self.settings.serial,
            "OMP_PROC_BIND" => !self.settings.binds(),
            _ => true,
        };
        variable.loses_to.iter().rev().copied().find(|name| self.sets(name) && overrides(name))
    }

    /// The variable that kept this one from having its way.
    pub(super) fn overrider(&self, given: &Given) -> Option<&'static str> {
        let changed = given.valid && given.asked.is_some() && given.asked != (given.variable.show)(&self.settings);
        self.strongest_rival(given.variable).filter(|_| changed)
    }

    /// A line for each value that means nothing, or that asks for something that monomp lacks.
    pub fn complaints(&self, default_team: u32) -> Vec<String> {
        let mut lines = Vec::new();
        for Given { variable, entry, .. } in self.given.iter().filter(|given| !given.valid) {
            let instead = (variable.show)(&self.settings)
                .map(|shown| format!("{}", Excerpt(shown.as_bytes())))
                .or_else(|| self.strongest_rival(variable).map(String::from))
                .or_else(|| (variable.name == "OMP_NUM_THREADS").then(|| format!("{default_team}")))
                .unwrap_or_else(|| plain(variable.default));
            let (name, value, expected) = (Excerpt(entry.name), Excerpt(entry.value), plain(variable.expects));
            lines.push(format!("{name}=\"{value}\" is not valid: expected {expected}; using {instead}"));
        }
        let tools = &self.settings.tools;
        if tools.debugger && self.sets("OMP_DEBUG") {
            lines.push("OMP_DEBUG=\"enabled\" needs OMPD, which monomp lacks; using disabled".into());
        }
        lines
    }

    /// A line for each variable that another overrides. Scripts for several runtimes do that on purpose.
    pub fn conflicts(&self) -> impl Iterator<Item = String> {
        self.given.iter().filter_map(|given| {
            let (name, value) = (Excerpt(given.entry.name), Excerpt(given.entry.value));
            let winner = self.overrider(given).or_else(|| self.limiter(given))?;
            Some(format!("{name}=\"{value}\" conflicts with {winner}, which wins"))
        })
    }

    /// The lowest limit below the team size that this variable asks for.
    fn limiter(&self, given: &Given) -> Option<&'static str> {
        let Settings { ref num_threads, thread_limit, all_threads, max_threads, .. } = self.settings;
        let asked = *num_threads.first().filter(|_| given.valid && given.variable.name == "OMP_NUM_THREADS")?;
        let limits = [
            (thread_limit, "OMP_THREAD_LIMIT"),
            (all_threads, "KMP_DEVICE_THREAD_LIMIT"),
            (all_threads, "KMP_ALL_THREADS"),
            (max_threads, "MONOMP_MAX_THREADS"),
        ];
        let lower = limits.into_iter().filter(|&(limit, name)| (1..asked).contains(&limit) && self.sets(name));
        lower.min_by_key(|&(limit, _)| limit).map(|(_, name)| name)
    }

    /// How a message names the variable that the places came from, with its value.
    pub fn source_of_places(&self) -> Option<String> {
        let typed = !matches!(self.settings.affinity.places, Some(super::PlaceRequest::Listed(_)));
        let has_list = |given: &&Given| match given.variable.name {
            "KMP_AFFINITY" => typed && clean(given.entry.value).contains("proclist"),
            name => name == "OMP_PLACES" || name == "GOMP_CPU_AFFINITY",
        };
        self.given.iter().rev().filter(|given| given.valid).find(has_list).map(Given::quoted)
    }

    pub fn source_of_subset(&self) -> Option<String> {
        self.given.iter().find(|given| given.valid && given.variable.name == "KMP_HW_SUBSET").map(Given::quoted)
    }
}

impl Given<'_> {
    fn quoted(&self) -> String {
        format!("{}=\"{}\"", Excerpt(self.entry.name), Excerpt(self.entry.value))
    }
}

/// The table's words without their Markdown.
pub(super) fn plain(text: &str) -> String {
    text.chars().filter(|&c| c != '`').collect()
}

fn apply<'a>(variable: &'static Variable, environment: &[Entry<'a>], settings: &mut Settings) -> Option<Given<'a>> {
    let find = |name: &str, suffix: &str| {
        environment.iter().find(|entry| entry.name.strip_prefix(name.as_bytes()) == Some(suffix.as_bytes()))
    };
    // `_ALL` sets a standard variable for every device, the host among them.
    let for_all_devices = variable.name.starts_with("OMP_") && !matches!(variable.parse, Parser::File(_));
    let candidates = [find(variable.name, ""), find(variable.name, "_ALL").filter(|_| for_all_devices)];
    let (entry, valid) = candidates.into_iter().flatten().find_map(|entry| {
        let verbatim = || Some(unquote(entry.value)).filter(|text| !text.trim_ascii().is_empty());
        let outcome = match variable.parse {
            Parser::Words(parse) => parse(&Some(clean(entry.value)).filter(|text| !text.is_empty())?, settings),
            Parser::Verbatim(parse) => Some(verbatim()?).map(|text| parse(text, settings)),
            Parser::File(parse) => CString::new(verbatim()?.trim_ascii()).ok().map(|name| parse(name, settings)),
        };
        Some((*entry, outcome.is_some()))
    })?;
    let has_rival = variable.loses_to.iter().any(|name| find(name, "").or(find(name, "_ALL")).is_some());
    Some(Given { variable, entry, valid, asked: has_rival.then(|| (variable.show)(settings)).flatten() })
}
