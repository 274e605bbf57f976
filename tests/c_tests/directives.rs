//! The directives in a test program's comments. `main.rs` describes them.

use crate::common::{Compiler, TIME_LIMIT};
use crate::setup::holds;
use std::str::FromStr;
use std::time::Duration;

/// How to build one program with one compiler, and the runs to make.
#[derive(Default)]
pub struct Plan {
    pub flags: Vec<String>,
    pub link_monomp: bool,
    pub plain_host: bool,
    pub plugins: Vec<Part>,
    pub libraries: Vec<Part>,
    pub variants: Vec<Variant>,
}

/// A shared object built from the program's own source.
pub struct Part {
    pub compiler: Compiler,
    pub openmp: bool,
    pub flags: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Variant {
    pub env: Vec<(String, String)>,
    pub args: Vec<String>,
    pub status: i32,
    pub stdout: Vec<String>,
    pub stderr: Vec<String>,
    pub stderr_lines: Option<usize>,
    pub limit: Duration,
    skipped: bool,
}

impl Plan {
    pub fn parse(text: &str, compiler: Compiler) -> Result<Self, String> {
        let mut plan = Self::default();
        let mut shared = Variant { limit: TIME_LIMIT, ..Variant::default() };
        for line in text.lines() {
            if let Some(directive) = line.strip_prefix("//@").or_else(|| line.strip_prefix("!@")) {
                plan.apply(directive, &mut shared, compiler).map_err(|error| format!("{line}\n{error}"))?;
            }
        }
        if plan.variants.is_empty() {
            plan.variants.push(shared);
        }
        plan.variants.retain(|variant| !variant.skipped);
        Ok(plan)
    }

    fn apply(&mut self, directive: &str, shared: &mut Variant, compiler: Compiler) -> Result<(), String> {
        let (name, value) = directive.split_once(':').ok_or("a directive is NAME: VALUE")?;
        let (name, value) = (name.trim(), value.trim());
        let (name, applies) = match name.strip_suffix(')').and_then(|name| name.split_once('(')) {
            Some((name, condition)) => (name, holds(condition, compiler)?),
            None => (name, true),
        };
        match (name, value) {
            // A variant that does not apply still takes the directives that follow it.
            ("env", _) => {
                let setting = |word: &String| word.split_once('=').map(|(name, value)| (name.into(), value.into()));
                let env = split(value)?.iter().map(setting).collect::<Option<_>>().ok_or("expected NAME=VALUE")?;
                self.variants.push(Variant { env, skipped: shared.skipped || !applies, ..shared.clone() });
            }
            _ if !applies => {}
            ("flags", _) => self.flags.extend(split(value)?),
            ("link", "monomp") => self.link_monomp = true,
            ("host", "plain") => self.plain_host = true,
            ("plugin", _) => self.plugins.push(Part::parse(value, compiler)?),
            ("library", _) => self.libraries.push(Part::parse(value, compiler)?),
            _ => self.variants.last_mut().unwrap_or(shared).apply(name, value, compiler)?,
        }
        Ok(())
    }
}

impl Variant {
    fn apply(&mut self, name: &str, value: &str, compiler: Compiler) -> Result<(), String> {
        match name {
            "args" => self.args.extend(split(value)?),
            "status" => self.status = number(value)?,
            "stdout" => self.stdout.push(value.to_owned()),
            "stderr" => self.stderr.push(value.to_owned()),
            "stderr-lines" => self.stderr_lines = Some(number(value)?),
            "timeout" => self.limit = Duration::from_secs(number(value)?),
            "only" => self.skipped |= !holds(value, compiler)?,
            "skip" => self.skipped |= holds(value, compiler)?,
            _ => return Err("no such directive".to_owned()),
        }
        Ok(())
    }
}

impl Part {
    fn parse(value: &str, same: Compiler) -> Result<Self, String> {
        let (maker, flags) = value.split_once(' ').unwrap_or((value, ""));
        let compiler = match (maker, same) {
            ("same" | "plain", _) => same,
            ("other", Compiler::Gcc) => Compiler::Clang,
            ("other", Compiler::Clang) => Compiler::Gcc,
            ("other", Compiler::Gxx) => Compiler::Clangxx,
            ("other", Compiler::Clangxx) => Compiler::Gxx,
            _ => return Err("the maker is same, plain or, for C and C++, other".to_owned()),
        };
        Ok(Self { compiler, openmp: maker != "plain", flags: split(flags)? })
    }
}

fn number<T: FromStr>(value: &str) -> Result<T, String> {
    value.parse().map_err(|_| "expected a number".to_owned())
}

/// Splits at spaces outside quotes.
fn split(value: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, ' ') => words.extend(word.take()),
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (Some(opening), _) if character == opening => quote = None,
            (Some('"'), '\\') => word.get_or_insert_default().push(match characters.next() {
                Some('r') => '\r',
                Some('n') => '\n',
                Some('t') => '\t',
                other => other.unwrap_or('\\'),
            }),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.map_or(Ok(words), |opening| Err(format!("{opening} is not closed")))
}
