//! Weakens the library at one place, to show that a model can fail.

use super::Site;
use rustc_hash::FxHashMap;
use std::{fmt, fs, path::Path};

/// The operations on a line become `Relaxed`, and a fence there is dropped. The line is named by its text, so that
/// edits around it do not matter.
#[derive(Clone, Copy)]
pub struct Weakening {
    /// Under src/.
    pub file: &'static str,
    pub function: &'static str,
    /// A part of the line. The function's first line that has it is meant.
    pub text: &'static str,
}

impl fmt::Display for Weakening {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}: {}", self.file, self.function, self.text)
    }
}

impl Weakening {
    pub fn find(self, sources: &Path) -> Result<Target, String> {
        let source = fs::read_to_string(sources.join(self.file)).map_err(|cause| format!("{}: {cause}", self.file))?;
        let heads = ['(', '<'].map(|next| format!("fn {}{next}", self.function));
        let is_head = |line: &str| heads.iter().any(|head| line.contains(head));
        let (line, _) = (1..)
            .zip(source.lines().map(str::trim_start))
            .filter(|(_, line)| !line.starts_with("//"))
            .skip_while(|(_, line)| !is_head(line))
            .take_while(|(_, line)| is_head(line) || !line.contains("fn "))
            .find(|(_, line)| line.contains(self.text))
            .ok_or_else(|| format!("the line to weaken is gone; name its successor in models/src ({self})"))?;
        Ok(Target { file: self.file, line, verdicts: FxHashMap::default() })
    }
}

pub struct Target {
    file: &'static str,
    line: u32,
    verdicts: FxHashMap<*const (), bool>,
}

impl Target {
    pub fn is_at(&mut self, site: Site) -> bool {
        let matches = || site.line() == self.line && site.file().ends_with(self.file);
        *self.verdicts.entry(std::ptr::from_ref(site).cast()).or_insert_with(matches)
    }
}
