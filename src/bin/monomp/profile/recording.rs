//! Reads what the library recorded. The file may be damaged, cut short or still growing.

use super::format::{BLOCK, Command, Label, Line, MAGIC, Process, Record, Run, Site, Tag, VERSION, Variable, Word};
use crate::system::OsStringExt;
use crate::terminal::shown;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The magic number and the version.
const HEADING: usize = 2;

pub struct Recording {
    words: Vec<Word>,
    /// For each kind, where its records are.
    positions: Vec<Vec<usize>>,
    /// When the file was last written.
    pub modified: SystemTime,
}

/// Where a site's code is.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub path: PathBuf,
    pub build_id: Vec<u8>,
    pub offset: u64,
}

/// The files named, and the recordings in the directories named.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", shown(path)))?;
        found.extend(entries.flatten().map(|entry| entry.path()).filter(|path| is_recording(path).unwrap_or(false)));
    }
    found.sort();
    found.dedup();
    Ok(found)
}

pub fn is_recording(path: &Path) -> std::io::Result<bool> {
    let mut magic = Vec::new();
    // Opening a pipe could block.
    if fs::metadata(path)?.is_file() {
        File::open(path)?.take(8).read_to_end(&mut magic)?;
    }
    Ok(magic == MAGIC.to_le_bytes())
}

fn bytes(words: &[Word]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.get().to_le_bytes())
}

/// The texts of these lengths that follow a record.
fn texts<const N: usize>(words: &[Word], lengths: [&Word; N]) -> [String; N] {
    let mut all = bytes(words);
    lengths.map(|length| String::from_utf8_lossy(&all.by_ref().take(length.get() as usize).collect::<Vec<_>>()).into())
}

fn positions(words: &[Word]) -> Vec<Vec<usize>> {
    let (mut by_kind, mut position) = (vec![Vec::new(); 256], HEADING);
    while let Some(tag) = words.get(position).map(|word| Tag::unpack(word.get())) {
        if tag.kind == 0 {
            position = (position + 1).next_multiple_of(BLOCK);
        } else if position + tag.length < words.len() {
            by_kind[usize::from(tag.kind)].push(position);
            position += 1 + tag.length;
        } else {
            break;
        }
    }
    by_kind
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            ensure!(is_recording(path)?, "it is not a recording from MONOMP_PROFILE or MONOMP_TRACE");
            Self::parse(&fs::read(path)?, fs::metadata(path)?.modified()?)
        };
        read().with_context(|| format!("cannot read {}", shown(path)))
    }

    fn parse(bytes: &[u8], modified: SystemTime) -> Result<Self> {
        let words: Vec<Word> = bytes.as_chunks().0.iter().map(|&word| Word(u64::from_le_bytes(word).into())).collect();
        let recording = Self { positions: positions(&words), words, modified };
        let version = recording.words.get(1).context("it is cut short")?.get();
        ensure!(version == VERSION, "its format is version {version}, and this monomp reads version {VERSION}");
        ensure!(recording.all::<Process>().next().is_some(), "it is cut short");
        Ok(recording)
    }

    /// Each record of one kind, with the thread that wrote it and the words after it.
    fn entries<'a, R: Record + 'a>(&'a self) -> impl Iterator<Item = (u32, &'a R, &'a [Word])> {
        self.positions[usize::from(R::KIND)].iter().filter_map(|&position| {
            let tag = Tag::unpack(self.words[position].get());
            let (record, rest) = R::split(&self.words[position + 1..][..tag.length])?;
            Some((tag.thread, record, rest))
        })
    }

    pub fn by_thread<'a, R: Record + 'a>(&'a self) -> impl Iterator<Item = (u32, &'a R)> {
        self.entries().map(|(thread, record, _)| (thread, record))
    }

    pub fn all<'a, R: Record + 'a>(&'a self) -> impl Iterator<Item = &'a R> {
        self.entries().map(|(_, record, _)| record)
    }

    pub fn process(&self) -> &Process {
        self.all().next().expect("`parse` found one")
    }

    pub fn command(&self) -> Vec<String> {
        let Some((_, command, text)) = self.entries::<Command>().next() else { return Vec::new() };
        texts(text, [&command.length])[0].split_terminator('\0').map(String::from).collect()
    }

    /// With the machine's name. The first release wrote none, nor any of what follows.
    pub fn run(&self) -> Option<(&Run, String)> {
        self.entries::<Run>().next().map(|(_, run, text)| (run, texts(text, [&run.host_length]).concat()))
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        let mut all = self.entries::<Variable>().map(|(_, variable, text)| texts(text, [&variable.length]).concat());
        all.find_map(|entry| Some(entry.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    }

    pub fn labels(&self) -> HashMap<u64, String> {
        self.entries::<Label>()
            .map(|(_, label, text)| (label.id.get(), texts(text, [&label.length]).concat()))
            .collect()
    }

    /// Each line of Python, with its file and function.
    pub fn lines(&self) -> impl Iterator<Item = (&Line, [String; 2])> {
        self.entries::<Line>().map(|(_, line, text)| (line, texts(text, [&line.file_length, &line.function_length])))
    }

    /// Where each site's code is, by the site's id.
    pub fn origins(&self) -> HashMap<u64, Origin> {
        let origin = |(_, site, text): (u32, &Site, &[Word])| {
            let mut text = bytes(text);
            let build_id = text.by_ref().take(site.build_id_length.get() as usize).collect();
            let path = OsString::from_vec(text.take(site.path_length.get() as usize).collect()).into();
            (site.id.get(), Origin { path, build_id, offset: site.offset.get() })
        };
        self.entries().map(origin).collect()
    }
}
