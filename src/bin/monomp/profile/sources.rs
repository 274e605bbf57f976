//! The text of source files, where they are still as they were when the program was built or run.

use crate::terminal::shown;
use anyhow::{Context, Result};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

const LARGEST_FILE: u64 = 16 << 20;

pub type Lines = Rc<[String]>;

#[derive(Default)]
pub struct Sources(RefCell<HashMap<String, Option<(SystemTime, Lines)>>>);

fn lines(text: &str) -> Lines {
    text.lines().map(String::from).collect()
}

fn read(file: &str) -> Option<(SystemTime, Lines)> {
    let metadata = fs::metadata(file).ok().filter(|found| found.is_file() && found.len() <= LARGEST_FILE)?;
    Some((metadata.modified().ok()?, lines(&String::from_utf8_lossy(&fs::read(file).ok()?))))
}

impl Sources {
    /// The JSON at `path` has the text of code that is in no file, such as a notebook's cells.
    pub fn starting_with(path: &Path) -> Result<Self> {
        let parse = || anyhow::Ok(serde_json::from_slice::<HashMap<String, String>>(&fs::read(path)?)?);
        let given = parse().with_context(|| format!("cannot read {}", shown(path)))?;
        let given = given.into_iter().map(|(file, text)| (file, Some((SystemTime::UNIX_EPOCH, lines(&text)))));
        Ok(Self(RefCell::new(given.collect())))
    }

    pub fn as_of(&self, file: &str, time: SystemTime) -> Option<Lines> {
        let (modified, lines) = self.0.borrow_mut().entry(file.into()).or_insert_with(|| read(file)).clone()?;
        (modified <= time).then_some(lines)
    }
}
